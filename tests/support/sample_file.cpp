#include "tests/support/sample_file.h"

#include <cmath>

#include "model/cell_table.h"
#include "model/text.h"
#include "model/time_parser.h"
#include "store/check.h"

namespace sketchdb::sample {
namespace {

double number_of(const Event& event, const std::string& field) {
  return (field == "size" ? event.size : event.wait_ms).value_or(NAN);
}

void fold_event(const Schema& schema, const Event& event, Cell& cell) {
  ++cell.events;
  cell.times.cover({event.time, event.time + 1});
  const std::string padded = event.user + std::string(kKeyPadding, ' ');
  const std::string_view user(padded.data(), event.user.size());
  for (size_t i = 0; i < cell.slots.size(); ++i) {
    const SketchSpec& spec = schema.sketches[i];
    const Item item{user, user, number_of(event, spec.field)};
    const Item weight{{}, {}, spec.weight.empty() ? 1 : number_of(event, spec.weight)};
    Sketch* const target = cell.slots[i].sketch.get();
    spec.kind->fold({{&target, 1}, &item, &weight});
  }
}

}  // namespace

Time at(std::string_view text) {
  static const Calendar utc("UTC");
  const ParsedTime parsed = TimeParser(utc, {}).parse(text);
  require(parsed.fault == TimeFault::kNone, "the test wrote a time that is not one");
  return parsed.time;
}

Schema Shape::schema() const {
  Schema schema;
  schema.timezone = zone;
  schema.dims = {"service", "status"};
  schema.max_tuples = max_tuples;
  schema.tiers.clear();
  for (const std::string& tier : split(tiers, ',')) schema.tiers.push_back(Tier::parse(tier));
  for (const std::string& sketch : split(sketches, ',')) {
    schema.sketches.push_back(SketchSpec::parse(sketch));
  }
  schema.complete();
  return schema;
}

Batch batch_of(const Schema& schema, const std::vector<Event>& events) {
  const Calendar calendar(schema.timezone);
  CellTable cells(CellMaker(schema, 0, events.size()));
  for (const Event& event : events) {
    std::string tuple;
    ByteWriter out(tuple);
    out.sized(event.service);
    out.sized(event.status);
    const Span bucket = calendar.bucket(event.time, schema.tiers[0].period());
    fold_event(schema, event, cells.at(bucket, tuple, KeyStart::of(tuple)));
  }
  Batch batch;
  batch.cells = cells.release();
  return batch;
}

std::string failure_of(const std::function<void()>& action) try {
  action();
  return {};
} catch (const Error& error) {
  return error.what();
}

Sample::Sample(const Schema& schema) { Store::create(path, schema); }

Store& Sample::store() {
  if (!store_) store_.emplace(path, [this] { return now; });
  return *store_;
}

Receipt Sample::commit(Batch batch) {
  batch.ranges.push_back({stream_, offset_, {offset_ + 1, {}, {}, {}}});
  ++offset_;
  Receipt receipt = store().commit(std::move(batch));
  require(receipt.taken, "the store refused the next range");
  return receipt;
}

Receipt Sample::add(const std::vector<Event>& events) {
  return commit(batch_of(store().schema(), events));
}

void Sample::add_gap(Span times) {
  Batch batch;
  batch.gaps.push_back({times, "the sender lost them"});
  commit(std::move(batch));
}

Result Sample::query(std::string_view sql) const {
  Snapshot file(path);
  return run_query(file, sql, now);
}

Answer Sample::answer(const std::string& rest) const {
  return std::get<Answer>(query("SELECT " + rest).rows.at(0).at(0));
}

double Sample::exact(const std::string& rest) const {
  const Answer found = answer(rest);
  if (found.bound > Bound::kCertain || found.interval.lower != found.interval.upper) {
    throw Error(rest + " is not exact; " + found.reason);
  }
  return found.interval.value;
}

std::vector<std::string> Sample::faults() const {
  Snapshot file(path);
  return check_file(file).faults;
}

std::string Sample::contents() const {
  Snapshot file(path);
  std::string all;
  for (const auto& [table, columns] :
       {std::pair{"meta", 3}, {"cells", 10}, {"buckets", 4}, {"streams", 6}, {"gaps", 4}}) {
    Rows rows = file.database().select(std::string("SELECT * FROM ") + table);
    while (rows.next()) {
      for (int i = 0; i < columns; ++i) ByteWriter(all).sized(rows.bytes(i));
    }
  }
  return all;
}

}  // namespace sketchdb::sample
