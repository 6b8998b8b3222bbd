#include "sinks/outbox_drain.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/file.h"
#include "model/schema_yaml.h"
#include "model/text.h"
#include "sinks/mend.h"

namespace sketchdb {
namespace {

constexpr uint64_t kMostEntriesInLoad = 1000;
constexpr size_t kMostBytesInLoad = 4'000'000;
constexpr size_t kMostMemoryInLoad = 16'000'000;
constexpr std::chrono::seconds kPatienceForGreeting{5};

std::string digest_of(const OutboxEntry& entry) { return std::to_string(xxh3(entry.parcel)); }

}  // namespace

OutboxDrain::OutboxDrain(FileSink& file, Upstream& upstream, std::string rejected_folder, Say say)
    : file_(file),
      upstream_(upstream),
      rejected_folder_(std::move(rejected_folder)),
      say_(std::move(say)),
      inherited_(file.outbox_state().added) {}

// Merging a backlog saves round trips, and is what lets a relay ship less than it takes.
OutboxDrain::Load OutboxDrain::next_load(uint64_t most_entries) {
  Load load;
  std::vector<OutboxEntry> entries;
  file_.use_outbox([&](Outbox& outbox) {
    load = {outbox.state};
    load.parcel = {outbox.state.sender, outbox.header(), {}, {}, {}, {}};
    for (size_t bytes = 0; entries.size() < most_entries && bytes < kMostBytesInLoad;) {
      std::optional<OutboxEntry> entry = outbox.entry(outbox.state.removed + entries.size() + 1);
      if (!entry) break;
      bytes += entries.emplace_back(std::move(*entry)).parcel.size();
    }
  });
  if (entries.empty()) return load;
  const auto count_in = [&](const OutboxEntry& entry) {
    ++load.entries;
    load.digest = digest_of(entry);
    load.times.cover(entry.times);
  };
  try {
    load.parcel = Parcel::decode(entries[0].parcel);
    if (entries.size() == 1) {
      count_in(entries[0]);
      return load;
    }
    const Schema schema = read_header(load.parcel.header);
    ParcelReader reader(schema);
    BatchJoiner joiner;
    for (size_t memory = 0; const OutboxEntry& entry : entries) {
      Parcel parcel = Parcel::decode(entry.parcel);
      if (memory > kMostMemoryInLoad || parcel.sender != load.parcel.sender ||
          parcel.header != load.parcel.header || !joiner.is_continued_by(parcel.ranges))
        break;
      ParcelReader::Read read = reader.read(std::move(parcel));
      memory += read.memory;
      joiner.add(std::move(read.batch));
      count_in(entry);
    }
    Batch batch = std::move(joiner).finish(schema);
    load.parcel = Parcel::of(batch, load.parcel.sender, load.parcel.header);
    return load;
  } catch (const Error& error) {
    if (load.entries > 0) return next_load(load.entries);
    reject_first(load, error.what());
    return {};
  }
}

void OutboxDrain::reject_first(const Load& load, const std::string& reason) {
  const uint64_t number = load.state.removed + 1;
  const std::string path =
      fmt::format("{}/{}-{}.batch", rejected_folder_, system_time() / kSecond, number);
  file_.use_outbox([&](Outbox& outbox) {
    const std::optional<OutboxEntry> entry = outbox.entry(number);
    if (!entry) return;
    std::error_code shown_by_open;
    std::filesystem::create_directories(rejected_folder_, shown_by_open);
    const File kept(path, O_WRONLY | O_CREAT | O_TRUNC);
    kept.write(entry->parcel);
    kept.sync();
    outbox.drop_first();
  });
  say_(fmt::format("{}; it is now {}, and a gap upstream", reason, printable(path)));
}

Parcel OutboxDrain::addressed(const Load& load, bool with_all_marks) {
  Parcel parcel = load.parcel;
  if (with_all_marks) {
    file_.use_outbox([&](Outbox& outbox) {
      for (Range& range : parcel.ranges) outbox.fill_marks(range);
    });
  }
  for (Range& range : parcel.ranges) {
    if (is_local_file(range.stream)) range.stream.insert(0, parcel.sender + "/");
    const auto& aliases = load.state.aliases;
    while (aliases.contains(range.stream)) range.stream = aliases.at(range.stream);
  }
  parcel.sender = load.state.sender;
  return parcel;
}

// `from` is where upstream is thought to stand in the outbox's own stream.
Receipt OutboxDrain::send(Parcel parcel, const Load& load, uint64_t from) {
  if (const Span lost = load.state.times_removed_after(from); !lost.empty()) {
    parcel.gaps.push_back(
        {lost, parcel.sender + (std::max(from, load.state.stream_start) < load.state.delivered
                                    ? " no longer has batches that this file lost or never had"
                                    : " dropped batches from its outbox")});
  }
  parcel.ranges.push_back({load.state.stream, from, {load.last(), {}, load.digest, {}}});
  Receipt receipt =
      load.entries == 0 ? upstream_.send(parcel, kPatienceForGreeting) : upstream_.send(parcel);
  if (receipt.taken && load.last() > load.state.delivered)
    file_.use_outbox([&](Outbox& outbox) { outbox.acknowledge(load.last()); });
  return receipt;
}

// Upstream is ahead in the outbox's stream: a reply was lost, or a copy of this file has shipped.
void OutboxDrain::catch_up_with(const Position& theirs, const Load& load) {
  file_.use_outbox([&](Outbox& outbox) {
    OutboxState& state = outbox.state;
    if (state.removed != load.state.removed) return;
    const std::optional<OutboxEntry> entry = outbox.entry(theirs.offset);
    if (entry && digest_of(*entry) == theirs.digest) return outbox.acknowledge(theirs.offset);
    if (state.owns_stream()) {
      say_("this agent's state is an old copy: upstream has had batches that it does not know of");
      state.knows_upstream = false;
    }
    state.begin_stream();
  });
}

bool OutboxDrain::deliver_mended(const Load& load, const std::vector<Stream>& standing) {
  const auto own = std::ranges::find(standing, load.state.stream, &Stream::name);
  if (own == standing.end()) throw Error("upstream refused a batch, and does not say why");
  if (own->position.offset > load.state.removed) {
    catch_up_with(own->position, load);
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
      for (const std::string& name : mended.diverged)
        outbox.state.aliases[name] = new_stream_name(name.substr(0, name.rfind(':')));
    });
    return false;
  }
  if (mended.lost) {
    overlap_.report("overlap",
                    "upstream has had part of what this agent read, which leaves a gap; does "
                    "another agent read the same input, or share this one's name and state?");
  }
  if (!send(std::move(parcel), load, own->position.offset).taken)
    throw Error("another sender is moving the same streams upstream");
  return true;
}

// Returns false if it is to be tried again at once.
bool OutboxDrain::deliver(const Load& load) {
  const Receipt receipt = send(addressed(load, false), load, load.state.removed);
  return receipt.taken || deliver_mended(load, receipt.standing);
}

// An entry is given up only on evidence at hand, since a proxy or a bad link can say anything.
void OutboxDrain::explain(const RequestFailed& failure, const Load& load) {
  if (failure.kind == "413" || failure.kind == "400") singly_until_ = load.last();
  if (failure.kind == "400" && load.entries == 1) {
    try {
      const Schema schema = read_header(load.parcel.header);
      ParcelReader(schema).read(load.parcel);
    } catch (const Error& error) {
      reject_first(load, error.what());
    }
  }
  const auto* refusal = dynamic_cast<const Refusal*>(&failure);
  if (refusal == nullptr || !refusal->is_mismatch()) return;
  // If the present schema fits, the entry's is one that the user has left behind.
  const Load greeting = next_load(0);
  if (greeting.parcel.header != load.parcel.header && deliver(greeting))
    reject_first(load, failure.what());
}

void OutboxDrain::ship_some() {
  const bool singly = file_.outbox_state().removed < singly_until_;
  const Load load = next_load(singly ? 1 : kMostEntriesInLoad);
  if (load.entries == 0) return;
  // A renamed file may be a clone. Its original has the same older entries, and other new ones.
  if (load.parcel.sender == load.state.sender && !load.state.owns_stream())
    return file_.use_outbox([](Outbox& outbox) { outbox.state.begin_stream(); });
  try {
    deliver(load);
  } catch (const RequestFailed& failure) {
    explain(failure, load);
    if (file_.outbox_state().removed == load.state.removed) throw;
  }
}

void OutboxDrain::adopt_positions() {
  upstream_.streams_of(file_.outbox_state().sender, [&](std::vector<Stream> page) {
    file_.use_outbox([&](Outbox& outbox) { outbox.adopt(std::move(page)); });
  });
  file_.use_outbox([](Outbox& outbox) { outbox.state.knows_upstream = true; });
}

void OutboxDrain::greet(bool may_adopt) {
  while (!deliver(next_load(0))) {
  }
  if (may_adopt && !file_.outbox_state().knows_upstream) adopt_positions();
}

}  // namespace sketchdb
