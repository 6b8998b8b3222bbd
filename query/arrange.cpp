#include "query/arrange.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/value.h"

namespace sketchdb {
namespace {

bool is_null(const Datum& datum) {
  if (const auto* text = std::get_if<std::string>(&datum)) return text->empty();
  if (const auto* answer = std::get_if<Answer>(&datum)) return answer->is_null();
  return std::holds_alternative<OverflowKey>(datum);
}

int compare(const Datum& a, const Datum& b) {
  if (const auto* text = std::get_if<std::string>(&a)) {
    return compare_values(*text, std::get<std::string>(b));
  }
  if (const auto* time = std::get_if<Time>(&a)) return three_way(*time, std::get<Time>(b));
  return three_way(std::get<Answer>(a).interval.value, std::get<Answer>(b).interval.value);
}

bool comes_before(const Plan& plan, const GroupRow& a, const GroupRow& b) {
  for (const Ordering& key : plan.order) {
    const Datum& left = a.values[key.formula];
    const Datum& right = b.values[key.formula];
    if (is_null(left) != is_null(right)) return is_null(left) == key.nulls_first;
    const int order = is_null(left) ? 0 : compare(left, right);
    if (order != 0) return (order > 0) == key.descending;
  }
  return false;
}

}  // namespace

bool passes_having(const Plan& plan, const GroupRow& row) {
  if (row.overflow || plan.having.is_trivial()) return true;
  std::vector<std::string> texts;
  texts.reserve(row.values.size());
  for (const Datum& datum : row.values) {
    const auto* answer = std::get_if<Answer>(&datum);
    const auto* text = std::get_if<std::string>(&datum);
    texts.push_back(text                           ? *text
                    : answer && !answer->is_null() ? fmt::format("{}", answer->interval.value)
                                                   : "");
  }
  return plan.having.test(std::vector<std::string_view>(texts.begin(), texts.end()), row.start)
      .is_true();
}

std::vector<Row> arrange(const Plan& plan, std::vector<GroupRow> rows) {
  std::ranges::stable_sort(rows,
                           [&](const auto& a, const auto& b) { return comes_before(plan, a, b); });
  std::vector<GroupRow> kept;
  std::set<Time> times_shown;
  size_t passed = 0;
  for (GroupRow& row : rows) {
    if (!row.overflow) {
      ++passed;
      if (passed <= plan.offset || (plan.limit && passed - plan.offset > *plan.limit)) continue;
      times_shown.insert(row.start);
    }
    kept.push_back(std::move(row));
  }

  const bool cut = plan.group_period && (plan.offset > 0 || (plan.limit && passed > *plan.limit));
  std::vector<Row> result;
  for (GroupRow& row : kept) {
    if (cut && !times_shown.contains(row.start)) continue;
    row.values.resize(plan.columns.size());
    result.push_back(std::move(row.values));
  }
  return result;
}

}  // namespace sketchdb
