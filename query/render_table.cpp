#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/text.h"
#include "query/grid.h"
#include "query/render.h"
#include "query/rounding.h"

namespace sketchdb {
namespace {

// What one datum puts on one line. A ranking has a line for each key.
struct Entry {
  std::string key;
  std::string value;
  std::string bounds;
};

std::string span_of(const Rounded& rounded) {
  if (rounded.lower.empty()) return rounded.upper.empty() ? "no bound" : "at most " + rounded.upper;
  return rounded.upper.empty() ? "at least " + rounded.lower
                               : rounded.lower + " to " + rounded.upper;
}

std::vector<Entry> ranking_entries(const Ranking& ranking, const Column& column) {
  const auto up = [&](double value) {
    return readable(
        value < 100 && !column.whole ? std::ceil(value * 1000) / 1000 : std::ceil(value),
        column.unit);
  };
  std::vector<Entry> entries;
  bool doubtful = ranking.keys.empty();
  for (const auto& [key, weight] : ranking.keys) {
    Entry& entry = entries.emplace_back(Entry{key, readable(weight.value, column.unit), "exact"});
    if (weight.value == weight.upper && weight.lower < weight.upper) {
      entry.bounds = fmt::format("at most {} too high", up(weight.upper - weight.lower));
    } else if (weight.lower < weight.upper) {
      const Rounded rounded = round_to_error(weight, column.whole, column.unit);
      entry = {key, rounded.value, span_of(rounded)};
    }
    doubtful = doubtful || weight.lower < ranking.unlisted_upper;
  }
  if (ranking.keys.empty() && ranking.unlisted_upper == 0) return {{"(no keys)", "", ""}};
  if (doubtful && std::isfinite(ranking.unlisted_upper)) {
    entries.push_back({ranking.keys.empty() ? "(any key)" : "(any other key)", "",
                       "at most " + up(ranking.unlisted_upper)});
  }
  return entries;
}

Entry interval_entry(const Answer& answer, const Column& column, bool labelled) {
  const Rounded rounded = round_to_error(answer.interval, column.whole, column.unit);
  if (answer.bound <= Bound::kCertain && answer.interval.lower == answer.interval.upper) {
    return {{}, rounded.value, "exact"};
  }
  const bool closed = !rounded.lower.empty() && !rounded.upper.empty();
  const std::string label = !labelled ? ""
                            : miss_rate(answer.bound) > 0
                                ? fmt::format("{} interval ", bound_name(answer.bound))
                            : closed ? "certainly "
                                     : "";
  return {{}, rounded.value, fmt::format("{}{}", label, span_of(rounded))};
}

Entry yes_or_no_entry(const Answer& answer) {
  constexpr double kLeastShown = 1e-6;
  const std::optional<double> rate = answer.false_positive_rate;
  std::string bounds = answer.bound == Bound::kNone ? "no bound"
                       : answer.interval.value == 0 ? "certain"
                       : !rate                      ? "perhaps only outside the range or group"
                       : *rate < kLeastShown
                           ? "false positive rate under 0.0001%"
                           : fmt::format("false positive rate {:.3g}%", 100 * *rate);
  return {{}, yes_or_no(answer.interval.value), std::move(bounds)};
}

std::vector<Entry> entries_of(const Datum& datum, const Column& column, const Result& result,
                              bool with_offsets = false) {
  if (const auto* text = std::get_if<std::string>(&datum))
    return {{text->empty() ? "NULL" : *text, {}, {}}};
  if (const auto* time = std::get_if<Time>(&datum))
    return {{result.calendar.label(*time, result.period, with_offsets), {}, {}}};
  const auto* answer = std::get_if<Answer>(&datum);
  if (!answer) return {{"(overflow)", {}, {}}};
  if (answer->is_null()) return {{{}, "NULL", result.grouped ? "" : answer->reason}};
  if (answer->ranking) return ranking_entries(*answer->ranking, column);
  if (column.yes_or_no) return {yes_or_no_entry(*answer)};
  return {interval_entry(*answer, column, !result.grouped)};
}

// One line for each aggregate.
std::string render_list(const Result& result, const Row& row) {
  Grid grid;
  for (size_t i = 0; i < row.size(); ++i) {
    std::string name = result.columns[i].name;
    std::vector<Entry> entries = entries_of(row[i], result.columns[i], result);
    size_t width = 0;
    for (const Entry& entry : entries) width = std::max(width, entry.value.size());
    for (Entry& entry : entries) {
      if (entry.key.empty()) {
        grid.add({std::exchange(name, {}), entry.value, entry.bounds});
      } else {
        grid.add({std::exchange(name, {}), entry.key,
                  fmt::format("{:>{}}   {}", entry.value, width, entry.bounds)});
      }
    }
  }
  return grid.text();
}

// The heading over a column's bounds. Empty if all its values are exact, and so need none.
std::string bounds_heading(const Result& result, size_t column) {
  std::string heading;
  for (const Row& row : result.rows) {
    const auto* answer = std::get_if<Answer>(&row[column]);
    if (!answer || answer->is_null() || answer->bound == Bound::kExact) continue;
    if (miss_rate(answer->bound) > 0) return fmt::format("{} interval", bound_name(answer->bound));
    const bool ranged = !answer->ranking && answer->bound == Bound::kCertain;
    if (ranged || heading.empty()) heading = ranged ? "certain range" : "error";
  }
  return heading;
}

bool repeats_a_time(const Result& result) {
  for (const Row& row : result.rows) {
    for (const Datum& datum : row) {
      const auto* time = std::get_if<Time>(&datum);
      if (time && result.calendar.is_repeat(*time)) return true;
    }
  }
  return false;
}

// One line for each group, with a column of bounds after each aggregate that has them.
std::string render_groups(const Result& result) {
  Grid grid;
  std::vector<std::string> headings;
  std::vector<std::pair<size_t, std::string Entry::*>> parts;
  for (size_t i = 0; i < result.columns.size(); ++i) {
    const Column& column = result.columns[i];
    const auto add = [&](std::string heading, std::string Entry::* part) {
      if (part == &Entry::value) grid.align_right(parts.size());
      headings.push_back(std::move(heading));
      parts.emplace_back(i, part);
    };
    add(column.name, column.shape == Column::kInterval ? &Entry::value : &Entry::key);
    if (column.shape == Column::kRanking) add(column.whole ? "count" : "weight", &Entry::value);
    if (std::string heading = bounds_heading(result, i); !heading.empty())
      add(heading, &Entry::bounds);
  }
  grid.add(headings);

  const bool with_offsets = repeats_a_time(result);
  for (const Row& row : result.rows) {
    std::vector<std::vector<Entry>> entries;
    size_t height = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      height = std::max(
          height,
          entries.emplace_back(entries_of(row[i], result.columns[i], result, with_offsets)).size());
    }
    for (size_t line = 0; line < height; ++line) {
      std::vector<std::string> texts;
      texts.reserve(parts.size());
      for (const auto& [column, part] : parts) {
        texts.push_back(line < entries[column].size() ? entries[column][line].*part : "");
      }
      grid.add(std::move(texts));
    }
  }
  return grid.text();
}

std::string null_reasons(const Result& result) {
  constexpr size_t kMostReasons = 5;
  std::vector<std::string> reasons;
  for (const Row& row : result.rows) {
    for (const Datum& datum : row) {
      const auto* answer = std::get_if<Answer>(&datum);
      if (!answer || !answer->is_null() || reasons.size() == kMostReasons) continue;
      const std::string line = "NULL: " + printable(answer->reason) + "\n";
      if (std::ranges::count(reasons, line) == 0) reasons.push_back(line);
    }
  }
  return fmt::format("{}", fmt::join(reasons, ""));
}

std::string footer(const Result& result) {
  std::vector<std::string> read;
  for (auto tier = result.tiers_read.rbegin(); tier != result.tiers_read.rend(); ++tier) {
    if (tier->cells > 0) read.push_back(counted(tier->cells, width_name(tier->width) + " cell"));
  }
  if (read.empty()) read.emplace_back("0 cells");
  return fmt::format("read {}, {}, 0 events\n", fmt::join(read, ", "),
                     byte_size(result.bytes_read));
}

}  // namespace

std::string render_table(const Result& result) {
  std::string out = result.grouped        ? render_groups(result) + null_reasons(result)
                    : result.rows.empty() ? ""
                                          : render_list(result, result.rows[0]);
  if (result.rows.empty()) out += "(no rows)\n";
  for (const std::string& note : result.notes) out += "note: " + printable(note) + "\n";
  return out + footer(result);
}

}  // namespace sketchdb
