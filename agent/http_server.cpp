#include "agent/http_server.h"

#include <fmt/format.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <deque>
#include <thread>

namespace sketchdb {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::beast::error_code;
using Tcp = asio::ip::tcp;

constexpr uint32_t kLongestHeader = 8192;
constexpr uint64_t kLongestBody = 8192;
constexpr size_t kMostConnections = 128;
constexpr std::chrono::seconds kPatience{10};

template <typename Make>
HttpReply reply_or_failure(const Make& make) try {
  return make();
} catch (const std::exception& error) {
  return {500, fmt::format("{}\n", error.what())};
}

// One request and its reply.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(Tcp::socket socket, const HttpServer::Handler& handler, asio::thread_pool& slow)
      : stream_(std::move(socket)),
        buffer_(kLongestHeader + kLongestBody),
        handler_(handler),
        slow_(slow) {
    parser_.header_limit(kLongestHeader);
    parser_.body_limit(kLongestBody);
  }

  void start() {
    stream_.expires_after(kPatience);
    http::async_read(
        stream_, buffer_, parser_,
        [self = shared_from_this()](error_code error, size_t /*bytes*/) { self->answer(error); });
  }

  void drop() { stream_.close(); }
  bool is_working() const { return working_; }

 private:
  void answer(error_code error) {
    if (error == http::error::header_limit)
      return send({431, "the headers are over the limit of 8 KiB\n"});
    if (error == http::error::body_limit)
      return send({413, "the body is over the limit of 8 KiB\n"});
    if (error) return send({400, "this is not an HTTP/1 request\n"});
    const auto& message = parser_.get();
    const std::string target(message.target());
    const HttpRequest request{
        std::string(message.method_string()), target.substr(0, target.find('?')),
        std::string(message[http::field::host]), std::string(message[http::field::origin]),
        std::string(message[http::field::authorization])};
    HttpReply reply = reply_or_failure([&] { return handler_(request); });
    if (!reply.later) return send(std::move(reply));
    working_ = true;
    asio::post(slow_, [self = shared_from_this(), later = std::move(reply.later),
                       home = stream_.get_executor()]() mutable {
      asio::post(home,
                 [self = std::move(self), made = reply_or_failure(later)] { self->send(made); });
    });
  }

  void send(HttpReply reply) {
    working_ = false;
    response_.result(reply.status);
    response_.keep_alive(false);
    response_.set(http::field::content_type, reply.content_type);
    response_.set("X-Content-Type-Options", "nosniff");
    if (reply.status == 401) response_.set(http::field::www_authenticate, "Bearer");
    if (reply.status == 405) response_.set(http::field::allow, "GET, HEAD");
    response_.content_length(reply.body.size());
    if (parser_.get().method() != http::verb::head) response_.body() = std::move(reply.body);
    stream_.expires_after(kPatience);
    http::async_write(stream_, response_,
                      [self = shared_from_this()](error_code error, size_t /*bytes*/) {
                        // NOLINTNEXTLINE(bugprone-unused-return-value)
                        self->stream_.socket().shutdown(Tcp::socket::shutdown_send, error);
                        self->buffer_.clear();
                        self->discard_the_rest();
                      });
  }

  // Closing on unread input would reset the connection, and the client would not see the reply.
  void discard_the_rest() {
    stream_.async_read_some(buffer_.prepare(kLongestBody),
                            [self = shared_from_this()](error_code error, size_t /*bytes*/) {
                              if (!error) self->discard_the_rest();
                            });
  }

  boost::beast::tcp_stream stream_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::string_body> parser_;
  http::response<http::string_body> response_;
  const HttpServer::Handler& handler_;
  asio::thread_pool& slow_;
  bool working_ = false;
};

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const Endpoint& endpoint, Handler handler)
      : handler_(std::move(handler)),
        acceptor_(context_, {asio::ip::make_address(endpoint.host), endpoint.port}) {
    accept();
    thread_ = std::jthread([this] { context_.run(); });
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() {
    context_.stop();
    thread_.join();
    slow_.stop();
    slow_.join();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](error_code error, Tcp::socket socket) {
      if (error) {  // Out of descriptors, most likely; trying again at once would spin.
        pause_.expires_after(std::chrono::milliseconds(100));
        return pause_.async_wait([this](error_code /*error*/) { accept(); });
      }
      if (make_room()) {
        const auto exchange = std::make_shared<Exchange>(std::move(socket), handler_, slow_);
        open_.push_back(exchange);
        exchange->start();
      }
      accept();
    });
  }

  // The oldest silent client makes way, so that a crowd of them cannot shut a probe out.
  bool make_room() {
    std::erase_if(open_, [](const auto& exchange) { return exchange.expired(); });
    if (open_.size() < kMostConnections) return true;
    for (auto oldest = open_.begin(); oldest != open_.end(); ++oldest) {
      const std::shared_ptr<Exchange> exchange = oldest->lock();
      if (exchange->is_working()) continue;
      exchange->drop();
      open_.erase(oldest);
      return true;
    }
    return false;
  }

  Handler handler_;
  asio::io_context context_{1};
  asio::thread_pool slow_{1};
  Tcp::acceptor acceptor_;
  asio::steady_timer pause_{context_};
  std::deque<std::weak_ptr<Exchange>> open_;
  std::jthread thread_;
};

HttpServer::HttpServer(const Endpoint& endpoint, Handler handler) {
  try {
    listener_ = std::make_unique<Listener>(endpoint, std::move(handler));
  } catch (const boost::system::system_error& error) {
    throw Error(fmt::format("cannot listen on {}: {}", endpoint.text(), error.code().message()));
  }
}

HttpServer::~HttpServer() = default;

}  // namespace sketchdb
