// One client of the HTTP server: takes a request at a time, within limits on size and time, and
// sends its reply. Only the server's thread uses it. The only code that sees Beast.
#pragma once

#include <boost/asio/ip/tcp.hpp>

#include "agent/http_server.h"

namespace sketchdb {

class HttpConnection {
 public:
  // In the order in which they make way for a new connection.
  enum Stage : uint8_t { kUnknown, kIdle, kTransferring, kWorking };

  struct Shared {
    HttpServer::Handler handler;
    size_t incoming = 0;  // Bytes of large bodies,
    size_t outgoing = 0;  // and of large replies.
  };

  // It keeps itself alive while it has a client. `tls` may be null, and `shared` must outlive it.
  static std::weak_ptr<HttpConnection> serve(boost::asio::ip::tcp::socket socket, ssl_ctx_st* tls,
                                             Shared& shared);

  virtual ~HttpConnection() = default;

  virtual void close() = 0;
  virtual bool is_open() const = 0;
  // Its stage, and when that last moved.
  virtual std::pair<Stage, std::chrono::steady_clock::time_point> standing() const = 0;
};

}  // namespace sketchdb
