#include "agent/receiver.h"

#include <fmt/format.h>

#include "agent/flush_report.h"
#include "model/text.h"
#include "sinks/protocol.h"

namespace sketchdb {
namespace {

constexpr size_t kGroupMemory = 16'000'000;
constexpr size_t kMostInGroup = 1000;

bool moves(const Range& range) { return range.from < range.to.offset; }

HttpReply not_ready() {
  return error_reply(503, "this relay has not yet heard from its own upstream");
}

}  // namespace

Receiver::Receiver(const Schema& schema, FileSink& file, Shipper* shipper, Metrics& metrics,
                   Log& log)
    : file_(file), shipper_(shipper), metrics_(metrics), log_(log), reader_(schema) {}

std::string Receiver::epoch_of(const std::string& sender) {
  const auto found = epochs_.find(sender);
  return fmt::format("{}.{}", life_, found == epochs_.end() ? 0 : found->second);
}

HttpReply Receiver::with_epoch(HttpReply reply, const std::string& sender) {
  reply.headers.emplace_back(kEpochHeader, epoch_of(sender));
  return reply;
}

void Receiver::take(std::string parcel, std::string epoch, Respond respond) {
  if (shipper_ != nullptr && !shipper_->is_ready()) return respond(not_ready());
  const std::scoped_lock lock(waiting_mutex_);
  waiting_.push_back({std::move(parcel), std::move(epoch), std::move(respond)});
  commits_.post([this] { drain(); });  // If one waits already, it will take this too.
}

std::optional<Receiver::Delivery> Receiver::next_delivery() {
  const std::scoped_lock lock(waiting_mutex_);
  if (waiting_.empty()) return std::nullopt;
  Delivery delivery = std::move(waiting_.front());
  waiting_.pop_front();
  return delivery;
}

std::optional<Receiver::Opened> Receiver::open(Delivery delivery) {
  std::string sender;
  try {
    metrics_.receiving.bytes += delivery.parcel.size();
    Parcel parcel = Parcel::decode(delivery.parcel);
    sender = parcel.sender;
    ParcelReader::Read read = reader_.read(std::move(parcel));
    const size_t cells = read.batch.cells.size();
    require(cells == 0 || std::ranges::any_of(read.batch.ranges, moves),
            "the batch is corrupt in its ranges: it has cells and moves no stream, so it could "
            "count twice");
    if (delivery.epoch.empty() || delivery.epoch == epoch_of(sender))
      return Opened{std::move(delivery.respond), std::move(read), sender, cells};
    delivery.respond(with_epoch(error_reply(412, "a new epoch has begun; send it again"), sender));
  } catch (const std::exception& error) {
    const bool mismatch = dynamic_cast<const Mismatch*>(&error) != nullptr;
    ++(mismatch ? metrics_.receiving.mismatched : metrics_.receiving.corrupt);
    log_.now_and_then(mismatch ? "mismatch" : "corrupt",
                      fmt::format("refused a batch{}: {}",
                                  sender.empty() ? "" : " from " + quote(sender), error.what()));
    delivery.respond(error_reply(mismatch ? 422 : 400, error.what()));
  }
  return std::nullopt;
}

void Receiver::commit(std::vector<Opened> group) {
  std::vector<Batch> batches;
  for (Opened& one : group) {
    for (const Range& range : one.read.batch.ranges) {
      if (shipper_ != nullptr) one.starts.try_emplace(range.stream, range.from);
    }
    batches.push_back(std::move(one.read.batch));
  }
  std::vector<Receipt> receipts;
  try {
    const auto start = std::chrono::steady_clock::now();
    receipts = file_.take_each(std::move(batches));
    metrics_.count_flush(start);
  } catch (const std::exception& error) {
    ++metrics_.store_errors;
    if (!metrics_.store_blocked.exchange(true))
      log_.say(fmt::format("{}; senders wait until a commit succeeds", error.what()));
    for (Opened& one : group)
      one.respond(error_reply(503, "the batch could not be stored; try again"));
    return;
  }
  const bool wrote = std::ranges::any_of(receipts, &Receipt::taken);
  if (wrote && metrics_.store_blocked.exchange(false)) log_.say("commits work again");
  report_flush({}, receipts[0], metrics_, log_);
  for (size_t i = 0; i < group.size(); ++i) answer(group[i], std::move(receipts[i]));
}

void Receiver::answer(Opened& one, Receipt receipt) {
  ++(receipt.taken ? metrics_.receiving.taken : metrics_.receiving.conflicting);
  if (receipt.taken && one.cells > 0) {
    metrics_.receiving.cells += one.cells;
    for (const std::string& sketch : one.read.ignored_sketches) {
      metrics_.receiving.ignored_sketches += one.cells;
      log_.now_and_then(
          "ignored " + sketch,
          fmt::format("{} ships the sketch {}, which this schema lacks; it is ignored",
                      quote(one.sender), quote(sketch)));
    }
  }
  HttpReply reply =
      with_epoch(json_reply(receipt_json(receipt), receipt.taken ? 200 : 409), one.sender);
  if (receipt.taken || shipper_ == nullptr) return one.respond(std::move(reply));
  lookups_.answer(std::move(one.respond),
                  [this, reply, receipt, starts = std::move(one.starts)]() mutable {
                    catch_up(starts, receipt.standing);
                    reply.body = receipt_json(receipt);
                    return reply;
                  });
}

void Receiver::catch_up(const std::map<std::string, uint64_t>& starts,
                        std::vector<Stream>& standing) {
  for (Stream& ours : standing) {
    const std::string& name = ours.name;
    if (ours.position.offset >= starts.at(name)) continue;
    // To call an outbox's stream new without asking would bring a gap over all that it ever had.
    const bool outbox = is_outbox(name);
    ask_upstream(outbox ? name.substr(0, name.find('/') + 1) : name,
                 outbox && ours.position.offset == 0);
    for (Stream& now : file_.streams({name, "", ""}, 1)) {
      if (now.name == name) ours.position = std::move(now.position);
    }
  }
}

void Receiver::ask_upstream(const std::string& prefix, bool must_know) try {
  if (shipper_ != nullptr) shipper_->ask_about(prefix);
} catch (const Error&) {
  if (must_know)
    throw Unavailable("this relay does not know the stream, and cannot ask its own upstream");
}

void Receiver::drain() {
  const std::scoped_lock lock(commit_mutex_);
  std::vector<Opened> group;
  size_t memory = 0;
  while (std::optional<Delivery> delivery = next_delivery()) {
    if (std::optional<Opened> opened = open(std::move(*delivery))) {
      memory += opened->read.memory;
      group.push_back(std::move(*opened));
    }
    if (memory < kGroupMemory && group.size() < kMostInGroup) continue;
    commits_.post([this] { drain(); });
    break;
  }
  if (!group.empty()) commit(std::move(group));
}

HttpReply Receiver::positions(const StreamFilter& filter) {
  if (shipper_ != nullptr && !shipper_->is_ready()) return not_ready();
  if (filter.sender.empty()) {
    if (!filter.prefix.empty() && filter.after.empty())
      ask_upstream(filter.prefix, file_.streams(filter, 1).empty());
    return json_reply(positions_json(file_.streams(filter, kStreamsPerPage)));
  }
  check_sender_name(filter.sender);
  // A new sender does not have to wait for the centre.
  if (filter.after.empty()) ask_upstream(filter.sender + "/", false);
  const std::scoped_lock lock(commit_mutex_);
  ++epochs_[filter.sender];
  const StreamFilter own{filter.sender + "/", filter.sender, filter.after};
  return with_epoch(json_reply(positions_json(file_.streams(own, kStreamsPerPage))), filter.sender);
}

void Receiver::tell_positions(StreamFilter filter, Respond respond) {
  lookups_.answer(std::move(respond),
                  [this, filter = std::move(filter)] { return positions(filter); });
}

}  // namespace sketchdb
