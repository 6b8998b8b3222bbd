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

struct Function {
  std::vector<std::string> spellings;  // Ours first, then those of other systems.
  Measure measure;
  size_t least_arguments;
  size_t most_arguments;
  std::string_view example;
};

const std::vector<Function>& functions() {
  using enum Measure;
  static const std::vector<Function> table{
      {{"approx_count_distinct", "uniq", "approx_distinct", "uniqhll12", "uniqcombined"},
       kDistinct,
       1,
       1,
       "(ip)"},
      {{"percentile", "quantile", "approx_quantile", "approx_percentile", "percentile_disc",
        "quantile_disc"},
       kPercentile,
       2,
       2,
       "(latency_ms, 0.99)"},
      {{"median"}, kPercentile, 1, 1, "(latency_ms)"},
      {{"top", "approx_top_k", "topk"}, kTop, 1, 3, "(url, 10)"},
      {{"sum"}, kSum, 1, 1, "(bytes)"},
      {{"avg", "mean"}, kAvg, 1, 1, "(bytes)"},
      {{"min"}, kMin, 1, 1, "(bytes)"},
      {{"max"}, kMax, 1, 1, "(bytes)"},
  };
  return table;
}

const Function& find_function(const Expression& call) {
  if (call.text == "approx_count_intersect" || call.text == "approx_count_difference") {
    call.fail(
        "a HyperLogLog cannot give an overlap or a difference: the error of each side can dwarf "
        "it; ask for approx_count_distinct of each side and of both together");
  }
  if (call.text == "uniqexact" || call.text == "count_distinct") {
    call.fail(
        "an exact distinct count needs the events, which are gone; write approx_count_distinct");
  }
  std::vector<std::string> ours{"count", "count_if"};
  for (const Function& function : functions()) {
    if (std::ranges::count(function.spellings, call.text) > 0) return function;
    ours.push_back(function.spellings[0]);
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

size_t find_sketch(const Expression& call, Measure measure, const std::string& field,
                   const std::string& weight, const Schema& schema) {
  std::string wanted;
  for (const Kind& kind : kinds()) {
    if (!kind.answers(measure)) continue;
    const std::string name = SketchSpec{field, &kind, 0, weight}.name();
    if (const std::optional<size_t> place = schema.find_sketch(name)) return *place;
    if (wanted.empty()) wanted = name;
  }
  std::vector<std::string> kept;
  for (const SketchSpec& sketch : schema.sketches) {
    if (sketch.field == field || sketch.kind->answers(measure)) kept.push_back(sketch.name());
  }
  const std::string near = kept.empty() ? "" : fmt::format(" (it has {})", fmt::join(kept, ", "));
  call.fail(printable(fmt::format(
      "{} needs the sketch {}, which this file lacks{}; keep it for future events with `sketchdb "
      "alter FILE --add-sketch {}`",
      call.text, wanted, near, wanted)));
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
  if (!call.filter.empty()) result.filter = call.filter[0];
  if (call.text == "count" || call.text == "count_if" || call.text == "countif") {
    result.filter = count_condition(call, names, result.filter);
    return result;
  }

  const Function& function = find_function(call);
  const std::vector<Expression>& arguments = call.arguments;
  if (arguments.size() < function.least_arguments || arguments.size() > function.most_arguments) {
    call.fail(fmt::format("write it as {}{}", call.text, function.example));
  }
  result.question.measure = function.measure;
  if (function.measure == Measure::kPercentile) {
    result.question.quantile = arguments.size() > 1 ? read_quantile(arguments[1]) : Fraction{1, 2};
  }
  if (function.measure == Measure::kTop) {
    result.question.keys = arguments.size() > 1 ? read_key_count(arguments[1]) : kUsualTopKeys;
  }
  const std::string weight = arguments.size() > 2 ? field_name(arguments[2], names, schema) : "";
  result.sketch =
      find_sketch(call, function.measure, field_name(arguments[0], names, schema), weight, schema);
  return result;
}

}  // namespace sketchdb
