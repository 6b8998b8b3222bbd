#include "agent/http_connection.h"

#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>

#include "model/text.h"

namespace sketchdb {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;
using Timer = std::chrono::steady_clock;

constexpr uint32_t kLongestHeader = 8192;
constexpr size_t kMostRead = 65'536;
constexpr auto kPatience = 10s;  // For a whole header, and for each piece of a body or reply.
constexpr auto kIdlePatience = 60s;
constexpr auto kLongestTransfer = 10min;
// Larger bodies share one budget, and larger replies another, so readers cannot crowd out senders.
constexpr size_t kSmallMessage = 262'144;
constexpr size_t kBudget = 256'000'000;

// Grows with the bytes that come. Beast's own would reserve all that a client announces.
struct GrowingBody : http::string_body {
  struct reader : http::string_body::reader {  // NOLINT(readability-identifier-naming)
    using http::string_body::reader::reader;
    static void init(const boost::optional<uint64_t>& /*length*/, error_code& error) { error = {}; }
  };
};

// A part of a budget.
class Claim {
 public:
  explicit Claim(size_t& used) : used_(used) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { resize(0); }

  // Returns whether the budget still holds.
  bool resize(size_t size) {
    if (size <= kSmallMessage) size = 0;
    used_ = used_ + size - std::exchange(size_, size);
    return size == 0 || used_ == size || used_ <= kBudget;
  }

 private:
  size_t& used_;
  size_t size_ = 0;
};

class Connection final : public HttpConnection, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Tcp::socket socket, SSL_CTX* tls, Shared& shared)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), shared_(shared) {
    if (tls == nullptr) return;
    SSL* session = SSL_new(tls);
    if (session == nullptr) throw std::bad_alloc();
    tls_.emplace(socket_, session);
  }

  void start() {
    error_code ignored;
    socket_.set_option(Tcp::no_delay(true), ignored);  // NOLINT(bugprone-unused-return-value)
    enter(kUnknown, kPatience);
    if (!tls_) return begin_request();
    tls_->async_handshake(asio::ssl::stream_base::server,
                          [self = shared_from_this()](error_code error) {
                            error ? self->close() : self->begin_request();
                          });
  }

  void close() override {
    error_code ignored;
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value)
    timer_.cancel();
    if (stage_ != kWorking) body_claim_.resize(0);
    reply_claim_.resize(0);
  }

  bool is_open() const override { return socket_.is_open(); }
  std::pair<Stage, Timer::time_point> standing() const override { return {stage_, since_}; }

 private:
  using Step = std::function<void(error_code, size_t)>;

  void enter(Stage stage, Timer::duration patience) {
    stage_ = stage;
    since_ = Timer::now();
    timer_.expires_after(patience);
    timer_.async_wait([weak = weak_from_this()](error_code cancelled) {
      const std::shared_ptr<Connection> self = weak.lock();
      if (self && !cancelled && self->timer_.expiry() <= Timer::now()) self->close();
    });
  }

  void note_progress() {
    enter(kTransferring,
          std::min<Timer::duration>(kPatience, began_ + kLongestTransfer - Timer::now()));
  }

  // Any failure ends the connection.
  Step then(void (Connection::*next)(size_t)) {
    return [self = shared_from_this(), next](error_code error, size_t bytes) {
      error ? self->close() : ((*self).*next)(bytes);
    };
  }

  void read(size_t most, void (Connection::*next)(size_t)) {
    tls_ ? tls_->async_read_some(input_.prepare(most), then(next))
         : socket_.async_read_some(input_.prepare(most), then(next));
  }

  void begin_request() {
    parser_.emplace();
    parser_->header_limit(kLongestHeader);
    parser_->body_limit(UINT64_MAX);  // The route sets it, once it has seen the header.
    admission_.reset();
    header_size_ = 0;
    parse(0);
  }

  void parse(size_t bytes) {
    input_.commit(bytes);
    if (admission_) note_progress();
    if (stage_ == kIdle && input_.size() > 0) enter(kUnknown, kPatience);
    error_code error;
    while (!error && input_.size() > 0 && !parser_->is_done()) {
      const size_t used = parser_->put(input_.data(), error);
      input_.consume(used);
      if (!admission_) header_size_ += used;
      // Beast applies its limit to each call, not to the whole.
      if (header_size_ > kLongestHeader) error = http::error::header_limit;
      if (!error && !admission_ && parser_->is_header_done() && !admit()) return;
    }
    const bool stuck = error == http::error::need_more && input_.size() > kLongestHeader;
    if (error == http::error::header_limit || stuck)
      return refuse(error_reply(431, "the headers are over the limit of 8 KiB"));
    if (error == http::error::body_limit) return refuse(too_long());
    if (error && error != http::error::need_more)
      return refuse(error_reply(400, "this is not an HTTP/1 request"));
    if (!body_claim_.resize(parser_->get().body().size()))
      return refuse(error_reply(503, "too many large requests are under way; try again"));
    parser_->is_done() ? answer()
                       : read(admission_ ? kMostRead : kLongestHeader / 2, &Connection::parse);
  }

  HttpReply too_long() const {
    return error_reply(413, "the body is over the limit of " +
                                byte_size(admission_ ? admission_->longest_body : 0));
  }

  // Returns whether to go on parsing.
  bool admit() {
    const auto& message = parser_->get();
    HttpRequest request = parse_target(std::string(message.target()));
    request.method = std::string(message.method_string());
    for (const auto& field : message)
      request.headers.try_emplace(lower_case(std::string(field.name_string())), field.value());
    const Admission& admission = admission_.emplace(shared_.handler(request));
    began_ = Timer::now();
    note_progress();
    if (parser_->is_done()) return true;
    parser_->body_limit(admission.longest_body);
    if (!admission.work && admission.reply.status >= 400) {
      refuse(admission.reply);
    } else if (parser_->content_length().value_or(0) > admission.longest_body) {
      refuse(too_long());
    } else if (lower_case(request.header("expect")) == "100-continue") {
      write("HTTP/1.1 100 Continue\r\n\r\n", &Connection::parse);
    } else {
      return true;
    }
    return false;
  }

  void answer() {
    keep_alive_ = parser_->keep_alive();
    if (!admission_->work) return send(std::move(admission_->reply));
    enter(kWorking, 24h);
    admission_->work(
        std::move(parser_->get().body()),
        [self = shared_from_this(), home = socket_.get_executor()](HttpReply reply) mutable {
          asio::post(home, [self = std::move(self), reply = std::move(reply)]() mutable {
            self->send(std::move(reply));
          });
        });
  }

  void refuse(HttpReply reply) {
    keep_alive_ = false;
    parser_->get().body() = std::string();
    send(std::move(reply));
  }

  void send(HttpReply reply) {
    body_claim_.resize(0);
    if (!reply_claim_.resize(reply.body.size())) {
      reply_claim_.resize(0);
      reply = error_reply(503, "too many large replies wait to be read; try again");
    }
    http::response<http::empty_body> head(static_cast<http::status>(reply.status), 11);
    head.keep_alive(keep_alive_);
    head.set(http::field::content_type, reply.content_type);
    head.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : reply.headers) head.insert(name, value);
    head.content_length(reply.body.size());
    if (parser_->get().method() == http::verb::head) reply.body.clear();
    began_ = Timer::now();
    write(std::move(reply.body.insert(0, (std::ostringstream() << head.base()).str())),
          &Connection::finish);
  }

  void write(std::string bytes, void (Connection::*next)(size_t)) {
    output_ = std::move(bytes);
    unwritten_ = output_;
    after_writing_ = next;
    write_more(0);
  }

  void write_more(size_t written) {
    unwritten_.remove_prefix(written);
    note_progress();
    if (unwritten_.empty()) return (this->*after_writing_)(0);
    tls_ ? tls_->async_write_some(asio::buffer(unwritten_), then(&Connection::write_more))
         : socket_.async_write_some(asio::buffer(unwritten_), then(&Connection::write_more));
  }

  void finish(size_t /*bytes*/) {
    std::string().swap(output_);
    reply_claim_.resize(0);
    if (keep_alive_) {
      input_.shrink_to_fit();
      enter(kIdle, kIdlePatience);
      return begin_request();
    }
    error_code ignored;
    socket_.shutdown(Tcp::socket::shutdown_send, ignored);  // NOLINT(bugprone-unused-return-value)
    enter(kUnknown, kPatience);
    discard(0);
  }

  // Closing on unread input would reset the connection, and the client would not see the reply.
  void discard(size_t /*bytes*/) {
    input_.clear();
    socket_.async_read_some(input_.prepare(kMostRead), then(&Connection::discard));
  }

  Tcp::socket socket_;
  std::optional<asio::ssl::stream<Tcp::socket&>> tls_;
  asio::steady_timer timer_;
  Shared& shared_;
  Stage stage_ = kUnknown;
  Timer::time_point since_;
  Timer::time_point began_;  // Of the body or the reply.

  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<GrowingBody>> parser_;
  std::optional<Admission> admission_;
  size_t header_size_ = 0;
  bool keep_alive_ = false;
  Claim body_claim_{shared_.incoming};

  std::string output_;
  std::string_view unwritten_;
  void (Connection::*after_writing_)(size_t) = nullptr;
  Claim reply_claim_{shared_.outgoing};
};

}  // namespace

std::weak_ptr<HttpConnection> HttpConnection::serve(Tcp::socket socket, ssl_ctx_st* tls,
                                                    Shared& shared) {
  const auto connection = std::make_shared<Connection>(std::move(socket), tls, shared);
  connection->start();
  return connection;
}

}  // namespace sketchdb
