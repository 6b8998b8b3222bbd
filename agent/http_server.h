// A small HTTP/1.1 server with limits on size, time and connections. The only code that sees Beast.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "sources/endpoint.h"

namespace sketchdb {

struct HttpRequest {
  std::string method;
  std::string path;  // Without the query string.
  std::string host;
  std::string origin;
  std::string authorization;
};

struct HttpReply {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  // If set, this makes the real reply on another thread, so that slow work holds up no probe.
  std::function<HttpReply()> later = {};
};

class HttpServer {
 public:
  using Handler = std::function<HttpReply(const HttpRequest&)>;

  // Serves on threads of its own until it is destroyed. Throws Error if it cannot listen.
  HttpServer(const Endpoint& endpoint, Handler handler);
  ~HttpServer();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace sketchdb
