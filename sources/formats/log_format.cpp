#include "sources/formats/log_format.h"

#include <algorithm>
#include <map>

#include "model/insist.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr size_t kLongestFormat = 16'384;
constexpr std::string_view kNameBytes =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

// Both servers' configs know these escapes. Returns how much of `text` it took.
size_t append_unescaped(std::string_view text, std::string& out) {
  const bool escape =
      text[0] == '\\' && text.size() > 1 && std::string_view("\"'\\t").find(text[1]) != text.npos;
  out += !escape ? text[0] : text[1] == 't' ? '\t' : text[1];
  return escape ? 2 : 1;
}

// The format itself, without the directive around it and the quotes that break it into pieces.
std::string bare_format(std::string_view text) {
  text = trimmed(text);
  const std::string word = lower_case(text.substr(0, text.find_first_of(" \t")));
  const bool directive = word == "log_format" || word == "logformat" || text.starts_with('\'') ||
                         (text.starts_with('"') && text.find("\\\"") != text.npos);
  std::string out;
  char open = 0;
  while (!text.empty()) {
    const bool mark =
        directive && (open != 0 ? text[0] == open : text[0] == '"' || text[0] == '\'');
    if (mark) open = open != 0 ? '\0' : text[0];
    text.remove_prefix(mark || (directive && open == 0) ? 1 : append_unescaped(text, out));
  }
  insist(open == 0, "the log format has a quote that is never closed");
  return out;
}

// Each returns how much of `text`, which starts at the $ or %, names a variable; 0 if none does.
size_t nginx_variable(std::string_view text, std::vector<LogVariable>& variables) {
  const bool braced = text.starts_with("${");
  const std::string_view rest = text.substr(braced ? 2 : 1);
  const std::string_view name = rest.substr(0, rest.find_first_not_of(kNameBytes));
  if (name.empty()) return 0;
  insist(!braced || rest.substr(name.size()).starts_with('}'),
         "the log format's ${{{} is never closed", name);
  variables.push_back({lower_case(name), 0, {}});
  return name.size() + (braced ? 3 : 1);
}

LogVariable apache_variable(char letter, const std::string& argument) {
  static const std::map<char, std::string_view> kNames{{'a', "remote_addr"},
                                                       {'h', "remote_addr"},
                                                       {'A', "server_addr"},
                                                       {'l', "remote_ident"},
                                                       {'u', "remote_user"},
                                                       {'r', "request"},
                                                       {'s', "status"},
                                                       {'b', "body_bytes_sent"},
                                                       {'B', "body_bytes_sent"},
                                                       {'O', "bytes_sent"},
                                                       {'I', "request_length"},
                                                       {'m', "request_method"},
                                                       {'U', "uri"},
                                                       {'q', "query_string"},
                                                       {'H', "server_protocol"},
                                                       {'v', "server_name"},
                                                       {'V', "host"},
                                                       {'p', "server_port"},
                                                       {'P', "pid"},
                                                       {'f', "request_filename"},
                                                       {'k', "connection_requests"},
                                                       {'L', "request_id"},
                                                       {'R', "handler"},
                                                       {'S', "bytes_transferred"},
                                                       {'X', "connection_status"}};
  static const std::map<char, std::string_view> kPrefixes{
      {'i', "http_"}, {'o', "sent_http_"}, {'C', "cookie_"}, {'e', "env_"},
      {'n', "note_"}, {'x', ""},           {'c', "ssl_"}};
  if (letter == 'D' || letter == 'T') {
    return {"request_time", letter == 'D' || argument == "us" ? 6 : argument == "ms" ? 3 : 0, {}};
  }
  if (letter == 't') {
    const std::string form = argument.substr(argument.starts_with("begin:") ? 6
                                             : argument.starts_with("end:") ? 4
                                                                            : 0);
    if (form.ends_with("_frac")) return {"time_fraction", 0, {}};
    return {form == "%z" ? "time_zone" : form.find('%') == form.npos ? "msec" : "time", 0, {}};
  }
  if (kNames.contains(letter)) return {std::string(kNames.at(letter)), 0, {}};
  insist(kPrefixes.contains(letter) && !argument.empty(),
         "the log format's %{} is no directive of Apache's", printable({&letter, 1}));
  std::string name = lower_case(argument);
  std::ranges::replace(name, '-', '_');
  return {std::string(kPrefixes.at(letter)) + name, 0, {}};
}

}  // namespace

LogFormat LogFormat::parse(std::string_view text) {
  insist(text.size() <= kLongestFormat, "the log format is over the limit of {} bytes",
         kLongestFormat);
  const std::string bare = bare_format(text);
  insist(!bare.starts_with('{'), "that log format writes JSON; read it with --format ndjson");
  const char sigil = bare.find('$') != std::string::npos ? '$' : '%';

  LogFormat format;
  const auto fixed = [&]() -> std::string& {
    return format.variables.empty() ? format.start : format.variables.back().after;
  };
  for (std::string_view rest = bare; !rest.empty();) {
    size_t taken = rest[0] == '$' ? nginx_variable(rest, format.variables) : 0;
    if (sigil == '%' && rest[0] == '%' && !rest.starts_with("%%")) {
      taken = std::min(rest.find_first_not_of("%<>!,0123456789"), rest.size());
      std::string argument;
      if (rest.substr(taken).starts_with('{')) {
        const size_t end = std::min(rest.find('}', taken), rest.size() - 1);
        argument = rest.substr(taken + 1, end - taken - 1);
        taken = end + 1;
      }
      insist(taken < rest.size(), "the log format ends inside a directive");
      if (rest[taken] == 't' && argument.empty()) {  // It writes its own brackets.
        fixed() += '[';
        format.variables.push_back({"time_local", 0, "]"});
      } else {
        format.variables.push_back(apache_variable(rest[taken], argument));
      }
      ++taken;
    } else if (taken == 0) {
      fixed() += rest[0];
      taken = sigil == '%' && rest.starts_with("%%") ? 2 : 1;
    }
    rest.remove_prefix(taken);
  }
  insist(!format.variables.empty(),
         "the log format {} has no $variable or %directive; put it in single quotes, so that the "
         "shell leaves it alone",
         quote(text));
  format.join_neighbours();
  return format;
}

void LogFormat::join_neighbours() {
  for (size_t i = 0; i + 1 < variables.size();) {
    LogVariable& one = variables[i];
    const LogVariable& next = variables[i + 1];
    // A time may be written in pieces, and a query string straight after its path.
    const bool time =
        one.name == "time" && (next.name == "time_fraction" || next.name == "time_zone");
    const bool query = one.after.empty() && (next.name == "query_string" ||
                                             next.name == "is_args" || next.name == "args");
    insist(time || query || !one.after.empty(),
           "the log format has nothing between {} and {}, so they cannot be told apart", one.name,
           next.name);
    if (!time && !query) {
      ++i;
      continue;
    }
    one.after = next.after;
    variables.erase(variables.begin() + static_cast<ptrdiff_t>(i) + 1);
  }
}

}  // namespace sketchdb
