#include "agent/http.h"

#include <algorithm>

#include "model/text.h"
#include "sinks/http_client.h"
#include "sinks/protocol.h"

namespace sketchdb {
namespace {

std::string value_in(const std::map<std::string, std::string>& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? "" : found->second;
}

}  // namespace

std::string HttpRequest::parameter(const std::string& name) const {
  return value_in(parameters, name);
}

std::string HttpRequest::header(std::string_view name) const {
  return value_in(headers, lower_case(name));
}

HttpReply json_reply(std::string body, unsigned status) {
  return {status, std::move(body), "application/json"};
}

HttpReply error_reply(unsigned status, std::string_view message) {
  return json_reply(error_json(message), status);
}

HttpRequest parse_target(std::string_view target) {
  const size_t mark = target.find('?');
  HttpRequest request{{}, std::string(target.substr(0, mark))};
  if (mark == target.npos) return request;
  for (std::string& pair : split(target.substr(mark + 1), '&')) {
    std::ranges::replace(pair, '+', ' ');
    const size_t equals = pair.find('=');
    request.parameters[pair.substr(0, equals)] =
        equals == pair.npos ? "" : url_unescaped(pair.substr(equals + 1));
  }
  return request;
}

}  // namespace sketchdb
