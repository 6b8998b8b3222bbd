#include "sources/line_reader.h"

#include <cstring>
#include <utility>

#include "sources/formats/lines.h"

namespace sketchdb {

void LineReader::check_start(std::string_view start) const {
  const bool wide = start.size() >= 4 && start[1] == '\0' && start[3] == '\0';
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") || wide) {
    throw Error("this is UTF-16, not UTF-8; convert it with: iconv -f UTF-16 -t UTF-8");
  }
  if (start.find('\n') == start.npos && trimmed(start).find('\r') != start.npos) {
    throw Error("its lines end in a bare CR; convert it with: tr '\\r' '\\n'");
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
  if (fault_) std::rethrow_exception(fault_);
  char* buffer = chunk.space();
  size_t size = carry_.copy(buffer, carry_.size());
  size_t whole = 0;  // The size of the lines that end a record.
  size_t newlines_to = carry_.rfind('\n') + 1;
  std::optional<size_t> got;
  while (size - whole <= kLongestLine &&
         (whole == 0 || (size < chunk.wanted_size && content_.is_regular()))) {
    try {
      got =
          content_.read({buffer + size, std::min(kLeastChunk, kLongestLine + 1 - (size - whole))});
    } catch (const Error&) {
      if (whole == 0) throw;
      fault_ = std::current_exception();  // The lines before it are good.
      break;
    }
    if (got.value_or(0) == 0) break;
    const auto* newline = static_cast<const char*>(memrchr(buffer + size, '\n', *got));
    size += *got;
    if (newline == nullptr) continue;
    newlines_to = static_cast<size_t>(newline + 1 - buffer);
    whole += format_.settled_size({buffer + whole, newlines_to - whole});
  }
  // A record that never ends must not hold up the lines after it; the format rejects it.
  if (whole == 0 && size > kLongestLine) whole = newlines_to;

  const std::string_view all(buffer, size);
  chunk.too_long = whole == 0 && size > kLongestLine;
  carry_ = chunk.too_long ? "" : all.substr(whole);
  if (whole == 0 && !chunk.too_long) return got ? Poll::kDone : Poll::kIdle;
  if (counted_.offset() == 0) check_start(all);
  if (whole > 0) {
    chunk.lines = hand_out(all.substr(0, whole));
    return Poll::kReady;
  }
  counted_.feed(all);
  discarding_ = true;
  chunk.lines = all.substr(0, kShownOfLongLine);
  return std::exchange(in_counted_line_, true) ? Poll::kIdle : Poll::kReady;
}

bool LineReader::holds_last_line() const {
  const std::string_view text = content_of(carry_);
  return !text.empty() && (!in_counted_line_ || (!discarding_ && format_.is_record(text)));
}

bool LineReader::last_line_is_torn() const {
  if (counted_.offset() == 0) check_start(carry_);
  return format_.is_torn(carry_);
}

void LineReader::take_last_line(Chunk& chunk) {
  if (counted_.offset() == 0) check_start(carry_);
  char* buffer = chunk.space();
  chunk.too_long = false;
  chunk.lines = hand_out({buffer, carry_.copy(buffer, carry_.size())});
  carry_.clear();
  in_counted_line_ = true;
}

}  // namespace sketchdb
