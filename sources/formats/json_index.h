// simdjson's first stage: one vectorised pass that checks UTF-8 and strings, and lists where each
// token starts. This is the only file that includes simdjson's parser.
//
// Its On-Demand cursor over the same list took three times as long as a plain walk, and in a stream
// of records it loses its place at a torn one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "model/arena.h"

namespace sketchdb {

class JsonIndex {
 public:
  JsonIndex();
  ~JsonIndex();

  // `text` ends in a newline and has a parser's padding. Returns the offsets of its tokens,
  // followed by several of that newline; or none on invalid UTF-8, or a string that is open or has
  // a control character. They last until the next call.
  std::span<const uint32_t> scan(std::string_view text);

  // `quoted` is a string token of the scanned text. Nothing if an escape is not JSON's.
  std::optional<std::string_view> unescape(std::string_view quoted, Arena& arena) const;

 private:
  struct Scanner;
  std::unique_ptr<Scanner> scanner_;
};

}  // namespace sketchdb
