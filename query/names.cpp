#include "query/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "model/time_parser.h"

namespace sketchdb {
namespace {

// Far enough out for any real query, and near enough for calendar arithmetic.
constexpr Time kFarthest = 4'000'000 * kDay;

Period period_of(const Expression& text) {
  const bool literal = text.kind == Expression::kString || text.kind == Expression::kInterval;
  if (literal && lower_case(text.text) == "quarter") return {0, 3};
  const std::optional<Period> period = literal ? parse_period(text.text) : std::nullopt;
  if (!period) text.fail("expected a length of time, such as 'hour', '5m' or interval '7 days'");
  return *period;
}

bool is_truncation(const Expression& expression) {
  if (!expression.is(Expression::kCall, "date_trunc") &&
      !expression.is(Expression::kCall, "time_bucket")) {
    return false;
  }
  if (expression.arguments.size() != 2) {
    expression.fail(fmt::format("write it as {}('hour', ts)", expression.text));
  }
  return true;
}

}  // namespace

const Field* Names::find_field(const Expression& name) const {
  if (name.kind != Expression::kName) return nullptr;
  if (const Field* exact = schema_.find_field(name.text)) return exact;
  const auto alike = [&](const Field& field) {
    return lower_case(field.name) == lower_case(name.text);
  };
  if (std::ranges::count_if(schema_.fields, alike) != 1) return nullptr;
  return &*std::ranges::find_if(schema_.fields, alike);
}

const Field& Names::field(const Expression& name) const {
  if (name.kind != Expression::kName) name.fail("expected the name of a field");
  if (const Field* found = find_field(name)) return *found;
  std::vector<std::string> names;
  names.reserve(schema_.fields.size());
  for (const Field& known : schema_.fields) names.push_back(known.name);
  name.fail(
      fmt::format("this file keeps no field {}; {}", quote(name.text), suggest(name.text, names)));
}

std::optional<size_t> Names::find_dimension(const Expression& name) const {
  const Field* found = find_field(name);
  const auto dim = found ? std::ranges::find(schema_.dims, found->name) : schema_.dims.end();
  if (dim == schema_.dims.end()) return std::nullopt;
  return static_cast<size_t>(dim - schema_.dims.begin());
}

size_t Names::dimension(const Expression& name, std::string_view use) const {
  if (const std::optional<size_t> place = find_dimension(name)) return *place;
  const std::string choices =
      schema_.dims.empty() ? "this file has none" : suggest(name.text, schema_.dims);
  if (name.kind != Expression::kName) {
    name.fail(fmt::format("can only {} a dimension as it is, or the time; {}", use, choices));
  }
  name.fail(fmt::format("cannot {} {}: it is not a dimension{}; {}", use, quote(name.text),
                        find_field(name) ? ", and its values are kept only inside sketches" : "",
                        choices));
}

bool Names::is_time(const Expression& name) const {
  return name.kind == Expression::kName && !find_dimension(name) &&
         (lower_case(name.text) == "ts" || name.text == schema_.time_field);
}

std::optional<Period> Names::time_unit(const Expression& expression) const {
  if (is_truncation(expression)) {
    if (!is_time(expression.arguments[1])) expression.arguments[1].fail("expected ts here");
    return period_of(expression.arguments[0]);
  }
  const bool call = expression.kind == Expression::kCall;
  if (!call && (expression.kind != Expression::kName || find_dimension(expression)))
    return std::nullopt;
  for (const char* unit : {"second", "minute", "hour", "day", "week", "month", "year"}) {
    if (lower_case(expression.text) != unit) continue;
    if (call) expression.fail(fmt::format("write {0} alone, or date_trunc('{0}', ts)", unit));
    return parse_period(unit);
  }
  return std::nullopt;
}

Time Names::instant(const Expression& expression) const {
  const std::string name = lower_case(expression.text);
  const std::vector<Expression>& parts = expression.arguments;
  if (expression.kind == Expression::kString || expression.kind == Expression::kNumber) {
    const ParsedTime parsed = TimeParser(calendar_, {}).parse(expression.text);
    if (parsed.fault == TimeFault::kNone) return parsed.time;
  } else if (is_truncation(expression)) {
    return calendar_.bucket(instant(parts[1]), period_of(parts[0])).from;
  } else if (expression.kind == Expression::kOperator && (name == "+" || name == "-")) {
    if (name == "-" && parts[1].kind == Expression::kNumber &&
        parts[0].is(Expression::kOperator, "-") &&
        parts[0].arguments[0].kind == Expression::kNumber) {
      expression.fail("a date goes in single quotes: " + quote(expression.source));
    }
    const Time moved =
        calendar_.shift(instant(parts[0]), period_of(parts[1]), name == "+" ? 1 : -1);
    if (std::abs(moved) < kFarthest) return moved;
  } else if (parts.empty() && (name == "now" || name == "current_timestamp")) {
    return now_;
  } else if (parts.empty() && (name == "today" || name == "current_date")) {
    return calendar_.bucket(now_, {kDay, 0}).from;
  }
  expression.fail(
      "expected a time, such as '2026-06-01', '2026-06-01 12:00' or now() - interval '1 hour'");
}

Predicate Names::predicate(const Expression& condition) const {
  const auto place_of = [&](const Expression& name) -> std::optional<size_t> {
    if (is_time(name)) return std::nullopt;
    if (time_unit(name)) {
      name.fail("compare ts itself, as in ts >= '2026-06-01' AND ts < '2026-06-02'");
    }
    if (name.kind == Expression::kCall) {
      name.fail(
          "WHERE and FILTER test a dimension or ts itself; conditions on aggregates go in HAVING");
    }
    return dimension(name, "filter by");
  };
  return {condition, {place_of, [&](const Expression& constant) { return instant(constant); }}};
}

}  // namespace sketchdb
