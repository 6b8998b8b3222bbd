#include "query/groups.h"

#include <fmt/format.h>

#include "model/text.h"
#include "model/value.h"
#include "query/arithmetic.h"

namespace sketchdb {
namespace {

constexpr size_t kMostValues = 5'000'000;

size_t memory_of(const GroupRow& row) {
  size_t bytes = sizeof row + row.values.size() * sizeof(Datum);
  for (const Datum& datum : row.values) {
    if (const auto* text = std::get_if<std::string>(&datum)) bytes += text->size();
    const auto* answer = std::get_if<Answer>(&datum);
    if (answer == nullptr) continue;
    bytes += answer->reason.size();
    if (!answer->ranking) continue;
    for (const RankedKey& ranked : answer->ranking->keys)
      bytes += sizeof ranked + ranked.key.size();
  }
  return bytes;
}

}  // namespace

Groups::Groups(const Plan& plan, const Answerer& answerer, const CellMaker& maker,
               QueryBudget& budget)
    : plan_(plan), answerer_(answerer), maker_(maker), budget_(budget) {
  if (!plan.group_period && plan.group_dims.empty()) of({}, {});
}

size_t Groups::memory(const Group& group) {
  size_t bytes = group.size() * sizeof(Pool);
  for (const Pool& pool : group) {
    for (const Heap* heap : {&pool.in, &pool.maybe}) {
      for (const Slot& slot : heap->slots) bytes += sizeof slot + slot.sketch->memory();
    }
  }
  return bytes;
}

void Groups::enter(Span bucket) {
  finish_bucket();
  bucket_ = bucket;
}

std::vector<Row> Groups::finish() {
  finish_bucket();
  return arrange(plan_, std::move(rows_));
}

Groups::Group& Groups::of(const CellHead& cell, std::span<const std::string_view> tuple) {
  std::string key;
  ByteWriter out(key);
  for (const size_t dim : plan_.group_dims) {
    if (!cell.is_overflow()) out.sized(tuple[dim]);
  }
  if (cell.is_overflow() && !plan_.group_dims.empty()) key = kOverflowTuple;
  Group& group = groups_[key];
  if (group.size() != plan_.pools.size()) {
    group.resize(plan_.pools.size());
    budget_.spend(0, memory(group));
  }
  return group;
}

Datum Groups::evaluate(const Formula& formula, std::string_view key,
                       const std::vector<Answer>& answers) const {
  switch (formula.kind) {
    case Formula::kTime:
      return bucket_.from;
    case Formula::kDimension: {
      if (key == kOverflowTuple) return OverflowKey();
      const auto place =
          std::ranges::find(plan_.group_dims, formula.index) - plan_.group_dims.begin();
      return std::string(tuple_values(key, plan_.group_dims.size())[static_cast<size_t>(place)]);
    }
    case Formula::kAggregate:
      return answers[formula.index];
    case Formula::kConstant:
      return Answer::of(Interval::exactly(formula.constant), Bound::kExact);
    default:
      return combine(std::get<Answer>(evaluate(formula.operands[0], key, answers)), formula.symbol,
                     std::get<Answer>(evaluate(formula.operands[1], key, answers)));
  }
}

void Groups::emit(const std::string& key, const Group& group) {
  std::vector<Answer> answers;
  for (const Aggregate& aggregate : plan_.aggregates) {
    const Answer& answer = answers.emplace_back(answerer_.answer(aggregate, group, bucket_));
    values_ += answer.ranking ? answer.ranking->keys.size() : 0;
  }
  GroupRow row{bucket_.from, key == kOverflowTuple, {}};
  for (const Formula& formula : plan_.formulas)
    row.values.push_back(evaluate(formula, key, answers));
  if (!passes_having(plan_, row)) return;
  values_ += row.values.size();
  if (values_ > kMostValues) {
    throw UsageError(
        fmt::format("the result passes the limit of {}; narrow the range or the groups",
                    counted(kMostValues, "value")));
  }
  budget_.spend(0, memory_of(row));
  rows_.push_back(std::move(row));
}

void Groups::finish_bucket() {
  auto overflow = groups_.extract(std::string(kOverflowTuple));
  std::vector<std::pair<std::vector<std::string_view>, const std::string*>> keys;
  keys.reserve(groups_.size());
  for (const auto& [key, group] : groups_)
    keys.emplace_back(tuple_values(key, plan_.group_dims.size()), &key);
  std::ranges::sort(keys, [](const auto& a, const auto& b) {
    return std::ranges::lexicographical_compare(a.first, b.first, [](auto x, auto y) {
      return x != y && !x.empty() && (y.empty() || compare_values(x, y) < 0);
    });
  });
  for (const auto& [values, key] : keys) {
    Group group = std::move(groups_[*key]);
    budget_.spend(memory(group), 0);
    for (size_t i = 0; overflow && i < group.size(); ++i) {
      group[i].add_as_maybe(overflow.mapped()[i], plan_.pools[i], maker_);
    }
    emit(*key, group);
  }
  if (overflow) {
    budget_.spend(memory(overflow.mapped()), 0);
    emit(overflow.key(), overflow.mapped());
  }
  groups_.clear();
}

}  // namespace sketchdb
