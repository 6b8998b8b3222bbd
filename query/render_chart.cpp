#include "query/render_chart.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/insist.h"
#include "model/text.h"
#include "query/render.h"

namespace sketchdb {
namespace {

constexpr int kBarWidth = 32;
constexpr std::string_view kLegend =
    "█ up to the interval   ▒ on to the estimate   ░ the rest of the interval\n";

using Rows = std::vector<const Row*>;

// Holds zero and every known end, so that the lengths of bars can be compared.
struct Scale {
  double least = 0;
  double most = 0;

  void cover(const Interval& interval) {
    for (const double value : {interval.value, interval.lower, interval.upper}) {
      if (!std::isfinite(value)) continue;
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }

  // In characters from the left. Halving keeps the widest doubles from overflowing.
  double place(double value) const {
    if (least == most) return std::isfinite(value) ? 0 : value;
    return (value / 2 - least / 2) / (most / 2 - least / 2) * kBarWidth;
  }
};

std::string bar(const Interval& interval, const Scale& scale) {
  const double zero = std::round(scale.place(0));
  const double tip = scale.place(interval.value);
  const double lower = scale.place(interval.lower);
  const double upper = scale.place(interval.upper);
  const bool bounded = std::isfinite(lower) || std::isfinite(upper);
  const int first = std::clamp(static_cast<int>(zero) - (interval.value < 0), 0, kBarWidth - 1);
  std::string text;
  for (int i = 0; i < kBarWidth; ++i) {
    const double at = i + 0.5;
    const bool in_bar = std::min(zero, tip) < at && at < std::max(zero, tip);
    const bool in_interval = lower < at && at < upper;
    if (in_bar) {
      text += in_interval ? "▒" : "█";
    } else if (in_interval && bounded) {
      text += "░";
    } else if (i == first && interval.value != 0) {  // Little is not nothing.
      text += interval.value > 0 ? "▏" : "▕";
    } else {
      text += ' ';
    }
  }
  return bounded && std::isinf(upper) ? text + ">" : text;
}

bool is_key(const Column& column) {
  return column.shape != Column::kInterval && column.shape != Column::kRanking;
}

std::optional<Time> time_of(const Row& row) {
  for (const Datum& datum : row) {
    if (const auto* time = std::get_if<Time>(&datum)) return *time;
  }
  return std::nullopt;
}

// The rows that share their dimensions, each set in the query's order.
std::vector<Rows> series_of(const Result& result) {
  std::vector<Rows> series;
  std::map<std::vector<std::string>, size_t> places;
  for (const Row& row : result.rows) {
    std::vector<std::string> tuple;  // Stays empty for the overflow row.
    for (const Datum& datum : row) {
      if (const auto* text = std::get_if<std::string>(&datum)) tuple.push_back(*text);
    }
    const auto [place, added] = places.try_emplace(std::move(tuple), series.size());
    if (added) series.emplace_back();
    series[place->second].push_back(&row);
  }
  return series;
}

bool runs_through_time(const Rows& rows) {
  const auto time = [](const Row* row) { return time_of(*row); };
  return std::ranges::is_sorted(rows, {}, time) ||
         std::ranges::is_sorted(rows, std::greater(), time);
}

bool skips_a_bucket(const Result& result, const Row& one, const Row& next) {
  const std::optional<Time> a = time_of(one);
  const std::optional<Time> b = time_of(next);
  return a && b && result.calendar.bucket(std::min(*a, *b), result.period).to < std::max(*a, *b);
}

// The keys, the bars as a column of text, and the aggregate. Empty text would show as NULL.
Result with_bars(const Result& result, const std::vector<Rows>& series, size_t aggregate) {
  Result chart(result.calendar);
  chart.grouped = true;
  chart.period = result.period;
  std::ranges::copy_if(result.columns, std::back_inserter(chart.columns), is_key);
  const size_t keys = chart.columns.size();
  chart.columns.emplace_back();
  chart.columns.push_back(result.columns[aggregate]);

  Scale scale;
  for (const Row& row : result.rows) scale.cover(std::get<Answer>(row[aggregate]).interval);
  const Row blank(chart.columns.size(), std::string(" "));
  for (const Rows& rows : series) {
    if (!chart.rows.empty() && time_of(*rows[0])) chart.rows.push_back(blank);
    const bool marks_breaks = runs_through_time(rows);
    const Row* previous = nullptr;
    for (const Row* row : rows) {
      if (marks_breaks && previous != nullptr && skips_a_bucket(result, *previous, *row))
        chart.rows.emplace_back(blank)[keys] = std::string("(no rows)");
      previous = row;
      Row& drawn = chart.rows.emplace_back();
      for (size_t i = 0; i < row->size(); ++i) {
        if (is_key(result.columns[i])) drawn.push_back((*row)[i]);
      }
      const auto& answer = std::get<Answer>((*row)[aggregate]);
      drawn.emplace_back(answer.is_null() ? " " : bar(answer.interval, scale));
      drawn.emplace_back(answer);
    }
  }
  return chart;
}

std::string without_trailing_blanks(std::string_view table) {
  std::string text;
  for (const char c : table) {
    if (c == '\n') text.erase(text.find_last_not_of(' ') + 1);
    text += c;
  }
  return text;
}

}  // namespace

std::string render_chart(const Result& result) {
  std::vector<size_t> aggregates;
  for (size_t i = 0; i < result.columns.size(); ++i) {
    const Column& column = result.columns[i];
    insist(column.shape != Column::kRanking,
           "a chart cannot draw {}, which is a list; leave it out, or use --output table",
           quote(column.name));
    if (!is_key(column)) aggregates.push_back(i);
  }
  insist(!aggregates.empty() && aggregates.size() < result.columns.size(),
         "a chart needs a group and a number, as in SELECT hour, count(*) GROUP BY hour");

  const std::vector<Rows> series = series_of(result);
  std::string text;
  for (const size_t aggregate : aggregates) {
    Result chart = with_bars(result, series, aggregate);
    const bool last = aggregate == aggregates.back();
    if (last) {
      chart.notes = result.notes;
      chart.tiers_read = result.tiers_read;
      chart.bytes_read = result.bytes_read;
    }
    const std::string table = without_trailing_blanks(render_table(chart));
    const size_t footer = table.rfind('\n', table.size() - 2) + 1;
    text += table.substr(0, footer);
    if (last && (text.find("▒") != text.npos || text.find("░") != text.npos)) text += kLegend;
    text += last ? table.substr(footer) : "\n";
  }
  return text;
}

}  // namespace sketchdb
