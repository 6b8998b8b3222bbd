#include "audit/questions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/expression.h"

namespace sketchdb {
namespace {

constexpr size_t kTopKeys = 10;

std::string enclosed(std::string_view text, char mark) {
  std::string out(1, mark);
  for (const char c : text) out.append(c == mark ? 2 : 1, c);
  return out + mark;
}

std::string sql_name(const std::string& name) {
  const bool plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  const bool special =
      name == "true" || name == "false" || name == "null" || name == "case" || name == "distinct";
  return plain && !special && !is_reserved({Token::kWord, name, name}) ? name : enclosed(name, '"');
}

bool is_first_choice(const Schema& schema, const SketchSpec& sketch, Measure measure) {
  return std::ranges::none_of(schema.sketches, [&](const SketchSpec& other) {
    return other.field == sketch.field && other.kind < sketch.kind && other.kind->answers(measure);
  });
}

void add_probes(const SketchSpec& sketch, Measure measure, std::vector<Probe>& probes) {
  const auto add = [&](std::string_view function, const std::string& rest = "",
                       Fraction quantile = {}) {
    probes.push_back({fmt::format("{}({}{})", function, sql_name(sketch.field), rest),
                      &sketch,
                      {measure, quantile, kTopKeys}});
  };
  switch (measure) {
    case Measure::kDistinct:
      return add("approx_count_distinct");
    case Measure::kPercentile:
      for (const uint64_t percent : {50U, 90U, 99U})
        add("percentile", fmt::format(", .{}", percent), {percent, 100});
      return;
    case Measure::kTop:
      return add("top", fmt::format(", {}{}", kTopKeys,
                                    sketch.weight.empty() ? "" : ", " + sql_name(sketch.weight)));
    case Measure::kSum:
      return add("sum");
    case Measure::kAvg:
      return add("avg");
    case Measure::kMin:
      return add("min");
    case Measure::kMax:
      return add("max");
  }
}

}  // namespace

std::vector<Probe> make_probes(const Schema& schema) {
  std::vector<Probe> probes{{"count(*)", nullptr, {}}};
  for (const SketchSpec& sketch : schema.sketches) {
    for (const Measure measure : sketch.kind->measures) {
      if (is_first_choice(schema, sketch, measure)) add_probes(sketch, measure, probes);
    }
  }
  return probes;
}

Scope make_scope(size_t turn, Snapshot& file, ExactRows& rows, std::mt19937_64& random) {
  constexpr size_t kTurnsPerWhole = 21;
  const std::vector<Tier>& tiers = file.schema().tiers;
  const Span seen = file.state().seen;
  Scope scope = rows.event(random() % rows.size());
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
  }
  scope.times.from = std::max(scope.times.from, file.state().marks.back().complete_from);
  if (scope.times.empty()) scope.times.to = seen.to;
  return scope;
}

std::string make_sql(const std::vector<Probe>& probes, const Scope& scope, bool grouped,
                     const Calendar& calendar) {
  std::vector<std::string> items;
  items.reserve(probes.size());
  for (const Probe& probe : probes) items.push_back(probe.sql);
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
