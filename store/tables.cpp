#include "store/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "model/schema_yaml.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr int64_t kApplicationId = 0x534b4442;  // "SKDB"

// The body comes last, so that reading a head never follows it onto overflow pages.
constexpr const char* kDefinitions = R"(
CREATE TABLE meta (name BLOB PRIMARY KEY, checksum INTEGER, value BLOB);
CREATE TABLE cells (
  tier INTEGER, start INTEGER, tuple BLOB, width INTEGER, events INTEGER, first INTEGER,
  last INTEGER, imports INTEGER, head_checksum INTEGER, body_checksum INTEGER, body BLOB);
CREATE UNIQUE INDEX cells_by_key ON cells (tier, start, tuple);
CREATE TABLE buckets (
  tier INTEGER, start INTEGER, tuples INTEGER, overflow INTEGER, PRIMARY KEY (tier, start)
) WITHOUT ROWID;
CREATE TABLE streams (
  name BLOB PRIMARY KEY, position INTEGER, family BLOB, digest BLOB, checksum INTEGER,
  sender BLOB, marks BLOB);
CREATE INDEX streams_by_sender ON streams (sender, name);
CREATE INDEX streams_by_family ON streams (family, length(marks));
CREATE INDEX streams_in_first_line ON streams (name) WHERE length(marks) = 0 AND family != x'';
CREATE TABLE gaps (first INTEGER, last INTEGER, checksum INTEGER, cause BLOB);
CREATE TABLE senders (name BLOB PRIMARY KEY, contact INTEGER) WITHOUT ROWID;
CREATE TABLE outbox (
  entry INTEGER PRIMARY KEY, first INTEGER, until INTEGER, checksum INTEGER, parcel BLOB);
)";

const std::string kSelectHeads =
    "SELECT rowid, start, tuple, width, events, first, last, head_checksum, body_checksum, "
    "length(body), imports FROM cells WHERE tier = ? AND ";
const std::string kSelectStreams =
    "SELECT name, position, family, digest, checksum, marks FROM streams ";

[[noreturn]] void damaged(const Database& database, std::string_view what, std::string_view how) {
  throw Error(fmt::format("{}: {} is damaged ({}); restore the file from a backup",
                          printable(database.path()), what, how));
}

void write_meta(Database& database, std::string_view name, std::string_view value) {
  database.run("REPLACE INTO meta VALUES (?, ?, ?)", name, xxh3(value), value);
}

std::string read_meta(Database& database, std::string_view name) {
  Rows rows = database.select("SELECT checksum, value FROM meta WHERE name = ?", name);
  if (!rows.next() || xxh3(rows.bytes(1)) != rows.count(0)) {
    damaged(database, fmt::format("its {}", name), "wrong checksum");
  }
  return std::string(rows.bytes(1));
}

Schema load_schema(Database& database) {
  const std::string path = printable(database.path());
  if (database.integer("PRAGMA application_id") != kApplicationId) {
    throw ForeignFile(database.path());
  }
  if (const int64_t version = database.integer("PRAGMA user_version"); version != kFormatVersion) {
    if (version < 1) damaged(database, "its format version", "there is no such version");
    throw Error(
        fmt::format("{}: its format is version {} and this release reads {}; upgrade sketchdb",
                    path, version, kFormatVersion));
  }
  const std::string header = read_meta(database, "header");
  try {
    return read_header(header);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
}

uint64_t head_checksum(size_t tier, const CellHead& cell, uint64_t body_checksum) {
  const std::array<int64_t, 7> numbers{
      static_cast<int64_t>(tier),        cell.bucket.from, cell.bucket.to,
      static_cast<int64_t>(cell.events), cell.times.from,  cell.times.to,
      static_cast<int64_t>(cell.imports)};
  const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
  return xxh3(cell.tuple, xxh3(bytes, body_checksum));
}

uint64_t stream_checksum(const Stream& stream) {
  const Position& at = stream.position;
  return xxh3(stream.name, xxh3(at.family, xxh3(at.digest, xxh3(at.marks, at.offset))));
}

uint64_t gap_checksum(const Gap& gap) { return xxh3(gap.cause, checksum_of(gap.times)); }

// Damaged numbers may overflow before the checksum has refused them.
Time wrapping_sum(Time a, Time b) {
  return static_cast<Time>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

Gap read_gap(const Database& database, const Rows& rows, std::string_view cause) {
  Gap gap{{rows.integer(0), wrapping_sum(rows.integer(1), 1)}, std::string(cause)};
  if (gap_checksum(gap) != rows.count(2)) damaged(database, "a gap", "wrong checksum");
  return gap;
}

}  // namespace

uint64_t checksum_of(Span times) {
  return xxh3({reinterpret_cast<const char*>(&times), sizeof times});
}

void Tables::create(Database& database, const Schema& schema) {
  // Cells of a kilobyte or two waste less of a larger page.
  database.script("PRAGMA page_size = 8192");
  Transaction transaction(database, Transaction::Kind::kWrite);
  database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                              kApplicationId, kFormatVersion, kDefinitions));
  State state;
  state.marks.resize(schema.tiers.size());
  write_meta(database, "header", write_header(schema));
  write_meta(database, "state", state.encode());
  write_meta(database, "gaps", "0");
  write_meta(database, "outbox", "");
  transaction.commit();
}

Tables::Tables(Database& database)
    : database_(database), schema_(load_schema(database)), calendar_(schema_.timezone) {}

void Tables::save_schema(const Schema& schema) {
  write_meta(database_, "header", write_header(schema));
  schema_ = schema;
}

std::string Tables::meta(std::string_view name) { return read_meta(database_, name); }

void Tables::save_meta(std::string_view name, std::string_view value) {
  write_meta(database_, name, value);
}

State Tables::state() {
  State state = State::decode(read_meta(database_, "state"));
  if (state.marks.size() != schema_.tiers.size()) damaged(database_, "its state", "other tiers");
  return state;
}

void Tables::save_state(const State& state) { write_meta(database_, "state", state.encode()); }

std::string Tables::describe(const StoredCell& cell) const {
  return fmt::format("the {} cell of {}", width_name(schema_.tiers[cell.tier].width),
                     calendar_.literal(std::clamp(cell.bucket.from, kStartOfTime, kEndOfTime)));
}

StoredCell Tables::read_head(size_t tier, const Rows& rows) const {
  StoredCell cell;
  const Time start = rows.integer(1);
  cell.tier = tier;
  cell.row = rows.integer(0);
  cell.bucket = {start, wrapping_sum(start, rows.integer(3))};
  cell.tuple = rows.bytes(2);
  cell.events = rows.count(4);
  cell.times = {wrapping_sum(start, rows.integer(5)),
                wrapping_sum(wrapping_sum(start, 1), rows.integer(6))};
  cell.body_checksum = rows.count(8);
  cell.body_size = rows.count(9);
  cell.imports = rows.count(10);
  if (head_checksum(tier, cell, cell.body_checksum) != rows.count(7)) {
    damaged(database_, describe(cell), "wrong checksum");
  }
  return cell;
}

void Tables::scan(size_t tier, Span starts, const std::function<void(const StoredCell&)>& visit) {
  static const std::string sql = kSelectHeads + "start >= ? AND start < ? ORDER BY start, tuple";
  Rows rows = database_.select(sql, tier, starts.from, starts.to);
  int64_t found = 0;
  for (; rows.next(); ++found) visit(read_head(tier, rows));
  // A damaged index can pass over cells, which their own checksums cannot show.
  if (found !=
      database_.integer(
          "SELECT sum(tuples + overflow) FROM buckets WHERE tier = ? AND start >= ? AND start < ?",
          tier, starts.from, starts.to)) {
    damaged(database_, fmt::format("its {} tier", width_name(schema_.tiers[tier].width)),
            "cells are missing");
  }
}

std::optional<StoredCell> Tables::find(size_t tier, Time start, std::string_view tuple) {
  static const std::string sql = kSelectHeads + "start = ? AND tuple = ?";
  Rows rows = database_.select(sql, tier, start, tuple);
  return rows.next() ? std::optional(read_head(tier, rows)) : std::nullopt;
}

uint64_t Tables::count_tuples(size_t tier, Time start) {
  return static_cast<uint64_t>(
      database_.integer("SELECT tuples FROM buckets WHERE tier = ? AND start = ?", tier, start));
}

void Tables::count_new_cells(size_t tier, Time start, uint64_t tuples, uint64_t overflow) {
  static const std::string sql =
      "INSERT INTO buckets VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET tuples = tuples + ?3, "
      "overflow = overflow + ?4";
  database_.run(sql, tier, start, tuples, overflow);
}

TierCensus Tables::census(size_t tier, Span starts) {
  TierCensus census;
  Time bucket = kStartOfTime;
  scan(tier, starts, [&](const StoredCell& cell) {
    ++census.cells;
    if (std::exchange(bucket, cell.bucket.from) != cell.bucket.from) ++census.buckets;
    census.events += cell.events;
    if (cell.is_overflow()) census.overflow_events += cell.events;
    census.bytes += cell.body_size + cell.tuple.size();
    census.times.cover(cell.times);
  });
  return census;
}

std::vector<Slot> Tables::load_slots(const StoredCell& stored, std::span<const size_t> indexes) {
  static const std::string sql = "SELECT body FROM cells WHERE rowid = ?";
  Rows rows = database_.select(sql, stored.row);
  if (!rows.next() || xxh3(rows.bytes(0)) != stored.body_checksum) {
    damaged(database_, describe(stored), "wrong checksum");
  }
  const CellMaker maker(schema_, stored.tier, stored.body_checksum);
  std::vector<Slot> slots(indexes.size());
  try {
    for (size_t i = 0; i < indexes.size(); ++i) {
      slots[i].sketch = maker.sketch(indexes[i]);
      codec_.decode(rows.bytes(0), stored.inputs(), indexes[i], slots[i]);
    }
  } catch (const Error& error) {
    damaged(database_, describe(stored), error.what());
  }
  return slots;
}

Cell Tables::load(const StoredCell& stored) {
  std::vector<size_t> all(schema_.sketches.size());
  std::iota(all.begin(), all.end(), 0);
  return {stored, load_slots(stored, all)};
}

void Tables::save(size_t tier, Cell& cell, std::optional<int64_t> row) {
  static const std::string insert = "INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
  static const std::string update =
      "UPDATE cells SET width = ?4, events = ?5, first = ?6, last = ?7, imports = ?8, "
      "head_checksum = ?9, body_checksum = ?10, body = ?11 WHERE rowid = ?12";
  cell.trim();
  const std::string_view body = codec_.encode(cell, schema_);
  const uint64_t body_checksum = xxh3(body);
  const Time start = cell.bucket.from;
  Rows rows =
      database_.select(row ? update : insert, tier, start, cell.tuple, cell.bucket.to - start,
                       cell.events, cell.times.from - start, cell.times.to - 1 - start,
                       cell.imports, head_checksum(tier, cell, body_checksum), body_checksum, body);
  if (row) rows.bind(*row);
  rows.next();
}

void Tables::erase(size_t tier, Span starts) {
  for (const std::string table : {"cells", "buckets"}) {
    database_.run("DELETE FROM " + table + " WHERE tier = ? AND start >= ? AND start < ?", tier,
                  starts.from, starts.to);
  }
}

Stream Tables::read_stream(const Rows& rows) const {
  const auto text = [&](int column) { return std::string(rows.bytes(column)); };
  Stream stream{text(0), {rows.count(1), text(2), text(3), text(5)}};
  if (stream_checksum(stream) != rows.count(4)) {
    damaged(database_, "the position of " + quote(stream.name), "wrong checksum");
  }
  return stream;
}

std::optional<Stream> Tables::stream(const std::string& name) {
  Rows rows = database_.select(kSelectStreams + "WHERE name = ?", name);
  return rows.next() ? std::optional(read_stream(rows)) : std::nullopt;
}

std::vector<Stream> Tables::streams_like(const std::string& family) {
  // A first line that had no newline yet may have grown, and its hash with it.
  Rows rows =
      database_.select(kSelectStreams + "WHERE family = ? AND length(marks) > 0 UNION ALL " +
                           kSelectStreams + "WHERE length(marks) = 0 AND family != x''",
                       family);
  std::vector<Stream> streams;
  while (rows.next()) streams.push_back(read_stream(rows));
  return streams;
}

void Tables::each_stream(const std::function<void(const Stream&)>& visit) {
  Rows rows = database_.select(kSelectStreams);
  while (rows.next()) visit(read_stream(rows));
}

std::vector<Stream> Tables::streams(const StreamFilter& filter, size_t most) {
  static const std::string sql = kSelectStreams + "WHERE name >= ?1 AND name < ?2 UNION " +
                                 kSelectStreams +
                                 "WHERE sender = ?3 AND name > ?4 ORDER BY name LIMIT ?5";
  // No name, being UTF-8, has the byte 0xff.
  const std::string from = std::max(filter.prefix, filter.after + '\0');
  const std::string to = filter.prefix + '\xff';
  const std::string sender = filter.sender.empty() ? "\xff" : filter.sender;
  Rows rows = database_.select(sql, from, to, sender, filter.after, most);
  std::vector<Stream> streams;
  while (rows.next()) streams.push_back(read_stream(rows));
  return streams;
}

void Tables::save_stream(const Stream& stream, std::string_view sender) {
  const Position& at = stream.position;
  static const std::string sql =
      "INSERT INTO streams VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET position = ?2, "
      "family = ?3, digest = ?4, checksum = ?5, sender = ?6, marks = ?7";
  database_.run(sql, stream.name, at.offset, at.family, at.digest, stream_checksum(stream), sender,
                at.marks);
}

std::vector<Contact> Tables::contacts() {
  Rows rows = database_.select("SELECT name, contact FROM senders ORDER BY name");
  std::vector<Contact> contacts;
  while (rows.next()) contacts.push_back({std::string(rows.bytes(0)), rows.integer(1)});
  return contacts;
}

void Tables::save_contact(const Contact& contact) {
  database_.run("REPLACE INTO senders VALUES (?, ?)", contact.sender, contact.time);
}

void Tables::forget_contacts_before(Time time) {
  database_.run("DELETE FROM senders WHERE contact < ?", time);
}

std::vector<Gap> Tables::gaps() {
  Rows rows = database_.select("SELECT first, last, checksum, cause FROM gaps ORDER BY first");
  std::vector<Gap> gaps;
  while (rows.next()) gaps.push_back(read_gap(database_, rows, rows.bytes(3)));
  if (read_meta(database_, "gaps") != std::to_string(gaps.size()))
    damaged(database_, "a gap", "it is missing");
  return gaps;
}

void Tables::add_gap(Gap gap) {
  uint64_t count = std::stoull(meta("gaps")) + 1;
  {
    Rows rows = database_.select(
        "DELETE FROM gaps WHERE cause = ? AND first <= ? AND last >= ? RETURNING first, last, "
        "checksum",
        gap.cause, gap.times.to, gap.times.from - 1);
    for (; rows.next(); --count) gap.times.cover(read_gap(database_, rows, gap.cause).times);
  }
  database_.run("INSERT INTO gaps VALUES (?, ?, ?, ?)", gap.times.from, gap.times.to - 1,
                gap_checksum(gap), gap.cause);
  save_meta("gaps", std::to_string(count));
}

}  // namespace sketchdb
