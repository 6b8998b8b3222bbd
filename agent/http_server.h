// An HTTP/1.1 server with limits on size, time and connections. One thread serves all the sockets,
// and none of them can make it wait.
#pragma once

#include <memory>
#include <optional>

#include "agent/http.h"
#include "agent/tls.h"
#include "sources/endpoint.h"

namespace sketchdb {

class HttpServer {
 public:
  using Handler = std::function<Admission(const HttpRequest&)>;

  // Throws Error if it cannot listen.
  HttpServer(const Endpoint& endpoint, const std::optional<TlsFiles>& tls);
  // Every Respond must be gone by now.
  ~HttpServer();

  void start(Handler handler);
  // After this the handler is not called, and replies go nowhere.
  void stop();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace sketchdb
