#include "sources/line_reader.h"

#include <cstring>
#include <utility>

#include "sources/formats/lines.h"

namespace sketchdb {
namespace {

// Stays in the second-level cache between reading, hashing and parsing.
constexpr size_t kChunkSize = 262'144;
constexpr size_t kShownOfLongLine = 1000;

char* buffer_of(Chunk& chunk) {
  if (!chunk.buffer) chunk.buffer = std::make_unique<char[]>(kLongestLine + 1 + kParserPadding);
  return chunk.buffer.get();
}

}  // namespace

void LineReader::check_start(std::string_view start) const {
  const bool wide = start.size() >= 4 && start[1] == '\0' && start[3] == '\0';
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") || wide) {
    throw Error("this is UTF-16, not UTF-8; convert it with: iconv -f UTF-16 -t UTF-8");
  }
  format_.check_start(start);
}

std::string_view LineReader::hand_out(std::string_view lines) {
  counted_.feed(lines);
  if (std::exchange(in_counted_line_, false)) {
    // A whole record there was appended to a file that lacked its last newline.
    std::string_view after = lines;
    const std::string_view rest = content_of(take_line(after));
    if (std::exchange(discarding_, false) || !format_.is_record(rest)) return after;
  }
  return lines;
}

Poll LineReader::next(Chunk& chunk) {
  char* buffer = buffer_of(chunk);
  size_t size = carry_.copy(buffer, carry_.size());
  for (;;) {
    const std::optional<size_t> got =
        content_.read({buffer + size, std::min(kChunkSize, kLongestLine + 1 - size)});
    if (got.value_or(0) == 0) {
      carry_.assign(buffer, size);
      return got ? Poll::kDone : Poll::kIdle;
    }
    const auto* newline = static_cast<const char*>(memrchr(buffer + size, '\n', *got));
    size += *got;
    if (newline == nullptr && size <= kLongestLine) continue;

    const std::string_view all(buffer, size);
    if (counted_.offset() == 0) check_start(all);
    chunk.too_long = newline == nullptr;
    if (!chunk.too_long) {
      carry_.assign(newline + 1, all.end());
      chunk.lines = hand_out({all.begin(), newline + 1});
      return Poll::kReady;
    }
    counted_.feed(all);
    carry_.clear();
    discarding_ = true;
    if (std::exchange(in_counted_line_, true)) return Poll::kIdle;
    chunk.lines = all.substr(0, kShownOfLongLine);
    return Poll::kReady;
  }
}

bool LineReader::holds_last_line() const {
  const std::string_view text = content_of(carry_);
  return !text.empty() && (!in_counted_line_ || (!discarding_ && format_.is_record(text)));
}

void LineReader::take_last_line(Chunk& chunk) {
  if (counted_.offset() == 0) check_start(carry_);
  char* buffer = buffer_of(chunk);
  chunk.too_long = false;
  chunk.lines = hand_out({buffer, carry_.copy(buffer, carry_.size())});
  carry_.clear();
  in_counted_line_ = true;
}

}  // namespace sketchdb
