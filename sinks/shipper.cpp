#include "sinks/shipper.h"

#include <fmt/format.h>

#include "model/text.h"
#include "sinks/backoff.h"

namespace sketchdb {

using namespace std::chrono_literals;

Shipper::Shipper(FileSink& file, ShipperOptions options, ShippingFigures& figures)
    : file_(file),
      options_(std::move(options)),
      figures_(figures),
      upstream_(options_.server, figures, [this] { return leaving_.load(); }),
      drain_(file, upstream_, options_.rejected_folder, options_.say),
      followed_since_(file.outbox_state().followed_since) {
  file_.on_commit([this] { announce([&] { has_news_ = true; }); });
  thread_ = std::thread([this] { run(); });
}

Shipper::~Shipper() {
  file_.on_commit({});
  announce([&] { leaving_ = true; });
  thread_.join();
}

template <typename Change>
void Shipper::announce(Change change) {
  const std::scoped_lock lock(mutex_);
  change();
  changed_.notify_all();
}

void Shipper::pass() {
  const OutboxState start = file_.outbox_state();
  const bool has_word = start.delivered < start.removed || Timer::now() >= greet_at_;
  if (!in_touch_ || (start.removed == start.added && has_word)) {
    drain_.greet(!ready_);
    followed_since_ = file_.outbox_state().followed_since;
    ready_ = in_touch_ = true;
    greet_at_ = Timer::now() + options_.greeting_interval;
    announce([&] { tried_ = true; });
  }
  while (!leaving_ && file_.outbox_state().removed < start.added) {
    drain_.ship_some();
    greet_at_ = Timer::now() + options_.greeting_interval;
  }
  if (!leaving_) trouble_.end(printable(upstream_.url()) + " takes batches again");
}

void Shipper::fail(const std::exception& error) {
  in_touch_ = false;
  const auto* failure = dynamic_cast<const RequestFailed*>(&error);
  const auto* refusal = dynamic_cast<const Refusal*>(&error);
  // Lines that were read under a schema that does not fit could never be shipped.
  const bool misfit = refusal != nullptr && refusal->is_mismatch();
  try {
    if (!misfit && file_.outbox_state().knows_upstream) ready_ = true;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first error says enough.
  }
  trouble_.report(failure != nullptr ? failure->kind : error.what(),
                  fmt::format("{}; {}", error.what(),
                              ready_ ? "batches wait in the outbox" : "reading waits for it"));
  announce([&] {
    if (!tried_ && refusal != nullptr) first_refusal_ = error.what();
    tried_ = true;
  });
}

void Shipper::run() {
  for (Backoff backoff; !leaving_;) {
    std::optional<Backoff::Pause> retry_in;
    try {
      pass();
      backoff.reset();
    } catch (const std::exception& error) {
      if (!leaving_) fail(error);
      retry_in = backoff.next();
    }
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, retry_in.value_or(options_.gathering),
                      [&] { return leaving_ || hurry_; });
    if (!retry_in)
      changed_.wait_until(lock, greet_at_, [&] { return leaving_ || hurry_ || has_news_; });
    hurry_ = has_news_ = false;
  }
}

std::optional<std::string> Shipper::first_refusal() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tried_; });
  return first_refusal_;
}

void Shipper::wait_until_ready(Timer::time_point deadline) {
  std::unique_lock lock(mutex_);
  while (!ready_ && Timer::now() < deadline) {
    hurry_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, 500ms, [&] { return ready_.load(); });
  }
}

void Shipper::ask_about(const std::string& prefix) {
  if (!in_touch_) throw Error("upstream cannot say now where its streams stand");
  Upstream upstream(options_.server, figures_, [this] { return leaving_.load(); });
  const std::vector<Stream> theirs = upstream.streams_named(prefix);
  file_.use_outbox([&](Outbox& outbox) { outbox.adopt(theirs); });
}

std::vector<Stream> Shipper::streams_named(const std::string& prefix) {
  if (!ready_) throw Error("upstream has not yet said where its streams stand");
  if (file_.streams({prefix, "", ""}, 1).empty()) ask_about(prefix);
  return file_.streams({prefix, "", ""});
}

void Shipper::finish(std::chrono::seconds patience, const std::function<bool()>& cut_short) {
  uint64_t removed = 0;
  Timer::time_point moved_at = Timer::now();
  for (Timer::time_point hurry_at; Timer::now() - moved_at < patience && !cut_short();) {
    const OutboxState state = file_.outbox_state();
    if (state.delivered == state.added) return;
    if (std::exchange(removed, state.removed) != state.removed) moved_at = Timer::now();
    if (Timer::now() >= hurry_at) {
      announce([&] { hurry_ = true; });
      hurry_at = Timer::now() + 500ms;
    }
    std::this_thread::sleep_for(5ms);
  }
}

}  // namespace sketchdb
