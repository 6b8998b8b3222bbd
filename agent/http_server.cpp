#include "agent/http_server.h"

#include <fmt/format.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <thread>

#include "agent/http_connection.h"
#include "sketches/error.h"

namespace sketchdb {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr size_t kMostConnections = 2048;

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const Endpoint& endpoint, const std::optional<TlsFiles>& tls)
      : certificate_(tls),
        acceptor_(context_, {asio::ip::make_address(endpoint.host), endpoint.port}) {}

  void start(Handler handler) {
    shared_.handler = std::move(handler);
    accept();
    thread_ = std::thread([this] { run(); });
  }

  void stop() {
    context_.stop();
    if (thread_.joinable()) thread_.join();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](error_code error, Tcp::socket socket) {
      if (error) {  // Out of descriptors, most likely; trying again at once would spin.
        make_room(open_.size() / 2);
        pause_.expires_after(10ms);
        return pause_.async_wait([this](error_code /*error*/) { accept(); });
      }
      accept();
      if (!make_room(kMostConnections)) return;
      open_.push_back(HttpConnection::serve(
          std::move(socket), certificate_ ? certificate_->context() : nullptr, shared_));
    });
  }

  // A step that throws, as for want of memory, lets go of its connection, and that ends only it.
  void run() {
    while (!context_.stopped()) {
      try {
        context_.run();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      }
    }
  }

  // The client that has been silent longest makes way, so that a crowd of them shuts nobody out.
  bool make_room(size_t most) {
    if (open_.size() < most) return true;
    std::shared_ptr<HttpConnection> least;
    std::erase_if(open_, [&](const std::weak_ptr<HttpConnection>& weak) {
      const std::shared_ptr<HttpConnection> one = weak.lock();
      if (!one || !one->is_open()) return true;
      if (!least || one->standing() < least->standing()) least = one;
      return false;
    });
    if (open_.size() < most) return true;
    if (!least || least->standing().first == HttpConnection::kWorking) return false;
    least->close();
    return true;
  }

  HttpConnection::Shared shared_;
  std::optional<Certificate> certificate_;
  asio::io_context context_{1};
  Tcp::acceptor acceptor_;
  asio::steady_timer pause_{context_};
  std::vector<std::weak_ptr<HttpConnection>> open_;
  std::thread thread_;
};

HttpServer::HttpServer(const Endpoint& endpoint, const std::optional<TlsFiles>& tls) {
  try {
    listener_ = std::make_unique<Listener>(endpoint, tls);
  } catch (const boost::system::system_error& error) {
    throw Error(fmt::format("cannot listen on {}: {}", endpoint.text(), error.code().message()));
  }
}

HttpServer::~HttpServer() { stop(); }

void HttpServer::start(Handler handler) { listener_->start(std::move(handler)); }

void HttpServer::stop() { listener_->stop(); }

}  // namespace sketchdb
