#include "query/query.h"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "model/text.h"
#include "model/value.h"
#include "query/answerer.h"
#include "query/arithmetic.h"
#include "query/arrange.h"

namespace sketchdb {
namespace {

constexpr size_t kMostValues = 5'000'000;

// Reads cells in order of time, and so holds the pools of only one time bucket at once.
class Execution {
 public:
  Execution(Snapshot& file, const Plan& plan, Result& result)
      : file_(file),
        schema_(file.schema()),
        plan_(plan),
        result_(result),
        segments_(plan),
        answerer_(file, plan, segments_, result),
        maker_(schema_, 0, 0) {}

  void run() {
    if (plan_.group_period && !nests_in(schema_.tiers[0], *plan_.group_period)) {
      throw SqlError(plan_.group_period_source,
                     fmt::format("the finest cells are {} wide; group by a multiple of that",
                                 format_duration(schema_.tiers[0].width)));
    }
    if (!result_.grouped) groups_[""].resize(plan_.pools.size());
    for (const Stretch& stretch :
         cover(plan_, segments_, schema_, file_.calendar(), file_.state())) {
      file_.tables().scan(stretch.tier, stretch.starts,
                          [&](const StoredCell& cell) { take(cell); });
    }
    finish_bucket();
    result_.rows = arrange(plan_, std::move(rows_));
  }

 private:
  using Group = std::vector<Pool>;

  Membership membership(const StoredCell& cell, std::span<const std::string_view> tuple,
                        const Predicate& filter) const {
    bool all = true;
    bool any = false;
    Duration inside = 0;
    segments_.split(cell.times, [&](Span part) {
      const auto test = [&](const Predicate& predicate) {
        return cell.is_overflow() ? predicate.test_time(part.from)
                                  : predicate.test(tuple, part.from);
      };
      const Outcomes where = test(plan_.where);
      const Outcomes filtered = where.can_be_true ? test(filter) : where;
      const bool sure = where.is_true() && filtered.is_true();
      all = all && sure;
      any = any || filtered.can_be_true;
      if (sure) inside += part.to - part.from;
    });
    return {all   ? Membership::kIn
            : any ? Membership::kMaybe
                  : Membership::kOut,
            static_cast<double>(inside) / static_cast<double>(cell.times.to - cell.times.from)};
  }

  void enter_bucket(const StoredCell& cell) {
    if (!plan_.group_period) return;
    if (!nests_in(schema_.tiers[cell.tier], *plan_.group_period)) {
      size_t finer = cell.tier;
      while (!nests_in(schema_.tiers[finer], *plan_.group_period)) --finer;
      const std::string from = file_.calendar().literal(file_.state().marks[finer].complete_from);
      throw SqlError(
          plan_.group_period_source,
          fmt::format("{0} cells are kept only from {1}; add WHERE ts >= '{1}', or group by "
                      "a unit as wide as the {2} cells",
                      width_name(schema_.tiers[finer].width), from,
                      width_name(schema_.tiers[cell.tier].width)));
    }
    if (bucket_ != kAllTime && bucket_.contains(cell.bucket.from)) return;
    finish_bucket();
    bucket_ = file_.calendar().bucket(cell.bucket.from, *plan_.group_period);
  }

  Group& group_of(const StoredCell& cell, std::span<const std::string_view> tuple) {
    std::string key;
    ByteWriter out(key);
    for (const size_t dim : plan_.group_dims) {
      if (!cell.is_overflow()) out.sized(tuple[dim]);
    }
    if (cell.is_overflow() && !plan_.group_dims.empty()) key = kOverflowTuple;
    Group& group = groups_[key];
    group.resize(plan_.pools.size());
    return group;
  }

  void take(const StoredCell& cell) {
    const std::vector<std::string_view> tuple = cell.is_overflow()
                                                    ? std::vector<std::string_view>()
                                                    : tuple_values(cell.tuple, schema_.dims.size());
    const Membership overall = membership(cell, tuple, {});
    if (overall.kind == Membership::kOut) return;
    enter_bucket(cell);

    std::vector<Membership> memberships;
    std::vector<size_t> needed;
    for (const PoolPlan& pool : plan_.pools) {
      memberships.push_back(pool.filter.is_trivial() ? overall
                                                     : membership(cell, tuple, pool.filter));
      if (memberships.back().kind == Membership::kOut) continue;
      for (const size_t sketch : pool.sketches) {
        if (std::ranges::count(needed, sketch) == 0) needed.push_back(sketch);
      }
    }
    const std::vector<Slot> loaded =
        needed.empty() ? std::vector<Slot>() : file_.tables().load_slots(cell, needed);
    ++result_.tiers_read[cell.tier].cells;
    result_.bytes_read += sizeof(CellHead) + (needed.empty() ? 0 : cell.body_size);

    Group& group = group_of(cell, tuple);
    bool unsure = cell.is_overflow() && !plan_.group_dims.empty();
    for (size_t i = 0; i < group.size(); ++i) {
      if (memberships[i].kind == Membership::kOut) continue;
      std::vector<const Slot*> slots;
      for (const size_t sketch : plan_.pools[i].sketches) {
        slots.push_back(&*(loaded.begin() + (std::ranges::find(needed, sketch) - needed.begin())));
      }
      group[i].add(cell, memberships[i], slots, plan_.pools[i], maker_);
      unsure = unsure || memberships[i].kind == Membership::kMaybe;
    }
    if (unsure) explain_doubt(cell);
  }

  void explain_doubt(const StoredCell& cell) {
    const std::string tier = width_name(schema_.tiers[cell.tier].width);
    size_t parts = 0;
    segments_.split(cell.times, [&](Span /*part*/) { ++parts; });
    if (parts > 1) {
      result_.note(fmt::format(
          "the range cuts through {0} cells, whose events may lie on either side, so intervals are "
          "wider; start and end it on {0} edges to avoid that",
          tier));
    } else {
      result_.note(fmt::format(
          "{} took too many values, so some events are in overflow cells and may belong to any "
          "group; intervals are wider for it",
          file_.state().crowded_dimension));
    }
  }

  Datum evaluate(const Formula& formula, std::string_view key,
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
        return combine(std::get<Answer>(evaluate(formula.operands[0], key, answers)),
                       formula.symbol,
                       std::get<Answer>(evaluate(formula.operands[1], key, answers)));
    }
  }

  void emit(const std::string& key, const Group& group) {
    std::vector<Answer> answers;
    for (const Aggregate& aggregate : plan_.aggregates) {
      const Answer& answer =
          answers.emplace_back(answerer_.answer(aggregate, group[aggregate.pool], bucket_));
      values_ += answer.ranking ? answer.ranking->keys.size() : 0;
    }
    GroupRow row{bucket_.from, key == kOverflowTuple, {}};
    for (const Formula& formula : plan_.formulas)
      row.values.push_back(evaluate(formula, key, answers));
    if (!passes_having(plan_, row)) return;
    if ((values_ += row.values.size()) > kMostValues) {
      throw UsageError(
          fmt::format("the result passes the limit of {}; narrow the range or the groups",
                      counted(kMostValues, "value")));
    }
    rows_.push_back(std::move(row));
  }

  void finish_bucket() {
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
      for (size_t i = 0; overflow && i < group.size(); ++i) {
        group[i].add_as_maybe(overflow.mapped()[i], plan_.pools[i], maker_);
      }
      emit(*key, group);
    }
    if (overflow) emit(overflow.key(), overflow.mapped());
    groups_.clear();
  }

  Snapshot& file_;
  const Schema& schema_;
  const Plan& plan_;
  Result& result_;
  Segments segments_;
  Answerer answerer_;
  CellMaker maker_;
  Span bucket_ = kAllTime;
  std::unordered_map<std::string, Group> groups_;  // By the tuple of the grouped dimensions.
  std::vector<GroupRow> rows_;
  size_t values_ = 0;
};

}  // namespace

Result run_query(Snapshot& file, std::string_view sql, Time now) try {
  const Plan plan = make_plan(sql, file.schema(), file.calendar(), now);
  Result result(file.calendar());
  result.columns = plan.columns;
  result.grouped = plan.group_period || !plan.group_dims.empty();
  for (const Tier& tier : file.schema().tiers) result.tiers_read.push_back({tier.width, 0});
  Execution(file, plan, result).run();
  return result;
} catch (const SqlError& error) {
  throw error.shown_in(sql);
}

}  // namespace sketchdb
