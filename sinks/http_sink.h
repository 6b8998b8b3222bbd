// Ships each batch straight from memory, for input that can be read again. Upstream alone holds the
// positions.
#pragma once

#include <mutex>

#include "model/trouble.h"
#include "sinks/sink.h"
#include "sinks/upstream.h"

namespace sketchdb {

class HttpSink final : public Sink {
 public:
  // `figures` and `stop` must outlive it.
  HttpSink(Server server, std::string sender, const Schema& schema, ShippingFigures& figures,
           Say say, const std::atomic<bool>& stop);

  // Files are not read this way.
  std::vector<Stream> streams_like(const std::string& /*family*/) override { return {}; }

  // These try until upstream answers, or throw RequestFailed a few seconds after `stop`.
  std::vector<Stream> streams_named(const std::string& prefix);
  Receipt take(Batch batch) override;

 private:
  template <typename Request>
  auto patiently(Request request);
  bool is_out_of_time();

  std::string sender_;
  std::string header_;
  const std::atomic<bool>& stop_;
  Trouble trouble_;
  std::mutex mutex_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  Upstream upstream_;
};

}  // namespace sketchdb
