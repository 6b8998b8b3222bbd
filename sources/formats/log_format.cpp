#include "sources/formats/log_format.h"

#include <algorithm>
#include <map>

#include "model/insist.h"
#include "model/text.h"
#include "sources/formats/directive.h"

namespace sketchdb {
namespace {

constexpr size_t kLongestFormat = 16'384;
constexpr std::string_view kNameBytes =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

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

bool has_any(std::string_view text, std::initializer_list<std::string_view> pieces) {
  return std::ranges::any_of(pieces, [&](auto piece) { return text.find(piece) != text.npos; });
}

// The name of %{form}t.
std::string apache_time(std::string_view form) {
  for (const std::string_view mark : {"begin", "end"}) {
    if (form.starts_with(mark)) form.remove_prefix(std::min(mark.size() + 1, form.size()));
  }
  if (form.empty()) return "time_local";
  if (form.ends_with("_frac")) return "time_fraction";
  if (form == "%z") return "time_zone";
  if (form == "%s" || form.find('%') == form.npos) return "msec";
  return has_any(form, {"%Y", "%y", "%F", "%D", "%c", "%x"}) ? "time" : "time_of_day";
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
  if (letter == 't') return {apache_time(argument), 0, {}};
  if (kNames.contains(letter)) return {std::string(kNames.at(letter)), 0, {}};
  insist(kPrefixes.contains(letter) && !argument.empty(),
         "the log format's %{} is no directive of Apache's", printable({&letter, 1}));
  std::string name = lower_case(argument);
  std::ranges::replace(name, '-', '_');
  return {std::string(kPrefixes.at(letter)) + name, 0, {}};
}

std::string& last_fixed_text(LogFormat& format) {
  return format.variables.empty() ? format.start : format.variables.back().after;
}

size_t apache_directive(std::string_view text, LogFormat& format) {
  size_t at = std::min(text.find_first_not_of("<>!,0123456789", 1), text.size());
  const bool final = text.substr(0, at).find('>') != text.npos;
  std::string argument;
  if (text.substr(at).starts_with('{')) {
    const size_t end = std::min(text.find('}', at), text.size() - 1);
    argument = text.substr(at + 1, end - at - 1);
    at = end + 1;
  }
  const size_t letters = text.substr(at).starts_with('^') ? 3 : 1;
  insist(at + letters <= text.size(), "the log format ends inside a directive");
  LogVariable variable = letters == 1 ? apache_variable(text[at], argument)
                                      : LogVariable{lower_case(text.substr(at + 1, 2)), 0, {}};
  if (variable.name == "time_local") {  // It writes its own brackets.
    last_fixed_text(format) += '[';
    variable.after = "]";
  }
  // The first of a name counts, but %>s says more than %s, and %D more than %T.
  for (LogVariable& earlier : format.variables) {
    if (earlier.name == variable.name && (final || variable.decimals > earlier.decimals))
      earlier.name.insert(0, "first_");
  }
  format.variables.push_back(std::move(variable));
  return at + letters;
}

// A time may be written in pieces, and a query string straight after its path.
bool continues(const LogVariable& one, const LogVariable& next) {
  if (one.after.empty() && is_one_of(next.name, {"query_string", "is_args", "args"})) return true;
  const bool within_time = one.after == " " || one.after.empty() ||
                           (one.after != next.after && is_one_of(one.after, {"T", ":", ".", ","}));
  if (one.name == "msec") return within_time && one.after != " " && next.name == "time_fraction";
  return within_time && one.name == "time" &&
         is_one_of(next.name, {"time_of_day", "time_fraction", "time_zone"});
}

}  // namespace

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

LogFormat LogFormat::parse(std::string_view text) {
  insist(text.size() <= kLongestFormat, "the log format is over the limit of {} bytes",
         kLongestFormat);
  // Lines reach the scanner trimmed, and as valid UTF-8.
  const std::string bare = escape_invalid_utf8(trimmed(format_in_directive(text)));
  insist(!bare.starts_with('{'), "that log format writes JSON; read it with --format ndjson");
  insist(bare.find('\n') == bare.npos,
         "the log format has a line break in it; put each piece in quotes, or join them");
  insist(!has_any(bare, {"%START_TIME", "%RESPONSE_CODE%"}),
         "that is a format of Envoy's; use --preset envoy, and write any other format with the "
         "$variables of that preset");
  const bool nginx = bare.find('$') != bare.npos;

  LogFormat format;
  for (std::string_view rest = bare; !rest.empty();) {
    const bool percent = !nginx && rest.starts_with("%%");
    size_t taken = rest[0] == '$'                         ? nginx_variable(rest, format.variables)
                   : rest[0] == '%' && !nginx && !percent ? apache_directive(rest, format)
                                                          : 0;
    if (taken == 0) {
      last_fixed_text(format) += rest[0];
      taken = percent ? 2 : 1;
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
    if (continues(one, next)) {
      one.after = next.after;
      variables.erase(variables.begin() + static_cast<ptrdiff_t>(i) + 1);
      continue;
    }
    const bool host_and_path = is_one_of(one.name, {"host", "http_host", "server_name"}) &&
                               is_one_of(next.name, {"request_uri", "uri"});
    insist(!one.after.empty() || host_and_path,
           "the log format has nothing between {} and {}, so they cannot be told apart", one.name,
           next.name);
    ++i;
  }
  const auto has = [&](std::string_view name) {
    return std::ranges::count(variables, name, &LogVariable::name) > 0;
  };
  insist(!has("time") || !has("time_of_day"),
         "the log format writes the time of day apart from its date; read it with --regex");
}

}  // namespace sketchdb
