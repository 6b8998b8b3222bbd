#include "audit/rows.h"

#include <fmt/format.h>

#include <algorithm>

namespace sketchdb {

ExactRows::ExactRows(const std::string& path, const Schema& schema)
    : schema_(schema),
      database_(path, Database::Open::kNew),
      insert_("INSERT INTO events VALUES (?") {
  std::string columns = "ts";
  for (const Field& field : schema.fields) {
    columns += fmt::format(", {}, {}", text_column(field.name), number_column(field.name));
    insert_ += ", ?, ?";
  }
  insert_ += ")";
  database_.script(fmt::format(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -64000; "
      "CREATE TABLE events ({}); BEGIN",
      columns));
}

std::string ExactRows::text_column(const std::string& field) const {
  return fmt::format("text{}", schema_.place_of(field));
}

std::string ExactRows::number_column(const std::string& field) const {
  return fmt::format("number{}", schema_.place_of(field));
}

void ExactRows::add(const Events& events) {
  for (size_t i = 0; i < events.size; ++i) {
    Rows row = database_.select(insert_, events.times[i]);
    for (const auto& column : events.fields) {
      row.bind(column[i].text);
      row.bind(column[i].number);  // SQLite stores NaN as NULL.
    }
    row.next();
  }
  size_ += events.size;
}

void ExactRows::finish() { database_.script("CREATE INDEX by_time ON events (ts); COMMIT"); }

Scope ExactRows::event(uint64_t index) {
  Rows row = database_.select("SELECT * FROM events WHERE rowid = ?", index + 1);
  row.next();
  Scope scope{{row.integer(0), row.integer(0) + 1}, {}};
  for (const std::string& dim : schema_.dims) {
    scope.dims[dim] = row.bytes(1 + 2 * static_cast<int>(schema_.place_of(dim)));
  }
  return scope;
}

std::string ExactRows::text(uint64_t index, const std::string& field) {
  Rows row = database_.select(
      fmt::format("SELECT {} FROM events WHERE rowid = ?", text_column(field)), index + 1);
  return std::string(row.next() ? row.bytes(0) : "");
}

Rows ExactRows::select(const std::string& what, const Scope& scope, const std::string& rest) {
  std::string sql = fmt::format("SELECT {} FROM events WHERE ts >= ? AND ts < ?", what);
  for (const auto& [dim, value] : scope.dims) sql += fmt::format(" AND {} = ?", text_column(dim));
  Rows rows = database_.select(sql + rest, scope.times.from, scope.times.to);
  for (const auto& [dim, value] : scope.dims) rows.bind(value);
  return rows;
}

uint64_t ExactRows::count(const Scope& scope) {
  Rows rows = select("count(*)", scope, "");
  return rows.next() ? rows.count(0) : 0;
}

ExactValues ExactRows::values(const Scope& scope, const SketchSpec& sketch) {
  ExactValues values;
  if (sketch.kind->reads == Reads::kNumber) {
    const std::string column = number_column(sketch.field);
    Rows rows = select(column, scope, fmt::format(" AND {} IS NOT NULL", column));
    while (rows.next()) values.numbers.push_back(rows.real(0));
    std::ranges::sort(values.numbers);
    return values;
  }
  const std::string key = text_column(sketch.field);
  const std::string amount = sketch.weight.empty() ? "1" : number_column(sketch.weight);
  Rows rows = select(
      fmt::format("{}, total({})", key, amount), scope,
      fmt::format(" AND {0} != x'' AND {1} IS NOT NULL GROUP BY {0} ORDER BY {0}", key, amount));
  while (rows.next()) values.keys.emplace_back(rows.bytes(0), rows.real(1));
  return values;
}

}  // namespace sketchdb
