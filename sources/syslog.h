// Syslog datagrams on a UDP or Unix socket, each one line. The sender never waits, so a thread of
// its own keeps the socket empty; what is lost all the same is counted and recorded as a gap.
#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <thread>

#include "sources/endpoint.h"
#include "sources/ledger.h"

namespace sketchdb {

// A datagram's message, without its RFC 3164 or RFC 5424 header.
std::string_view syslog_message(std::string_view datagram);

struct SyslogCounters {
  std::atomic<uint64_t>& waiting_bytes;
  std::atomic<uint64_t>& dropped;
};

class Syslog final : public Source {
 public:
  // Throws Error if it cannot listen. Is done once `stop` is set and all is handed out.
  Syslog(const Endpoint& endpoint, size_t reading, SyslogCounters counters,
         const std::atomic<bool>& stop);
  ~Syslog() override;

  // Never waits.
  Poll next(Chunk& chunk) override;
  std::vector<Range> take_ranges() override { return ledger_.take_ranges(); }
  std::vector<Gap> take_gaps() override;

 private:
  void receive(const std::stop_token& leave);
  bool receive_one(std::span<char> buffer);
  void count_kernel_drops();
  void note_loss(uint64_t datagrams, Time since);

  Endpoint endpoint_;
  File socket_;
  std::shared_ptr<Origin> origin_;
  SyslogCounters counters_;
  const std::atomic<bool>& stop_;
  Ledger ledger_;
  uint64_t offset_ = 0;
  std::string taken_;
  size_t handed_out_ = 0;  // Of `taken_`.

  uint32_t kernel_drops_ = 0;  // The receiver's own, like the next.
  Time drained_at_;

  std::mutex mutex_;
  std::string lines_;
  Span lost_;

  std::jthread receiver_;
};

}  // namespace sketchdb
