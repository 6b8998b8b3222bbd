#include "sinks/load.h"

#include "model/schema_yaml.h"

namespace sketchdb {
namespace {

constexpr size_t kMostBytes = 4'000'000;
constexpr size_t kMostMemory = 16'000'000;

void count_in(const OutboxEntry& entry, Load& load) {
  ++load.entries;
  load.last_hash = xxh3(entry.parcel);
  load.times.cover(entry.times);
}

// Takes entries for as long as they fit together.
void pack(std::span<const OutboxEntry> entries, Load& load) {
  load.parcel = Parcel::decode(entries[0].parcel);
  if (entries.size() == 1) return count_in(entries[0], load);
  const Schema schema = read_header(load.parcel.header);
  ParcelReader reader(schema);
  BatchJoiner joiner;
  for (size_t memory = 0; const OutboxEntry& entry : entries) {
    Parcel parcel = Parcel::decode(entry.parcel);
    if (memory > kMostMemory || parcel.sender != load.parcel.sender ||
        parcel.header != load.parcel.header || !joiner.is_continued_by(parcel.ranges))
      break;
    ParcelReader::Read read = reader.read(std::move(parcel));
    memory += read.memory;
    joiner.add(std::move(read.batch));
    count_in(entry, load);
  }
  Batch batch = std::move(joiner).finish(schema);
  load.parcel = Parcel::of(batch, load.parcel.sender, load.parcel.header);
}

}  // namespace

Load next_load(FileSink& file, uint64_t most_entries) {
  Load empty;
  std::vector<OutboxEntry> entries;
  file.use_outbox([&](Outbox& outbox) {
    empty.state = outbox.state;
    empty.parcel = {outbox.state.sender, outbox.header(), {}, {}, {}, {}};
    for (size_t bytes = 0; entries.size() < most_entries && bytes < kMostBytes;) {
      std::optional<OutboxEntry> entry = outbox.entry(outbox.state.removed + entries.size() + 1);
      if (!entry) break;
      bytes += entries.emplace_back(std::move(*entry)).parcel.size();
    }
  });
  // A bad entry ends the load before it.
  for (size_t count = entries.size(); count > 0;) {
    Load load = empty;
    try {
      pack(std::span(entries).first(count), load);
      return load;
    } catch (const Error& error) {
      empty.fault = load.entries == 0 ? error.what() : "";
      count = load.entries < count ? load.entries : 1;
    }
  }
  return empty;
}

std::string fault_of(const Parcel& parcel) try {
  const Schema schema = read_header(parcel.header);
  ParcelReader(schema).read(parcel);
  return {};
} catch (const Error& error) {
  return error.what();
}

}  // namespace sketchdb
