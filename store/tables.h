// The tables of a .sk file: with Outbox, the only code that knows their SQL. Everything read is
// checked against its checksum. The caller holds the transaction.
#pragma once

#include <functional>
#include <optional>

#include "model/calendar.h"
#include "model/cell_codec.h"
#include "model/position.h"
#include "store/sqlite.h"
#include "store/state.h"

namespace sketchdb {

constexpr int64_t kFormatVersion = 1;
constexpr Span kAllTime{kStartOfTime, kEndOfTime};

struct StoredCell : CellHead {
  size_t tier = 0;
  int64_t row = 0;
  uint64_t body_size = 0;
  uint64_t body_checksum = 0;
};

struct TierCensus {
  uint64_t cells = 0;
  uint64_t buckets = 0;
  uint64_t events = 0;
  uint64_t overflow_events = 0;
  uint64_t bytes = 0;
  Span times;
};

struct Contact {
  std::string sender;
  Time time = 0;
};

uint64_t checksum_of(Span times);

class Tables {
 public:
  // Makes the tables in a new, empty database.
  static void create(Database& database, const Schema& schema);

  // Throws Error unless the database is a sketchdb file that this release can read.
  explicit Tables(Database& database);

  const std::string& path() const { return database_.path(); }
  const Schema& schema() const { return schema_; }
  const Calendar& calendar() const { return calendar_; }
  void save_schema(const Schema& schema);

  std::string meta(std::string_view name);
  void save_meta(std::string_view name, std::string_view value);

  State state();
  void save_state(const State& state);

  // The cells whose bucket starts within `starts`, by bucket and then tuple. That some are missing
  // is thrown only after the rest have been visited.
  void scan(size_t tier, Span starts, const std::function<void(const StoredCell&)>& visit);
  std::optional<StoredCell> find(size_t tier, Time start, std::string_view tuple);
  // Not counting the overflow cell.
  uint64_t count_tuples(size_t tier, Time start);
  // Follows the saving of cells with new keys, before the bucket is next scanned.
  void count_new_cells(size_t tier, Time start, uint64_t tuples, uint64_t overflow);
  TierCensus census(size_t tier, Span starts);

  // Reads the sketches at `indexes`.
  std::vector<Slot> load_slots(const StoredCell& stored, std::span<const size_t> indexes);
  Cell load(const StoredCell& stored);
  // Trims the cell. `row` is that of the stored cell with its key, if there is one.
  void save(size_t tier, Cell& cell, std::optional<int64_t> row);
  void erase(size_t tier, Span starts);

  std::optional<Stream> stream(const std::string& name);
  // The streams that content with this first line could belong to.
  std::vector<Stream> streams_like(const std::string& family);
  void each_stream(const std::function<void(const Stream&)>& visit);
  std::vector<Stream> streams(const StreamFilter& filter, size_t most);
  void save_stream(const Stream& stream, std::string_view sender = {});

  // The last of each sender, in order of name.
  std::vector<Contact> contacts();
  void save_contact(const Contact& contact);
  void forget_contacts_before(Time time);

  std::vector<Gap> gaps();
  // Joins it to those of the same cause that it touches.
  void add_gap(Gap gap);

  // "the hour cell of 2026-06-01 12:00".
  std::string describe(const StoredCell& cell) const;

 private:
  StoredCell read_head(size_t tier, const Rows& rows) const;
  Stream read_stream(const Rows& rows) const;

  Database& database_;
  Schema schema_;
  Calendar calendar_;
  CellCodec codec_;
};

}  // namespace sketchdb
