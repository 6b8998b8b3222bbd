// Files and stdin, each read once to its end.
#pragma once

#include <atomic>

#include <optional>

#include "sources/stream_reader.h"

namespace sketchdb {

struct InputReport {
  uint64_t known_lines = 0;             // Counted before, and so passed over.
  std::vector<std::string> unfinished;  // Files that end in half a line, which is left for later.
  std::vector<std::string> failures;    // Why an input could not be read to its end.
  bool interrupted = false;             // A stop left part of a file unread.
};

// The size of each, or nothing for a pipe. Throws Error if one cannot be read at all.
std::vector<std::optional<uint64_t>> check_inputs(const std::vector<std::string>& paths);

class Inputs final : public Source {
 public:
  // "-" is stdin. Ends early once `stop` is set.
  Inputs(std::vector<std::string> paths, std::unique_ptr<Format> format, StreamLookup lookup,
         const std::atomic<bool>& stop, size_t reading = 0);

  Poll next(Chunk& chunk) override;
  std::vector<Range> take_ranges() override { return ledger_.take_ranges(); }

  const InputReport& report() const { return report_; }

  // From 0 to 1, or nothing where an input has no size. Any thread may ask.
  std::optional<double> progress() const;

 private:
  void open(const std::string& path);
  Poll read(StreamReader& reader, Chunk& chunk);

  std::vector<std::string> paths_;
  std::vector<uint64_t> starts_{0};  // The bytes in all files before each.
  bool sized_ = true;
  std::unique_ptr<Format> format_;
  Ledger ledger_;
  const std::atomic<bool>& stop_;
  size_t reading_;

  size_t opened_ = 0;
  std::optional<StreamReader> reader_;
  bool at_end_ = false;
  std::atomic<uint64_t> bytes_done_ = 0;
  InputReport report_;
};

}  // namespace sketchdb
