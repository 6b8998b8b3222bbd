#include "agent/page_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/expression.h"
#include "model/text.h"
#include "query/render.h"

namespace sketchdb {
namespace {

// Null stands for an open end.
std::string time_json(Time time, const Calendar& calendar) {
  const bool open = time < kStartOfTime / 2 || time > kEndOfTime / 2;
  return open ? "null" : json_string(calendar.rfc3339(time));
}

std::string span_json(Span span, const Calendar& calendar) {
  if (span.empty()) return "null";
  return fmt::format(R"({{"from": {}, "to": {}}})", time_json(span.from, calendar),
                     time_json(span.to, calendar));
}

bool needs_quotes(const std::string& name) try {
  Tokens tokens(name);
  return !parse_expression(tokens).is(Expression::kName, name);
} catch (const SqlError&) {
  return true;
}

std::string sql_name(const std::string& name) {
  return needs_quotes(name) ? enclosed(name, '"') : name;
}

// A dimension may have taken the name ts.
std::string time_name(const Schema& schema) {
  const auto is_ts = [](const std::string& dim) { return lower_case(dim) == "ts"; };
  return std::ranges::any_of(schema.dims, is_ts) ? sql_name(schema.time_field) : "ts";
}

std::string field_json(const Field& field) {
  return fmt::format(R"({{"name": {}, "sql": {}, "type": "{}", "unit": {}}})",
                     json_string(field.name), json_string(sql_name(field.name)),
                     field_type_name(field.type.value_or(FieldType::kText)),
                     json_string(field.stored_unit()));
}

std::string sketch_json(const SketchSpec& sketch) {
  return fmt::format(R"({{"field": {}, "kind": "{}", "weight": {}}})", json_string(sketch.field),
                     sketch.kind->name,
                     sketch.weight.empty() ? "null" : json_string(sketch.weight));
}

std::string tiers_json(const Snapshot& file) {
  auto marks = file.state().marks.begin();
  return json_list(file.schema().tiers, ", ", [&](const Tier& tier) {
    const TierMarks& its = *marks++;
    return fmt::format(
        R"({{"width": "{}", "keep": {}, "complete_from": {}, "rolled_to": {}}})",
        format_duration(tier.width), tier.keep ? json_string(format_duration(*tier.keep)) : "null",
        time_json(its.complete_from, file.calendar()), time_json(its.rolled_to, file.calendar()));
  });
}

std::string_view shape_name(Column::Shape shape) {
  if (shape == Column::kTime) return "time";
  if (shape == Column::kRanking) return "ranking";
  return shape == Column::kInterval ? "interval" : "key";
}

}  // namespace

std::string file_json(Snapshot& file, Time now) {
  const Schema& schema = file.schema();
  const State& state = file.state();
  const Calendar& calendar = file.calendar();
  const auto gap_json = [&](const Gap& gap) {
    return fmt::format(R"({{"from": {}, "to": {}, "cause": {}}})",
                       time_json(gap.times.from, calendar), time_json(gap.times.to, calendar),
                       json_string(gap.cause));
  };
  return fmt::format(
      "{{\"name\": {}, \"timezone\": {}, \"now\": {}, \"events\": {},\n \"seen\": {},\n \"time\": "
      "{}, \"dims\": {},\n \"fields\": {},\n \"sketches\": {},\n \"tiers\": {},\n \"gaps\": {}}}\n",
      json_string(std::filesystem::path(file.tables().path()).filename().string()),
      json_string(schema.timezone), time_json(now, calendar), state.events,
      span_json(state.extent(), calendar), json_string(time_name(schema)),
      json_list(schema.dims, ", ", json_string), json_list(schema.fields, ", ", field_json),
      json_list(schema.sketches, ", ", sketch_json), tiers_json(file),
      json_list(file.tables().gaps(), ", ", gap_json));
}

std::string timeline_json(const Timeline& timeline, const Calendar& calendar) {
  return fmt::format("{{\"range\": {}, \"step\": {}, \"steps\": {}, \"notes\": {}}}\n",
                     span_json(timeline.range, calendar), json_string(timeline.step),
                     json_list(timeline.steps, ", ", json_string),
                     json_list(timeline.notes, ", ", json_string));
}

std::string described_json(const Result& result) {
  const auto column_json = [](const Column& column) {
    return fmt::format(R"({{"shape": "{}", "unit": {}, "whole": {}}})", shape_name(column.shape),
                       json_string(column.unit), column.whole);
  };
  const auto time = std::ranges::find(result.columns, Column::kTime, &Column::shape);
  const auto end_json = [&](const Row& row) {
    const Time start = std::get<Time>(row[static_cast<size_t>(time - result.columns.begin())]);
    return time_json(result.calendar.bucket(start, result.period).to, result.calendar);
  };
  return fmt::format("{{\"columns\": {},\n \"ends\": {},\n \"result\": {}}}\n",
                     json_list(result.columns, ", ", column_json),
                     time == result.columns.end() ? "[]" : json_list(result.rows, ", ", end_json),
                     render_json(result));
}

std::string placed_error_json(const PlacedError& error) {
  return fmt::format(
      "{{\"error\": {},\n \"reason\": {}, \"place\": {{\"from\": {}, \"to\": {}}}}}\n",
      json_string(error.what()), json_string(error.reason()), error.from(), error.to());
}

}  // namespace sketchdb
