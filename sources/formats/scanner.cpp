#include "sources/formats/scanner.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "sources/formats/find_any.h"

namespace sketchdb {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLogTimeSize = 26;  // 01/Jun/2026:12:00:07 +0000
constexpr size_t kLongestTime = 64;
constexpr size_t kLongestAddress = 46;

bool is_log_time(std::string_view text) {
  return text.size() > kLogTimeSize && text[kLogTimeSize] == ']' && text[2] == '/' &&
         text[11] == ':';
}

bool is_iso_time(std::string_view text) {
  return text.size() > 13 && text[4] == '-' && text[10] == 'T' && text[13] == ':';
}

// Neither a virtual host's address nor the start of a prefix such as syslog's passes for one.
bool is_ident(std::string_view word, std::string_view rest) {
  const size_t user_end = rest.find(' ', word.size() + 1);
  return !word.empty() && word.find_first_of(".:") == kNone && word != "localhost" &&
         user_end != kNone && rest.substr(user_end).starts_with(" [");
}

// Other words before `end` belong to something else, such as a prefix of the line.
bool starts_like_a_list(std::string_view rest, size_t end) {
  const std::string_view word = before_any<' '>(rest);
  return word.size() == end || word.ends_with(',') || rest.substr(word.size()).starts_with(" : ");
}

// Where there is no path, a dash stands for it.
size_t size_before_path(std::string_view rest) {
  const std::string_view host = before_any<'/', ' ', '"', '\t', '|'>(rest);
  return host.size() - (host.ends_with('-') ? 1 : 0);
}

bool is_escaped(std::string_view text, size_t at) {
  size_t backslashes = 0;
  while (backslashes < at && text[at - backslashes - 1] == '\\') ++backslashes;
  return backslashes % 2 == 1;
}

std::string_view as_seconds(std::string_view number, int decimals, Arena& arena) {
  if (number.empty() || !std::ranges::all_of(number, is_digit)) return number;
  std::string text = fmt::format("{:0>{}}", number, decimals + 1);
  text.insert(text.size() - static_cast<size_t>(decimals), ".");
  return arena.keep(text);
}

}  // namespace

Scanner::Shape Scanner::shape_of(const LogFormat& format, size_t index) {
  const std::string& name = format.variables[index].name;
  const std::string& before = index == 0 ? format.start : format.variables[index - 1].after;
  const std::string& after = format.variables[index].after;
  if (before.ends_with('"') && after.starts_with('"')) return Shape::kQuoted;
  if (name == "time_local") return Shape::kLogTime;
  if (is_one_of(name, {"status", "body_bytes_sent", "bytes_sent", "request_length"}))
    return Shape::kDigits;
  const bool spaced = after.starts_with(' ');
  if (name == "remote_addr" && spaced) return index == 0 ? Shape::kWord : Shape::kAddress;
  if (index + 1 < format.variables.size()) {
    const LogVariable& next = format.variables[index + 1];
    if (name == "remote_ident" && after == " " && next.after == " [") return Shape::kIdent;
    if (is_one_of(next.name, {"time_local", "time_iso8601"}) && after.ends_with('['))
      return Shape::kBeforeLogTime;
    if (after == ":" && next.name.ends_with("_port")) return Shape::kBeforePort;
    if (after.empty()) return Shape::kBeforePath;
  }
  if (!spaced && !after.empty()) return Shape::kAny;
  if (name.starts_with("upstream_") || name.ends_with("forwarded_for")) return Shape::kList;
  if (name == "request") return Shape::kRequest;
  if (name == "time") return Shape::kSpacedTime;
  // The rest of a line is one value only if the server would write spaces in it.
  const bool free_text =
      name.starts_with("http_") || is_one_of(name, {"remote_user", "request_body", "message"});
  return after.empty() && !free_text ? Shape::kWord : Shape::kAny;
}

Scanner::Scanner(const LogFormat& format, const std::vector<std::string>& keys)
    : start_(format.start) {
  bool has_time = std::ranges::count(format.variables, "ts", &LogVariable::name) > 0;
  for (size_t i = 0; i < format.variables.size(); ++i) {
    Step& step = steps_.emplace_back(
        Step{format.variables[i], shape_of(format, i), i + 1 == format.variables.size()});
    const std::string& name = step.variable.name;
    step.is_time = !has_time && is_one_of(name, {"time_local", "time_iso8601", "msec", "time"});
    has_time = has_time || step.is_time;
    // Of two variables with one name, such as %h and %a, the first counts.
    const bool repeat =
        std::ranges::count(std::span(format.variables).first(i), name, &LogVariable::name) > 0;
    for (size_t key = 0; key < keys.size() && !repeat; ++key) {
      if (keys[key] == name) step.place = static_cast<int>(key);
      if (keys[key] == "ts" && step.is_time) step.time_place = static_cast<int>(key);
    }
    const size_t size = step.variable.after.copy(reinterpret_cast<char*>(&step.after_start),
                                                 sizeof step.after_start);
    std::memset(&step.after_mask, 0xff, size);
  }
}

inline bool Scanner::is_followed(const Step& step, std::string_view rest, size_t at) {
  const std::string& after = step.variable.after;
  if (step.last ? at + after.size() != rest.size() : at + after.size() > rest.size()) return false;
  return (load<uint64_t>(rest.data() + at) & step.after_mask) == step.after_start &&
         (after.size() <= sizeof step.after_start || rest.substr(at).starts_with(after));
}

std::vector<std::string> Scanner::keys() const {
  std::vector<std::string> keys;
  for (const Step& step : steps_) {
    if (step.is_time) keys.emplace_back("ts");
    keys.push_back(step.variable.name);
  }
  return keys;
}

// For values that can hold the text that follows them.
size_t Scanner::measure_loosely(const Step& step, std::string_view rest) {
  const std::string_view after = step.variable.after;
  if (step.last) return rest.ends_with(after) ? rest.size() - after.size() : kNone;
  if (step.shape == Shape::kBeforePath) return size_before_path(rest);
  size_t end = rest.find(after);
  if (step.shape == Shape::kList && !starts_like_a_list(rest, end)) return kNone;
  if (step.shape == Shape::kRequest && rest.substr(0, end) != "-") {
    if (const size_t protocol = rest.find(" HTTP/"); protocol != kNone)
      return rest.find(after, protocol + 1);
  }
  for (; end != kNone; end = rest.find(after, end + 1)) {
    const std::string_view value = rest.substr(0, end);
    const std::string_view next = rest.substr(end + after.size());
    bool goes_on = false;
    if (step.shape == Shape::kList) {  // "a, b : c"
      goes_on =
          value.ends_with(',') || value.ends_with(" :") || rest.substr(end).starts_with(" : ");
    } else if (step.shape == Shape::kBeforeLogTime) {
      goes_on = !is_log_time(next) && !is_iso_time(next);
    } else if (step.shape == Shape::kBeforePort) {  // The last colon of an IPv6 address.
      const std::string_view tail = next.substr(0, kLongestAddress);
      goes_on = tail.find(':') < tail.find_first_not_of("0123456789abcdef.:");
    } else if (step.shape == Shape::kSpacedTime) {  // A clock after a date, then an offset.
      if (end > kLongestTime) break;
      goes_on =
          value.find(':') == kNone || (next.size() > 4 && (next[0] == '+' || next[0] == '-') &&
                                       is_digit(next[4]) && is_digit(next[1]));
    }
    if (!goes_on) return end;
  }
  return kNone;
}

[[gnu::always_inline]] inline size_t Scanner::measure(const Step& step, std::string_view rest) {
  const std::string_view after = step.variable.after;
  size_t end = 0;
  switch (step.shape) {
    case Shape::kQuoted:
      // Envoy leaves quotes in values as they are. One before a space would start another field.
      for (; (end += find_any<'"'>(rest.substr(end))) < rest.size(); ++end) {
        if (is_escaped(rest, end)) continue;
        if (is_followed(step, rest, end)) return end;
        if (rest.substr(end).starts_with("\" ")) break;
      }
      return kNone;
    case Shape::kLogTime:
      end = kLogTimeSize;
      break;
    case Shape::kDigits:
      while (end < rest.size() && is_digit(rest[end])) ++end;
      if (end == 0 && !rest.starts_with('-')) return kNone;
      end = std::max<size_t>(end, 1);
      break;
    case Shape::kWord:
    case Shape::kAddress:
    case Shape::kIdent: {
      end = rest.starts_with("- ") ? 1 : find_any<' '>(rest);
      // These two tell a line that starts with a virtual host from one that does not.
      const std::string_view word = rest.substr(0, end);
      if (step.shape == Shape::kAddress && word == "-") return kNone;
      if (step.shape == Shape::kIdent && word != "-" && !is_ident(word, rest)) return kNone;
      break;
    }
    case Shape::kBeforeLogTime:
      if (rest.starts_with('-') && is_followed(step, rest, 1) &&
          is_log_time(rest.substr(1 + after.size())))
        return 1;
      [[fallthrough]];
    default:
      return measure_loosely(step, rest);
  }
  return is_followed(step, rest, end) ? end : kNone;
}

size_t Scanner::scan(std::string_view line, std::string_view* values, Arena& arena) const {
  if (!start_.empty() && !line.starts_with(start_)) return 0;
  line.remove_prefix(start_.size());
  size_t fitted = 0;
  for (const Step& step : steps_) {
    const size_t size = measure(step, line);
    if (size == kNone) break;
    std::string_view value(line.data(), size);
    if (step.variable.decimals > 0) value = as_seconds(value, step.variable.decimals, arena);
    if (step.place >= 0) values[step.place] = value;
    if (step.time_place >= 0) values[step.time_place] = value;
    line.remove_prefix(size + step.variable.after.size());
    ++fitted;
  }
  return fitted;
}

}  // namespace sketchdb
