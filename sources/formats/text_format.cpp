#include "sources/formats/text_format.h"

#include "sources/formats/lines.h"

namespace sketchdb {

std::string_view TextFormat::valid(std::string_view text) {
  return is_utf8(text) ? text : records_.arena().keep(escape_invalid_utf8(text));
}

void TextFormat::hand_on(LineHandler& handler) {
  if (records_.size() > 0) handler.take(records_);
  records_.clear();
}

void TextFormat::parse(std::string_view lines, LineHandler& handler) {
  const bool all_valid = is_utf8(lines);
  records_.clear();
  while (!lines.empty()) {
    const std::string_view line = take_line(lines);
    const std::string_view text = content_of(line);
    if (!text.empty() && read(all_valid ? text : valid(text),
                              {records_.next_values(), records_.width()}, records_.arena())) {
      records_.add(line);
      if (records_.full()) hand_on(handler);
      continue;
    }
    hand_on(handler);
    if (text.empty()) {
      handler.blank();
    } else {
      handler.reject(line, Reason::kFormatMismatch,
                     handler.wants_detail(Reason::kFormatMismatch) ? explain(valid(text)) : "");
    }
  }
  hand_on(handler);
}

bool TextFormat::is_record(std::string_view line) {
  records_.clear();
  const std::string_view text = records_.arena().keep(escape_invalid_utf8(content_of(line)));
  return !text.empty() && read(text, {records_.next_values(), records_.width()}, records_.arena());
}

}  // namespace sketchdb
