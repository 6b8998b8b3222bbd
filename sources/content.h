// The content of a file or pipe: uncompressed, and without the run of NULs that a writer leaves at
// the start of a log that was truncated under it. Offsets count this content.
#pragma once

#include <optional>
#include <vector>

#include "model/file.h"
#include "sketches/error.h"
#include "sources/decompressor.h"

namespace sketchdb {

// What was read of a file is no longer in it: it has been truncated or rewritten.
class ContentReplaced : public Error {
 public:
  ContentReplaced() : Error("it was truncated or rewritten while it was read; run this again") {}
};

class CutShort : public Error {
 public:
  CutShort()
      : Error(
            "the compressed data ends too early; if it is still being written, run this again "
            "later") {}
};

class Content {
 public:
  // A pipe is read once from where it stands, even if it is a file.
  explicit Content(File file, bool as_pipe = true);

  const File& file() const { return file_; }
  bool is_regular() const { return regular_; }
  // Of a regular file.
  bool is_compressed() const;
  // These two count the bytes of the file as it lies on disk.
  uint64_t raw_offset() const { return raw_offset_; }
  void read_no_further_than(uint64_t raw_offset) { raw_limit_ = raw_offset; }

  // Returns 0 at the end, and nothing if a pipe stays silent for a moment. Throws Error.
  std::optional<size_t> read(std::span<char> into);

  // For a regular file read from its start, to an offset that it is known to reach.
  void seek(uint64_t offset);
  // Compressed data has its checksum at the end, and lines that damage has garbled could not be
  // taken back. So this reads on to there, throwing Error on damage, and returns to where it was.
  void vet();
  // Goes back to the start of a regular file, whatever it now holds.
  void restart();

 private:
  std::optional<size_t> read_raw(std::span<char> into);
  bool detect();
  std::optional<size_t> read_uncompressed(std::span<char> into);
  void seek_raw(uint64_t offset);
  std::string bytes_at(uint64_t offset, size_t size) const;
  void verify() const;

  File file_;
  bool regular_ = false;
  bool detected_ = false;
  std::unique_ptr<Decompressor> decompressor_;
  std::vector<char> buffer_;
  std::string_view unread_;  // In `buffer_`.
  uint64_t raw_offset_ = 0;
  uint64_t raw_limit_ = UINT64_MAX;
  std::string head_;  // The first bytes of the file and the last that were read, to check that
  std::string tail_;  // each read continues the same content.
  uint64_t leading_nuls_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace sketchdb
