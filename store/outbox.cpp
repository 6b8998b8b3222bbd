#include "store/outbox.h"

#include <utility>

#include "model/parcel.h"
#include "model/schema_yaml.h"

namespace sketchdb {
namespace {

constexpr size_t kStreamsPerEntry = 500;

// A damaged row must still leave a gap, and then only the widest is safe.
Span times_in(const Rows& rows) {
  const Span times{rows.integer(0), rows.integer(1)};
  return checksum_of(times) == rows.count(2) ? times : Span{0, system_time()};
}

}  // namespace

Outbox::Outbox(Database& database, Tables& tables)
    : database_(database), tables_(tables), stored_(tables.meta("outbox")) {
  if (!stored_.empty()) state = OutboxState::decode(stored_);
}

void Outbox::save() {
  if (!exists()) return;
  if (const std::string now = state.encode(); now != stored_) tables_.save_meta("outbox", now);
}

std::string Outbox::header() const {
  return keeps_cells() ? write_header(tables_.schema()) : state.header;
}

void Outbox::open(const std::string& sender, uint64_t limit) {
  state.limit = limit;
  if (state.sender == sender) return;
  state.sender = sender;
  if (!exists()) state.begin_stream();
  state.followed_since = std::min(state.followed_since, system_time());
  state.knows_upstream = false;
  announce_files();
}

// What was read so far is not this sender's to ship, even if it loses its state.
void Outbox::announce_files() {
  for (std::string after;;) {
    const std::string before = after;
    Batch batch;
    for (Stream& stream : tables_.streams({"file:", "", after}, kStreamsPerEntry)) {
      after = stream.name;
      if (is_local_file(after)) batch.ranges.push_back({after, 0, std::move(stream.position)});
    }
    if (after == before) return;
    if (!batch.ranges.empty()) add(batch);
  }
}

void Outbox::add(Batch& batch) {
  Span times = times_of(batch.cells);
  state.newest = std::max(state.newest, times.to);
  for (const Gap& gap : batch.gaps) times.cover(gap.times);
  const std::string parcel =
      state.limit == 0 ? "" : Parcel::of(batch, state.sender, header()).encode();
  database_.run("INSERT INTO outbox VALUES (?, ?, ?, ?, ?)", ++state.added, times.from, times.to,
                checksum_of(times), parcel);
  state.bytes += parcel.size();
  // The newest stays whatever its size, so that a small limit costs nothing while upstream answers.
  const uint64_t staying = state.limit == 0 ? 0 : 1;
  while (state.removed + staying < state.added && (state.bytes > state.limit || state.limit == 0))
    drop_first();
}

std::optional<OutboxEntry> Outbox::entry(uint64_t number) {
  if (number <= state.removed || number > state.added) return std::nullopt;
  Rows rows =
      database_.select("SELECT first, until, checksum, parcel FROM outbox WHERE entry = ?", number);
  if (!rows.next()) return OutboxEntry{number, {}, {}};
  return OutboxEntry{number, times_in(rows), std::string(rows.bytes(3))};
}

void Outbox::remove_first() {
  Rows rows = database_.select(
      "DELETE FROM outbox WHERE entry = ? RETURNING first, until, checksum, length(parcel)",
      state.removed + 1);
  const bool found = rows.next();
  state.note_removal(found ? times_in(rows) : Span{0, system_time()});
  if (found) state.bytes -= std::min(state.bytes, rows.count(3));
  if (state.removed == state.added) state.bytes = 0;
}

void Outbox::acknowledge(uint64_t last) {
  state.delivered = last;
  while (state.removed < last) remove_first();
}

void Outbox::drop_first() {
  remove_first();
  ++state.dropped;
}

void Outbox::fill_marks(Range& range) {
  if (range.marks_kept == 0) return;
  // A stream's marks only grow, so its present ones start with those of any earlier position.
  const Stream now = tables_.stream(range.stream).value_or(Stream());
  range.to.marks.insert(0, now.position.marks, 0, std::exchange(range.marks_kept, 0));
}

}  // namespace sketchdb
