#include "store/store.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <unordered_set>

#include "model/text.h"
#include "store/merge.h"
#include "store/tiers.h"

namespace sketchdb {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSendersKept = kWeek;  // Pods take a new name at each start.

// SQLite's busy handler does not wait for the lock that a change of journal mode needs.
bool switch_journal(Database& database, const std::string& mode, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!database.try_journal_mode(mode)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

bool has_few_tuples(const std::vector<Cell>& cells) {
  constexpr size_t kCellsPerTuple = 16;
  std::unordered_set<std::string_view> tuples;
  for (const Cell& cell : cells) {
    if (tuples.insert(cell.tuple).second && tuples.size() * kCellsPerTuple > cells.size())
      return false;
  }
  return true;
}

}  // namespace

void Store::create(const std::string& path, const Schema& schema) {
  publish_new_file(path, [&](const std::string& draft) {
    Database database(draft, Database::Open::kNew);
    database.script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    Tables::create(database, schema);
  });
}

Store::Store(const std::string& path, Clock clock)
    : database_(path, Database::Open::kExisting),
      lock_(path),
      tables_(database_),
      clock_(std::move(clock)) {
  // Debian builds SQLite to zero every freed page, which doubles the writes of retention.
  database_.script("PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST");
  // A short log is copied back while the workers still parse, and leaves little for the close.
  database_.script("PRAGMA wal_autocheckpoint = 128; PRAGMA journal_size_limit = 16000000");
  if (!switch_journal(database_, "wal", 60s)) {
    throw Error(printable(path) +
                ": cannot start writing; a reader has held it for a minute, or its "
                "file system cannot share memory");
  }
}

Store::~Store() {
  try {
    // If a reader outlasts this, the file stays whole in WAL mode until the next writer closes it.
    switch_journal(database_, "delete", 5s);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): every commit is in the log.
  }
}

template <typename Change>
Receipt Store::transact(Change change) {
  Transaction transaction(database_, Transaction::Kind::kWrite);
  const State before = tables_.state();
  State state = before;
  Receipt receipt;
  receipt.taken = true;
  Tiers tiers(tables_, state, receipt);
  change(tiers, state, receipt);
  if (state != before) tables_.save_state(state);
  transaction.commit();
  return receipt;
}

// Stopping at the end of the newest event's bucket leaves later days of a replay to be rolled up
// once.
std::vector<TierMarks> Store::settled_marks(const Tiers& tiers, const State& state) const {
  const Span known = state.seen.empty() ? state.imported : state.seen;
  if (known.empty()) return state.marks;
  const Time now = clock_();
  const Time newest = known.to - 1;
  const Time last_edge = tables_.calendar().bucket(newest, schema().tiers.back().period()).to;
  std::vector<TierMarks> marks = tiers.marks_at(std::min(now, last_edge), std::min(now, newest));
  // An import's date is whatever was typed, so it never ends the only copy of anything.
  if (state.seen.empty()) marks.back() = state.marks.back();
  return marks;
}

// Leaves in the batch only the ranges that moved, each with only its new marks.
Receipt Store::move_streams(Batch& batch) {
  Receipt receipt;
  receipt.taken = true;
  std::map<std::string, Position> reached;  // A stream may have several ranges in a row.
  std::vector<Range> moves;
  for (Range& range : batch.ranges) {
    const auto [entry, first] = reached.try_emplace(range.stream);
    Position& at = entry->second;
    if (first) {
      at = tables_.stream(range.stream).value_or(Stream()).position;
      receipt.standing.push_back({range.stream, at});
    }
    if (at.offset != range.from || range.to.offset < range.from ||
        range.marks_kept > at.marks.size())
      receipt.taken = false;
    // An empty range only asks whether its stream stands there, unless it begins a new one.
    const bool begins = at.offset == 0 && at.digest.empty() && !range.to.digest.empty();
    if (!receipt.taken || (range.to.offset == range.from && !begins)) continue;
    range.to.marks.insert(0, at.marks, 0, range.marks_kept);
    range.marks_kept = range.to.marks.starts_with(at.marks) ? at.marks.size() : 0;
    at = range.to;
    range.to.marks.erase(0, range.marks_kept);
    moves.push_back(std::move(range));
  }
  if (!receipt.taken) return receipt;
  receipt.standing.clear();
  for (const Range& range : moves)
    tables_.save_stream({range.stream, reached[range.stream]}, batch.sender);
  batch.ranges = std::move(moves);
  if (!batch.sender.empty()) tables_.save_contact({batch.sender, clock_()});
  return receipt;
}

void Store::add_cells(std::vector<Cell> cells, Tiers& tiers, State& state) {
  if (cells.empty()) return;
  for (const Cell& cell : cells) state.events += cell.events;
  state.seen.cover(times_of(cells));
  // Marks move first, so that the batch's older cells reach their parents straight from memory.
  // Where those are few, it pays to do that for every parent that the clock has closed.
  const Time now = std::min(clock_(), state.seen.to - 1);
  std::vector<TierMarks> marks = tiers.marks_at(now, now);
  if (has_few_tuples(cells)) marks[0] = settled_marks(tiers, state)[0];
  tiers.advance(marks);
  tiers.add(0, std::move(cells));
}

std::vector<Receipt> Store::commit_each(std::vector<Batch> batches) {
  std::vector<Receipt> receipts;
  Receipt counts = transact([&](Tiers& tiers, State& state, Receipt& /*receipt*/) {
    BatchJoiner taken;
    for (Batch& batch : batches) {
      if (receipts.emplace_back(move_streams(batch)).taken) taken.add(std::move(batch));
    }
    Batch all = std::move(taken).finish(schema());
    if (all.ranges.empty() && all.gaps.empty() && all.cells.empty()) return;
    Outbox outbox(database_, tables_);
    if (outbox.exists()) outbox.add(all);
    outbox.save();
    for (const Gap& gap : all.gaps) tables_.add_gap(gap);
    if (!outbox.keeps_cells()) return;
    for (const auto& [field, key] : all.lookalikes) state.lookalikes[field] = key;
    add_cells(std::move(all.cells), tiers, state);
  });
  if (receipts.empty()) return receipts;
  counts.taken = receipts[0].taken;
  counts.standing = std::move(receipts[0].standing);
  receipts[0] = std::move(counts);
  return receipts;
}

Receipt Store::commit(Batch batch) {
  std::vector<Batch> one;
  one.push_back(std::move(batch));
  return commit_each(std::move(one))[0];
}

void Store::use_outbox(const std::function<void(Outbox&)>& use) {
  Transaction transaction(database_, Transaction::Kind::kWrite);
  Outbox outbox(database_, tables_);
  use(outbox);
  outbox.save();
  transaction.commit();
}

void Store::refuse_if_shipping(const std::string& change, const std::string& verb) {
  if (Outbox(database_, tables_).state.limit == 0) return;
  throw Error(printable(tables_.path()) + " ships what it takes, and " + change +
              " cannot be shipped; " + verb + " into the central file");
}

void Store::import(size_t tier, Cell cell) {
  transact([&](Tiers& tiers, State& state, Receipt& /*receipt*/) {
    refuse_if_shipping("an import", "import");
    Stream stream{new_stream_name("import"), {}};
    stream.position.offset = 1;
    tables_.save_stream(stream);
    tiers.import(tier, std::move(cell));
    tiers.advance(settled_marks(tiers, state));
  });
}

Receipt Store::settle() {
  return transact([&](Tiers& tiers, State& state, Receipt& /*receipt*/) {
    tiers.advance(settled_marks(tiers, state));
    tables_.forget_contacts_before(clock_() - kSendersKept);
  });
}

void Store::compact() {
  settle();
  database_.script("VACUUM");
}

void Store::alter(const Schema& changed) {
  Transaction transaction(database_, Transaction::Kind::kWrite);
  tables_.save_schema(changed);
  transaction.commit();
}

std::vector<MergeReport> Store::merge(const std::vector<std::string>& sources) {
  std::vector<MergeReport> reports;
  transact([&](Tiers& tiers, State& state, Receipt& /*receipt*/) {
    refuse_if_shipping("a merge", "merge");
    for (const std::string& source : sources) {
      Snapshot from(source);
      reports.push_back(merge_file(from, tables_, state, tiers, clock_()));
    }
    tiers.advance(settled_marks(tiers, state));
  });
  return reports;
}

}  // namespace sketchdb
