#include "sinks/http_sink.h"

#include <fmt/format.h>

#include "model/schema_yaml.h"
#include "model/text.h"
#include "sinks/backoff.h"

namespace sketchdb {
namespace {

constexpr std::chrono::seconds kPatienceAtStop{5};

}  // namespace

HttpSink::HttpSink(Server server, std::string sender, const Schema& schema,
                   ShippingFigures& figures, Say say, const std::atomic<bool>& stop)
    : sender_(std::move(sender)),
      header_(write_header(schema)),
      stop_(stop),
      trouble_(std::move(say)),
      upstream_(std::move(server), figures, [this] { return is_out_of_time(); }) {}

bool HttpSink::is_out_of_time() {
  const auto now = std::chrono::steady_clock::now();
  if (stop_ && !deadline_) deadline_ = now + kPatienceAtStop;
  return deadline_ && now >= *deadline_;
}

template <typename Request>
auto HttpSink::patiently(Request request) {
  const std::scoped_lock lock(mutex_);
  for (Backoff backoff;; backoff.wait([&] { return stop_.load(); })) {
    const bool last_chance = stop_;
    try {
      return request();
    } catch (const RequestFailed& failure) {
      if (last_chance) throw;
      trouble_.report(failure.kind, fmt::format("{}; reading waits for it", failure.what()));
    }
  }
}

std::vector<Stream> HttpSink::streams_named(const std::string& prefix) {
  return patiently([&] { return upstream_.streams_named(prefix); });
}

Receipt HttpSink::take(Batch batch) {
  const Parcel parcel = Parcel::of(batch, sender_, header_);
  Receipt receipt = patiently([&] { return upstream_.send(parcel); });
  trouble_.end(printable(upstream_.url()) + " takes batches again");
  receipt.taken = receipt.taken || stands_at_ends(parcel.ranges, receipt.standing);
  return receipt;
}

}  // namespace sketchdb
