#include "include/sketchdb/query.h"

#include <cmath>

#include "query/outputs.h"
#include "query/query.h"

namespace sketchdb {
namespace {

Result ask(const std::string& path, std::string_view sql) {
  Snapshot file(path);
  return run_query(file, sql, system_time());
}

Estimate estimate_of(const Answer& answer) {
  Estimate estimate;
  estimate.bound = bound_name(answer.bound);
  estimate.reason = answer.reason;
  estimate.false_positive_rate = answer.false_positive_rate;
  estimate.lower = -HUGE_VAL;
  estimate.upper = HUGE_VAL;
  if (answer.ranking) {
    for (const auto& [key, weight] : answer.ranking->keys)
      estimate.keys.push_back({key, weight.value, weight.lower, weight.upper});
    estimate.unlisted_upper = answer.ranking->unlisted_upper;
  } else if (!answer.is_null()) {
    estimate.value = answer.interval.value;
    estimate.lower = answer.interval.lower;
    estimate.upper = answer.interval.upper;
  }
  return estimate;
}

Table::Item item_of(const Datum& datum) {
  if (const auto* answer = std::get_if<Answer>(&datum)) return estimate_of(*answer);
  if (const auto* time = std::get_if<Time>(&datum))
    return std::chrono::system_clock::time_point(std::chrono::microseconds(*time));
  const auto* text = std::get_if<std::string>(&datum);
  if (text == nullptr) return Table::Overflow();
  if (text->empty()) return Table::Null();
  return *text;
}

}  // namespace

Table query(const std::string& path, std::string_view sql) {
  const Result result = ask(path, sql);
  Table table;
  table.notes = result.notes;
  for (const Column& column : result.columns) table.columns.push_back(column.name);
  for (const Row& row : result.rows) {
    std::vector<Table::Item>& items = table.rows.emplace_back();
    for (const Datum& datum : row) items.push_back(item_of(datum));
  }
  return table;
}

std::string query_text(const std::string& path, std::string_view sql, std::string_view form) {
  return find_output(form).render(ask(path, sql));
}

}  // namespace sketchdb
