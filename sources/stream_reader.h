// Reads one open file or pipe as a stream, handing out only what has not been counted.
//
// No file owns its stream. A log and its copy are the same stream, and whichever is read first
// takes it further; the other then finds that it has moved on, and is recognised afresh.
#pragma once

#include "sources/ledger.h"
#include "sources/line_reader.h"

namespace sketchdb {

class StreamReader {
 public:
  enum class LastLine : uint8_t { kNone, kTorn, kTaken };

  // `origin` gives the name and the reading. A pipe is a new stream, however its content starts.
  // `format` and `ledger` must outlive this.
  StreamReader(File file, bool as_pipe, Origin origin, Format& format, Ledger& ledger);
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;

  bool is_rereadable() const { return rereadable_; }
  bool needs_recognising() const;
  // Finds where the file stands, from its start. Returns whether it belongs to a known stream.
  bool recognise();
  // Those that it passed over.
  uint64_t known_lines() const { return known_lines_; }
  const std::string& stream() const { return origin_->stream; }

  // Is done at the end of the content for now. After an Error, only recognise() may follow.
  Poll next(Chunk& chunk);
  // For when no more will come. A torn line of a file is left for a later run.
  LastLine take_last_line(Chunk& chunk);

  Content& content() { return content_; }

 private:
  void start(std::string stream, Fingerprint counted);
  void book(uint64_t from, Chunk& chunk);

  Content content_;
  bool rereadable_;
  std::shared_ptr<Origin> origin_;
  Format& format_;
  Ledger& ledger_;
  std::optional<LineReader> lines_;  // None while the file is a shorter copy of its stream.
  uint64_t known_lines_ = 0;
  bool vetted_ = false;
};

}  // namespace sketchdb
