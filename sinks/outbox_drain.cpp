#include "sinks/outbox_drain.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/file.h"
#include "model/text.h"
#include "sinks/heritage.h"
#include "sinks/mend.h"

namespace sketchdb {
namespace {

constexpr uint64_t kMostEntriesInLoad = 1000;
constexpr std::chrono::seconds kPatienceForGreeting{5};

std::string shipped_name(const Load& load, const std::string& stream) {
  return is_local_file(stream) ? load.parcel.sender + "/" + stream : stream;
}

// Adds the range of the outbox's own stream, in which upstream is thought to have entry `from`.
Parcel numbered(Parcel parcel, const Load& load, uint64_t from) {
  const OutboxState& state = load.state;
  if (const Span lost = state.times_removed_after(from); !lost.empty()) {
    parcel.gaps.push_back(
        {lost, state.sender + (from < state.delivered
                                   ? " no longer has batches that this file lost or never had"
                                   : " dropped batches from its outbox")});
  }
  parcel.ranges.push_back({state.stream, from - state.stream_start,
                           state.position_after(load.last(), load.last_hash, load.times)});
  return parcel;
}

}  // namespace

OutboxDrain::OutboxDrain(FileSink& file, Upstream& upstream, std::string rejected_folder, Say say)
    : file_(file),
      upstream_(upstream),
      rejected_folder_(std::move(rejected_folder)),
      say_(std::move(say)),
      inherited_(file.outbox_state().added) {}

void OutboxDrain::reject_first(const Load& load, const std::string& reason) {
  const uint64_t number = load.state.removed + 1;
  const std::string path =
      fmt::format("{}/{}-{}.batch", rejected_folder_, system_time() / kSecond, number);
  std::optional<OutboxEntry> entry;
  file_.use_outbox([&](Outbox& outbox) {
    entry = outbox.entry(number);
    if (!entry) return;
    std::error_code shown_by_open;
    std::filesystem::create_directories(rejected_folder_, shown_by_open);
    const File kept(path, O_WRONLY | O_CREAT | O_TRUNC);
    kept.write(entry->parcel);
    kept.sync();
    outbox.drop_first();
  });
  if (entry) say_(fmt::format("{}; it is now {}, and a gap upstream", reason, printable(path)));
}

Parcel OutboxDrain::addressed(const Load& load, bool with_all_marks) {
  Parcel parcel = load.parcel;
  parcel.sender = load.state.sender;
  file_.use_outbox([&](Outbox& outbox) {
    for (Range& range : parcel.ranges) {
      if (with_all_marks) outbox.fill_marks(range);
      if (load.state.removed < load.state.doubted) outbox.alias_if_shipped(range);
      range.stream = shipped_name(load, range.stream);
      const auto alias = outbox.state.aliases.find(range.stream);
      if (alias != outbox.state.aliases.end()) range.stream = alias->second;
    }
  });
  return parcel;
}

void OutboxDrain::acknowledge(const Load& load) {
  if (load.last() > load.state.delivered)
    file_.use_outbox([&](Outbox& outbox) { outbox.acknowledge(load.last()); });
}

// Upstream is ahead in the outbox's stream: a reply was lost, or a copy of this file has shipped.
void OutboxDrain::catch_up_with(const Stream& theirs, const Load& load) {
  file_.use_outbox([&](Outbox& outbox) {
    OutboxState& state = outbox.state;
    if (state.removed != load.state.removed) return;
    const auto entry = outbox.entry(state.stream_start + theirs.position.offset);
    if (entry && xxh3(entry->parcel) == Stamp::decode(theirs.position.digest).entry_hash)
      return outbox.acknowledge(entry->number);
    if (state.owns_stream()) {
      say_("this agent's state is an old copy: upstream has had batches that it does not know of");
      state.knows_upstream = false;
      state.doubted = OutboxState::kEveryEntry;
      must_learn_ = true;
    }
    outbox.begin_stream();
  });
}

bool OutboxDrain::deliver_mended(const Load& load, const std::vector<Stream>& standing) {
  const auto own = std::ranges::find(standing, load.state.stream, &Stream::name);
  if (own == standing.end()) throw Error("upstream refused a batch, and does not say why");
  const uint64_t theirs = load.state.stream_start + own->position.offset;
  if (theirs > load.state.removed) {
    catch_up_with(*own, load);
    return false;
  }
  Parcel parcel = addressed(load, true);
  const Mended mended = mend(parcel, load.times, standing,
                             load.last() <= inherited_ ? Lineage::kInherited : Lineage::kOwn);
  if (load.entries > 1 && (mended.repeated || !mended.diverged.empty())) {
    singly_until_ = load.last();
    return false;
  }
  if (!mended.diverged.empty()) {
    file_.use_outbox([&](Outbox& outbox) {
      for (const size_t index : mended.diverged) {
        const std::string name = shipped_name(load, load.parcel.ranges[index].stream);
        outbox.state.aliases[name] = new_stream_name(name.substr(0, name.rfind(':')));
      }
    });
    return false;
  }
  if (mended.lost) {
    overlap_.report("overlap",
                    "upstream has had part of what this agent read, which leaves a gap; does "
                    "another agent read the same input, or share this one's name and state?");
  }
  upstream_.insist_on(numbered(std::move(parcel), load, theirs));
  acknowledge(load);
  return true;
}

// Returns false if it is to be tried again at once.
bool OutboxDrain::deliver(const Load& load) {
  const Receipt receipt =
      upstream_.send(numbered(addressed(load, false), load, load.state.delivered),
                     load.entries == 0 ? kPatienceForGreeting : HttpCall().patience);
  if (receipt.taken) acknowledge(load);
  // Upstream may have been restored. Mending would move its streams past the evidence.
  if (std::string life = upstream_.life(); vouched_to_ != life) {
    vouch_for_earlier_streams(file_, upstream_, next_load(file_, 0).parcel);
    vouched_to_ = std::move(life);
    return receipt.taken;
  }
  return receipt.taken || deliver_mended(load, receipt.standing);
}

// An entry is given up only on evidence at hand, since a proxy or a bad link can say anything.
void OutboxDrain::explain(const RequestFailed& failure, const Load& load) {
  if (failure.kind == "413" || failure.kind == "400") singly_until_ = load.last();
  if (failure.kind == "400" && load.entries == 1) {
    if (const std::string fault = fault_of(load.parcel); !fault.empty()) reject_first(load, fault);
  }
  const auto* refusal = dynamic_cast<const Refusal*>(&failure);
  if (refusal == nullptr || !refusal->is_mismatch()) return;
  // If the present schema fits, the entry's is one that the user has left behind.
  const Load greeting = next_load(file_, 0);
  if (greeting.parcel.header != load.parcel.header && deliver(greeting))
    reject_first(load, failure.what());
}

void OutboxDrain::ship_some() {
  if (must_learn_) learn_positions(file_, upstream_, false);
  must_learn_ = false;
  const bool singly = file_.outbox_state().removed < singly_until_;
  const Load load = next_load(file_, singly ? 1 : kMostEntriesInLoad);
  if (!load.fault.empty()) return reject_first(load, load.fault);
  if (load.entries == 0) return;
  // A renamed file may be a clone. Its original has the same older entries, and other new ones.
  if (load.parcel.sender == load.state.sender && !load.state.owns_stream())
    return file_.use_outbox([](Outbox& outbox) { outbox.begin_stream(); });
  try {
    deliver(load);
  } catch (const RequestFailed& failure) {
    explain(failure, load);
    if (file_.outbox_state().removed == load.state.removed) throw;
  }
}

void OutboxDrain::greet(bool may_adopt) {
  while (!deliver(next_load(file_, 0))) {
  }
  const OutboxState state = file_.outbox_state();
  if (!has_looked_ && state.knows_upstream) {
    must_learn_ =
        state.doubted == OutboxState::kEveryEntry || notice_other_states(file_, upstream_);
  }
  has_looked_ = true;
  if (!may_adopt || (state.knows_upstream && !must_learn_)) return;
  learn_positions(file_, upstream_, true);
  must_learn_ = false;
}

}  // namespace sketchdb
