#include "audit/questions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/expression.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr size_t kTopKeys = 10;

std::string sql_name(const std::string& name) {
  const bool plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  const bool special =
      name == "true" || name == "false" || name == "null" || name == "case" || name == "distinct";
  return plain && !special && !is_reserved({Token::kWord, name, name}) ? name : enclosed(name, '"');
}

bool is_first_choice(const Schema& schema, const SketchSpec& sketch, const Measure& measure) {
  return std::ranges::none_of(schema.sketches, [&](const SketchSpec& other) {
    return other.field == sketch.field && other.kind < sketch.kind && other.kind->answers(measure);
  });
}

std::string call(const SketchSpec& sketch, const Measure& measure, std::string_view operands) {
  return fmt::format("{}({}{})", measure.name(), sql_name(sketch.field), operands);
}

void add_probes(const SketchSpec& sketch, const Measure& measure, std::vector<Probe>& probes) {
  const auto add = [&](std::string_view operands, Fraction quantile = {}) {
    probes.push_back({call(sketch, measure, operands), &sketch, {&measure, quantile, kTopKeys}});
  };
  switch (measure.operands) {
    case Operands::kNone:
      return add("");
    case Operands::kQuantile:
      for (const uint64_t percent : {50U, 90U, 99U})
        add(fmt::format(", .{}", percent), {percent, 100});
      return;
    case Operands::kKeyCount:
      return add(fmt::format(", {}{}", kTopKeys,
                             sketch.weight.empty() ? "" : ", " + sql_name(sketch.weight)));
    case Operands::kKey:
      return add(", KEY");
    case Operands::kTwoConditions:
      return add(", BEFORE, AFTER");
  }
}

std::string filled_in(const Probe& probe, const Inquiry& inquiry, const Calendar& calendar) {
  if (probe.sketch == nullptr) return probe.sql;
  const Measure& measure = *probe.question.measure;
  if (measure.operands == Operands::kKey) {
    return call(*probe.sketch, measure,
                ", " + enclosed(inquiry.keys.at(probe.sketch->field), '\''));
  }
  if (measure.operands != Operands::kTwoConditions) return probe.sql;
  return call(*probe.sketch, measure,
              fmt::format(", ts < '{0}', ts >= '{0}'", calendar.rfc3339(inquiry.divide)));
}

// Half of them are the event's own, and so mostly in the scope. 0 is a value of every type.
std::map<std::string, std::string> pick_keys(const Schema& schema, uint64_t event, ExactRows& rows,
                                             std::mt19937_64& random) {
  std::map<std::string, std::string> keys;
  for (const SketchSpec& sketch : schema.sketches) {
    if (sketch.kind->reads != Reads::kLookup) continue;
    const std::string key =
        rows.text(random() % 2 == 0 ? event : random() % rows.size(), sketch.field);
    const bool whole = key.size() < kLongestKey / 2;  // A shortened key would hash differently.
    keys[sketch.field] = !key.empty() && whole && is_utf8(key) ? key : "0";
  }
  return keys;
}

}  // namespace

std::vector<Probe> make_probes(const Schema& schema) {
  std::vector<Probe> probes{{"count(*)", nullptr, {}}};
  for (const SketchSpec& sketch : schema.sketches) {
    for (const Measure* measure : sketch.kind->measures) {
      if (is_first_choice(schema, sketch, *measure)) add_probes(sketch, *measure, probes);
    }
  }
  return probes;
}

Inquiry make_inquiry(size_t turn, Snapshot& file, ExactRows& rows, std::mt19937_64& random) {
  constexpr size_t kTurnsPerWhole = 21;
  const std::vector<Tier>& tiers = file.schema().tiers;
  const Span seen = file.state().seen;
  const uint64_t event = random() % rows.size();
  Scope scope = rows.event(event);
  Time divide = scope.times.from;
  const bool filtered = random() % 2 == 0;
  std::erase_if(scope.dims, [&](const auto& /*dim*/) { return !filtered || random() % 3 == 0; });

  // Lengths are spread evenly over the orders of magnitude from one fine cell to the whole span.
  const auto finest = static_cast<double>(tiers[0].width);
  const double widest = std::max(finest, static_cast<double>(seen.to - seen.from));
  std::uniform_real_distribution<double> unit;
  const double length = finest * std::pow(widest / finest, unit(random));
  const Time from = scope.times.from - static_cast<Time>(length * unit(random));
  scope.times = {from, from + static_cast<Time>(length) + 1};
  if (turn % kTurnsPerWhole == 0) {
    scope.times = seen;
  } else if (turn % 2 == 0) {
    const Period period = tiers[random() % tiers.size()].period();
    scope.times = {file.calendar().bucket(scope.times.from, period).from,
                   file.calendar().bucket(scope.times.to - 1, period).to};
    divide = file.calendar().bucket(divide, period).from;
  }
  scope.times.from = std::max(scope.times.from, file.state().marks.back().complete_from);
  if (scope.times.empty()) scope.times.to = seen.to;
  return {scope, divide, pick_keys(file.schema(), event, rows, random)};
}

std::string make_sql(const std::vector<Probe>& probes, const Inquiry& inquiry, bool grouped,
                     const Calendar& calendar) {
  const Scope& scope = inquiry.scope;
  std::vector<std::string> items;
  items.reserve(probes.size());
  for (const Probe& probe : probes) items.push_back(filled_in(probe, inquiry, calendar));
  std::string sql =
      fmt::format("SELECT {} WHERE ts >= '{}' AND ts < '{}'", fmt::join(items, ", "),
                  calendar.rfc3339(scope.times.from), calendar.rfc3339(scope.times.to));
  std::vector<std::string> dims;
  for (const auto& [dim, value] : scope.dims) {
    dims.push_back(sql_name(dim));
    sql += fmt::format(" AND {} {}", dims.back(),
                       value.empty() ? "IS NULL" : "= " + enclosed(value, '\''));
  }
  return grouped && !dims.empty() ? fmt::format("{} GROUP BY {}", sql, fmt::join(dims, ", ")) : sql;
}

}  // namespace sketchdb
