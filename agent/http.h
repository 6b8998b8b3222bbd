// What the HTTP server and its routes say to each other.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace sketchdb {

struct HttpRequest {
  std::string method;
  std::string path;
  std::map<std::string, std::string> parameters = {};  // Of the query string, decoded.
  std::map<std::string, std::string> headers = {};     // By their names in lower case.

  // Empty if it is absent.
  std::string parameter(const std::string& name) const;
  std::string header(std::string_view name) const;
};

struct HttpReply {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string, std::string>> headers = {};
};

HttpReply json_reply(std::string body, unsigned status = 200);
HttpReply error_reply(unsigned status, std::string_view message);

// Is called once, on any thread.
using Respond = std::function<void(HttpReply)>;

// What becomes of a request, decided before its body is read.
struct Admission {
  HttpReply reply;  // Unless there is `work`.
  // Runs on the server's one thread, and so hands anything slow to another.
  std::function<void(std::string body, Respond)> work = {};
  size_t longest_body = 8192;
};

// A request's path and parameters.
HttpRequest parse_target(std::string_view target);

}  // namespace sketchdb
