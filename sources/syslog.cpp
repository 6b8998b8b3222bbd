#include "sources/syslog.h"

#include <linux/sock_diag.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "model/text.h"

namespace sketchdb {
namespace {

constexpr size_t kLargestDatagram = 262'144;
constexpr size_t kMostWaiting = 8'000'000;
constexpr int kPatienceMs = 250;

std::string_view after_word(std::string_view text) {
  return text.substr(std::min(text.find(' '), text.size() - 1) + 1);
}

// VERSION TIME HOST APP PROCESS ID, then "-" or [structured data], then the message.
std::string_view after_rfc5424_header(std::string_view text) {
  for (int word = 0; word < 6 && !text.empty(); ++word) text = after_word(text);
  size_t end = text.starts_with('-') ? 1 : 0;
  while (text.substr(end).starts_with('[')) {
    while (end < text.size() && text[end] != ']') end += text[end] == '\\' ? 2U : 1U;
    end = std::min(end + 1, text.size());
  }
  return text.substr(end);
}

// "Jun  1 12:00:07", a host unless nginx has `nohostname`, then "tag:" and the message.
std::string_view after_rfc3164_header(std::string_view text) {
  constexpr size_t kTimeSize = 16;
  if (text.size() > kTimeSize && text[3] == ' ' && text[9] == ':' && text[12] == ':')
    text.remove_prefix(kTimeSize);
  std::string_view rest = text;
  for (int word = 0; word < 3 && !rest.empty() && rest[0] != '{'; ++word) {
    const bool is_tag = rest.substr(0, rest.find(' ')).ends_with(':');
    rest = after_word(rest);
    if (is_tag) return rest;
  }
  return text;
}

}  // namespace

std::string_view syslog_message(std::string_view datagram) {
  const size_t priority_end = datagram.substr(0, 5).find('>');
  if (!datagram.starts_with('<') || priority_end == datagram.npos) return trimmed(datagram);
  datagram.remove_prefix(priority_end + 1);
  if (datagram.ends_with('\0')) datagram.remove_suffix(1);
  return trimmed(datagram.starts_with("1 ") ? after_rfc5424_header(datagram)
                                            : after_rfc3164_header(datagram));
}

Syslog::Syslog(const Endpoint& endpoint, size_t reading, SyslogCounters counters,
               const std::atomic<bool>& stop)
    : endpoint_(endpoint),
      socket_(endpoint.bind_datagrams()),
      origin_(std::make_shared<Origin>(
          Origin{"syslog " + endpoint.text(), reading, new_stream_name("syslog"), 0})),
      counters_(counters),
      stop_(stop),
      drained_at_(system_time()),
      receiver_([this](const std::stop_token& leave) { receive(leave); }) {}

Syslog::~Syslog() {
  if (!endpoint_.path.empty()) unlink(endpoint_.path.c_str());
}

void Syslog::note_loss(uint64_t datagrams, Time since) {
  counters_.dropped += datagrams;
  // Logs have whole seconds, so an event's time may be a little before its datagram's.
  lost_.cover({since - kSecond, system_time() + 1});
}

bool Syslog::receive_one(std::span<char> buffer) {
  const ssize_t size =
      recv(socket_.descriptor(), buffer.data(), buffer.size(), MSG_DONTWAIT | MSG_TRUNC);
  if (size < 0) return false;
  const std::scoped_lock lock(mutex_);
  if (static_cast<size_t>(size) > buffer.size() || lines_.size() > kMostWaiting) {
    note_loss(1, drained_at_);
    return true;
  }
  const std::string_view message = syslog_message({buffer.data(), static_cast<size_t>(size)});
  lines_ += message;
  std::replace(lines_.end() - static_cast<ptrdiff_t>(message.size()), lines_.end(), '\n', ' ');
  lines_ += '\n';
  counters_.waiting_bytes += message.size() + 1;
  return true;
}

void Syslog::count_kernel_drops() {
  std::array<uint32_t, SK_MEMINFO_VARS> figures{};
  socklen_t size = sizeof figures;
  if (getsockopt(socket_.descriptor(), SOL_SOCKET, SO_MEMINFO, figures.data(), &size) != 0) return;
  const uint32_t fresh =
      figures[SK_MEMINFO_DROPS] - std::exchange(kernel_drops_, figures[SK_MEMINFO_DROPS]);
  const std::scoped_lock lock(mutex_);
  if (fresh > 0) note_loss(fresh, drained_at_);
}

void Syslog::receive(const std::stop_token& leave) {
  constexpr int kMostInOneGo = 100'000;
  std::vector<char> buffer(kLargestDatagram);
  for (bool last = false; !last;) {
    pollfd wanted{socket_.descriptor(), POLLIN, 0};
    poll(&wanted, 1, kPatienceMs);
    last = leave.stop_requested();
    for (int i = 0; i < kMostInOneGo && receive_one(buffer); ++i) {
    }
    const Time now = system_time();
    if (!last && now - drained_at_ < kPatienceMs * Duration{1000}) continue;
    count_kernel_drops();
    drained_at_ = now;
  }
}

Poll Syslog::next(Chunk& chunk) {
  if (stop_ && receiver_.joinable()) {
    receiver_.request_stop();
    receiver_.join();
  }
  if (handed_out_ == taken_.size()) {
    taken_.clear();
    handed_out_ = 0;
    const std::scoped_lock lock(mutex_);
    taken_.swap(lines_);
  }
  if (taken_.empty()) return receiver_.joinable() ? Poll::kIdle : Poll::kDone;

  const size_t end = std::min(taken_.find('\n', handed_out_ + kLeastChunk), taken_.size() - 1) + 1;
  char* buffer = chunk.space();
  chunk.lines = {buffer, taken_.copy(buffer, end - handed_out_, handed_out_)};
  chunk.too_long = false;
  chunk.origin = origin_;
  handed_out_ = end;
  counters_.waiting_bytes -= chunk.lines.size();
  ledger_.advance(origin_->stream, offset_, {offset_ + chunk.lines.size(), {}, {}, {}});
  offset_ += chunk.lines.size();

  return Poll::kReady;
}

std::vector<Gap> Syslog::take_gaps() {
  const std::scoped_lock lock(mutex_);
  if (lost_.empty()) return {};
  return {{std::exchange(lost_, {}), "syslog datagrams came faster than they could be stored"}};
}

}  // namespace sketchdb
