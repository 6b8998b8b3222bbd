#include "agent/standing_query.h"

#include <prometheus/check_names.h>
#include <prometheus/metric_family.h>

#include <algorithm>

#include "model/insist.h"
#include "model/text.h"
#include "query/query.h"

namespace sketchdb {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;

bool is_aggregate(const Column& column) {
  return column.shape == Column::kInterval || column.shape == Column::kRanking;
}

// prometheus-cpp writes a help text as it is given, and one bad line spoils the whole scrape.
std::string as_help(std::string_view text) {
  std::string help;
  for (const char letter : escape_invalid_utf8(trimmed(text))) {
    if (letter == '\\') help += letter;
    help += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return help;
}

void check_columns(const Plan& plan) {
  insist(!plan.group_period,
         "a metric has one value at a time; leave the time out of GROUP BY, and set `window`");
  insist(std::ranges::count_if(plan.columns, is_aggregate) == 1,
         "a metric has exactly one aggregate");
  std::vector<std::string> labels;
  std::vector<size_t> shown;
  for (size_t i = 0; i < plan.columns.size(); ++i) {
    const Column& column = plan.columns[i];
    if (column.shape == Column::kInterval) continue;
    const std::string label = column.shape == Column::kRanking ? "key" : column.name;
    insist(prometheus::CheckLabelName(label) && std::ranges::count(labels, label) == 0,
           "{} cannot name a label; give the column another name with AS", quote(label));
    labels.push_back(label);
    if (!is_aggregate(column)) shown.push_back(plan.formulas[i].index);
  }
  insist(std::ranges::all_of(plan.group_dims,
                             [&](size_t dim) { return std::ranges::count(shown, dim) > 0; }),
         "select each dimension that is grouped by, since they become the labels");
}

}  // namespace

void StandingQuery::check(const Schema& schema) const {
  insist(
      prometheus::CheckMetricName(name) && !name.starts_with("sketchdb_"),
      "{} cannot name a metric; use letters, digits and _, and leave sketchdb_ to the agent's own",
      quote(name));
  const Tier& finest = schema.tiers[0];
  insist(window % finest.width == 0 && window <= finest.keep.value_or(window),
         "the window must be whole buckets of the tier {}, and within what it keeps",
         finest.text());
  try {
    check_columns(make_plan(sql, schema, Calendar(schema.timezone), system_time()));
  } catch (const SqlError& error) {
    throw error.shown_in(sql);
  }
}

void StandingQuery::collect(Snapshot& file, Time stored_to,
                            std::vector<prometheus::MetricFamily>& families) const {
  const Time end = file.calendar().bucket(stored_to, file.schema().tiers[0].period()).from;
  const Result result = run_query_within(file, sql, end, {end - window, end});

  const std::string about =
      as_help(help.empty() ? fmt::format("Over {}: {}", format_duration(window), sql) : help);
  const size_t first = families.size();
  families.push_back({name, about, prometheus::MetricType::Gauge, {}});
  families.push_back(
      {name + "_lower", "The lower bound of " + name, prometheus::MetricType::Gauge, {}});
  families.push_back(
      {name + "_upper", "The upper bound of " + name, prometheus::MetricType::Gauge, {}});
  const auto add = [&](const Labels& labels, const Interval& interval) {
    for (size_t i = first; const double value : {interval.value, interval.lower, interval.upper}) {
      prometheus::ClientMetric& metric = families[i++].metric.emplace_back();
      metric.label = labels;
      metric.gauge.value = value;
    }
  };

  for (const Row& row : result.rows) {
    Labels labels;
    const Answer* answer = nullptr;
    for (size_t i = 0; i < row.size(); ++i) {
      const auto* text = std::get_if<std::string>(&row[i]);
      if (is_aggregate(result.columns[i])) {
        answer = &std::get<Answer>(row[i]);
      } else {
        // No value is a lone dash, so the overflow row can never meet a real one.
        labels.push_back({result.columns[i].name, text ? *text : "-"});
      }
    }
    if (answer == nullptr || answer->is_null()) continue;
    if (!answer->ranking) {
      add(labels, answer->interval);
      continue;
    }
    labels.emplace_back();
    for (const RankedKey& ranked : answer->ranking->keys) {
      labels.back() = {"key", ranked.key};
      add(labels, ranked.weight);
    }
  }
}

}  // namespace sketchdb
