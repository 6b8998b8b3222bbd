#include "sources/kafka/messages.h"

#include <algorithm>

namespace sketchdb {

MessageLines::MessageLines(const Schema& schema, bool message_time)
    : is_json_(schema.format == "ndjson"),
      message_time_(message_time),
      calendar_(schema.timezone),
      reader_(schema, calendar_),
      format_(make_format(schema, reader_.keys())) {}

std::string_view MessageLines::as_lines(std::string_view text) {
  if (!is_json_) return text;
  flat_ = text;
  std::ranges::replace_if(flat_, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return format_->is_record(flat_) ? flat_ : text;
}

bool MessageLines::append(const rd_kafka_message_t& message, Chunk& chunk) {
  // A postmark takes more room than a blank line.
  if (chunk.too_long ||
      std::max(chunk.lines.size(), chunk.postmarks.size() * sizeof(Postmark)) >= chunk.wanted_size)
    return false;
  std::string_view text = value_of(message);
  if (text.size() > kLongestLine) [[unlikely]] {
    if (!chunk.postmarks.empty()) return false;
    chunk.too_long = true;
    text = text.substr(0, std::min(text.find('\n'), kShownOfLongLine));
  }
  if (text.ends_with('\n')) text.remove_suffix(1);
  size_t lines = 1;
  if (text.find('\n') != text.npos) [[unlikely]] {
    text = as_lines(text);
    lines += static_cast<size_t>(std::ranges::count(text, '\n'));
  }
  char* start = chunk.space();
  char* end = start + chunk.lines.size();
  end += text.copy(end, text.size());
  *end++ = '\n';
  chunk.lines = {start, end};
  const Postmark mark{message_time_ ? time_of(message) : kStartOfTime, message.partition,
                      message.offset};
  for (; lines > 0; --lines) chunk.postmarks.push_back(mark);
  return true;
}

void MessageLines::take(const Records& records) {
  if (!reader_.read(records, records.size() - 1, system_time()).reason)
    found_ = reader_.events().times[0];
}

Time MessageLines::event_time_of(const Record& record) {
  found_ = std::min(record.time, system_time());
  if (record.value.size() > kLongestLine) return found_;
  const std::string padded = std::string(as_lines(record.value)).append(kParserPadding, '\n');
  format_->parse({padded.data(), record.value.size() + 1}, *this);
  return found_;
}

}  // namespace sketchdb
