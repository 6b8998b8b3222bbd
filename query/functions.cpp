#include "query/functions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

constexpr size_t kUsualTopKeys = 10;

// The fewest and the most arguments, counting the field.
std::pair<size_t, size_t> arity(Operands operands) {
  if (operands == Operands::kNone) return {1, 1};
  if (operands == Operands::kKeyCount) return {1, 3};
  return operands == Operands::kTwoConditions ? std::pair(3U, 3U) : std::pair(2U, 2U);
}

const Measure& find_measure(const Expression& call) {
  if (call.text == "uniqexact" || call.text == "count_distinct") {
    call.fail(
        "an exact distinct count needs the events, which are gone; write approx_count_distinct");
  }
  std::vector<std::string> ours{"count", "count_if", "median"};
  for (const Kind& kind : kinds()) {
    for (const Measure* measure : kind.measures) {
      if (std::ranges::count(split(measure->spellings, ' '), call.text) > 0) return *measure;
      if (std::ranges::count(ours, measure->name()) == 0) ours.emplace_back(measure->name());
    }
  }
  call.fail(fmt::format("unknown function {}; {}", quote(call.text), suggest(call.text, ours)));
}

Fraction read_quantile(const Expression& literal) {
  const double value =
      literal.kind == Expression::kNumber ? parse_number(literal.text).value_or(-1) : -1;
  if (value < 0 || value > 1) {
    const bool percent = value > 1 && value <= 100;
    literal.fail(fmt::format("a percentile is a fraction from 0 to 1; write {}",
                             percent ? parse_number(literal.text, -2).value_or(0) : 0.99));
  }
  // Fifteen decimal places survive the trip through a double exactly.
  constexpr uint64_t kDenominator = 1'000'000'000'000'000;
  return {static_cast<uint64_t>(std::llround(parse_number(literal.text, 15).value_or(0))),
          kDenominator};
}

size_t read_key_count(const Expression& literal) {
  const std::optional<int64_t> count = parse_int(literal.text);
  if (literal.kind != Expression::kNumber || !count || *count < 1) {
    literal.fail("expected how many keys to list, such as 10");
  }
  return static_cast<size_t>(*count);
}

std::string read_key(const Expression& literal, const Field& field) {
  if (literal.kind != Expression::kString && literal.kind != Expression::kNumber &&
      literal.kind != Expression::kBoolean) {
    literal.fail("expected the value to look for, such as '/cart' or 404");
  }
  const FieldType type = field.type.value_or(FieldType::kText);
  if (auto value = canonical_value(type, literal.text)) return std::move(value->identity);
  if (is_missing(literal.text))
    literal.fail("this stands for a missing value, which no sketch holds");
  literal.fail(fmt::format("expected a value of type {}, as {} has", field_type_name(type),
                           quote(field.name)));
}

std::vector<size_t> find_sketches(const Expression& call, const Measure& measure,
                                  const std::string& field, const std::string& weight,
                                  const Schema& schema) {
  std::string wanted;
  std::vector<size_t> places;
  for (const Kind& kind : kinds()) {
    if (!kind.answers(measure)) continue;
    const std::string name = SketchSpec{field, &kind, 0, weight}.name();
    const std::optional<size_t> place = schema.find_sketch(name);
    if (place && schema.sketches[*place].kind == &kind) places.push_back(*place);
    if (wanted.empty()) wanted = name;
  }
  if (!places.empty()) return places;
  std::vector<std::string> kept;
  for (const SketchSpec& sketch : schema.sketches) {
    if (sketch.field == field || sketch.kind->answers(measure)) kept.push_back(sketch.name());
  }
  const std::string near = kept.empty() ? "" : fmt::format(" (it has {})", fmt::join(kept, ", "));
  call.fail(printable(fmt::format(
      "{} needs the sketch {}, which this file lacks{}; {}{}keep it for future events with "
      "`sketchdb "
      "alter FILE --add-sketch {}`",
      call.text, wanted, near, measure.why_not, measure.why_not.empty() ? "" : "; ", wanted)));
}

// A name that the file lacks is a slip if it is near one, and otherwise a sketch yet to be added.
std::string field_name(const Expression& name, const Names& names, const Schema& schema) {
  if (names.is_time(name) && !names.find_field(name)) {
    name.fail("the time has no sketch; `sketchdb info` shows the first and last event");
  }
  std::vector<std::string> known;
  known.reserve(schema.fields.size());
  for (const Field& field : schema.fields) known.push_back(field.name);
  const bool foreign = name.kind == Expression::kName && nearest_name(name.text, known).empty();
  return foreign ? name.text : names.field(name).name;
}

Expression both(Expression condition, const std::optional<Expression>& filter) {
  if (!filter) return condition;
  const std::string_view source = condition.source;
  return {Expression::kOperator, "and", source, {std::move(condition), *filter}, {}};
}

std::optional<Expression> count_condition(const Expression& call, const Names& names,
                                          const std::optional<Expression>& filter) {
  const std::vector<Expression>& arguments = call.arguments;
  if (call.text != "count") {
    if (arguments.size() != 1) call.fail("write it as count_if(status >= 500)");
    return both(arguments[0], filter);
  }
  if (arguments.empty()) return filter;
  const Expression& what = arguments[0];
  if (arguments.size() == 1 &&
      (what.kind == Expression::kStar || what.kind == Expression::kNumber)) {
    return filter;
  }
  if (arguments.size() > 1 || !names.find_dimension(what)) {
    call.fail("write count(*) for events, or approx_count_distinct(field) for different values");
  }
  const Expression is_null{Expression::kOperator, "isnull", what.source, {what}, {}};
  return both({Expression::kOperator, "not", what.source, {is_null}, {}}, filter);
}

}  // namespace

AggregateCall resolve_call(const Expression& call, const Names& names, const Schema& schema) {
  AggregateCall result;
  std::optional<Expression> filter;
  if (!call.filter.empty()) filter = call.filter[0];
  if (call.text == "count" || call.text == "count_if" || call.text == "countif") {
    result.filters = {count_condition(call, names, filter)};
    return result;
  }

  const bool median = call.text == "median";
  const Measure& measure = median ? kPercentile : find_measure(call);
  const Operands operands = median ? Operands::kNone : measure.operands;
  const std::vector<Expression>& arguments = call.arguments;
  if (const auto [least, most] = arity(operands);
      arguments.size() < least || arguments.size() > most) {
    call.fail(
        fmt::format("write it as {}{}", call.text, median ? "(latency_ms)" : measure.example));
  }
  result.question = {&measure, {1, 2}, kUsualTopKeys};
  result.filters = {filter};
  std::string weight;
  if (operands == Operands::kQuantile) result.question.quantile = read_quantile(arguments[1]);
  if (operands == Operands::kKeyCount) {
    if (arguments.size() > 1) result.question.keys = read_key_count(arguments[1]);
    if (arguments.size() > 2) weight = field_name(arguments[2], names, schema);
  }
  if (operands == Operands::kTwoConditions) {
    result.filters = {both(arguments[1], filter), both(arguments[2], filter)};
  }
  const std::string field = field_name(arguments[0], names, schema);
  result.sketches = find_sketches(call, measure, field, weight, schema);
  if (operands == Operands::kKey)
    result.question.key = read_key(arguments[1], *schema.find_field(field));
  return result;
}

}  // namespace sketchdb
