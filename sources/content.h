// The content of a file or pipe: uncompressed, and without the run of NULs that a writer leaves at
// the start of a log that was truncated under it. Offsets count this content.
#pragma once

#include <optional>
#include <vector>

#include "model/file.h"
#include "sources/decompressor.h"

namespace sketchdb {

class Content {
 public:
  explicit Content(File file);

  // A regular file can be read again; a pipe cannot.
  bool is_regular() const { return regular_; }
  // Of the file as it lies on disk.
  uint64_t raw_offset() const { return raw_offset_; }

  // Returns 0 at the end, and nothing if a pipe stays silent for a moment. Throws Error.
  std::optional<size_t> read(std::span<char> into);

  // For a regular file read from its start, to an offset that it is known to reach.
  void seek(uint64_t offset);

 private:
  std::optional<size_t> read_raw(std::span<char> into);
  bool detect();
  std::optional<size_t> read_uncompressed(std::span<char> into);
  void seek_raw(uint64_t offset);

  File file_;
  bool regular_ = false;
  bool detected_ = false;
  std::unique_ptr<Decompressor> decompressor_;
  std::vector<char> buffer_;
  std::string_view unread_;  // In `buffer_`.
  uint64_t raw_offset_ = 0;
  uint64_t leading_nuls_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace sketchdb
