#include "query/query.h"

#include <fmt/ranges.h>

#include <cmath>

#include "model/text.h"
#include "query/groups.h"
#include "query/names.h"

namespace sketchdb {
namespace {

// Reads cells in order of time, and adds each to the pools that it is in or may be in.
class Execution {
 public:
  Execution(Snapshot& file, const Plan& plan, const QueryLimits& limits, Result& result)
      : file_(file),
        schema_(file.schema()),
        plan_(plan),
        result_(result),
        segments_(plan),
        answerer_(file, plan, segments_, result),
        maker_(schema_, 0, 0),
        budget_(limits),
        groups_(plan, answerer_, maker_, budget_) {
    for (const Tier& tier : schema_.tiers) result.tiers_read.push_back({tier.width, 0});
  }

  // Returns whether the spare sketches might answer more.
  bool run() {
    if (plan_.group_period && !nests_in(schema_.tiers[0], *plan_.group_period)) {
      throw SqlError(plan_.group_period_source,
                     fmt::format("the finest cells are {} wide; group by a multiple of that",
                                 format_duration(schema_.tiers[0].width)));
    }
    read();
    result_.rows = groups_.finish();
    note_short_rankings();
    note_dates_taken_for_days();
    return answerer_.wants_spares();
  }

  // For a plan of one sketch in one pool, and no groups.
  std::unique_ptr<Sketch> merge_all() {
    read();
    note_dates_taken_for_days();
    Pool& pool = groups_.of({}, {})[0];
    const size_t index = plan_.pools[0].sketches[0];
    for (const std::string& reason : {answerer_.expired({}, kAllTime),
                                      answerer_.incomplete(pool, 0, schema_.sketches[index])}) {
      if (!reason.empty()) throw Error(printable(reason));
    }
    if (!pool.maybe.slots.empty() && !pool.maybe.slots[0].sketch->empty()) {
      throw Error(
          printable(fmt::format("some cells may be only partly in, which a sketch cannot say: {}",
                                fmt::join(result_.notes, "; "))));
    }
    if (!pool.in.slots.empty() && !pool.in.slots[0].sketch->empty())
      return std::move(pool.in.slots[0].sketch);
    result_.note("the file holds no value that matches, so the sketch is empty");
    return maker_.pool(index);
  }

 private:
  void read() {
    for (const Stretch& stretch :
         cover(plan_, segments_, schema_, file_.calendar(), file_.state())) {
      file_.tables().scan(stretch.tier, stretch.starts,
                          [&](const StoredCell& cell) { take(cell); });
    }
  }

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
    if (groups_.bucket() != kAllTime && groups_.bucket().contains(cell.bucket.from)) return;
    groups_.enter(file_.calendar().bucket(cell.bucket.from, *plan_.group_period));
  }

  void take(const StoredCell& cell) {
    const std::vector<std::string_view> tuple = cell.is_overflow()
                                                    ? std::vector<std::string_view>()
                                                    : tuple_values(cell.tuple, schema_.dims.size());
    const Membership overall = membership(cell, tuple, {});
    if (overall.kind == Membership::kOut) return budget_.spend(0, 0);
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

    Groups::Group& group = groups_.of(cell, tuple);
    const size_t memory_before = Groups::memory(group);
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
    budget_.spend(memory_before, Groups::memory(group));
    if (unsure) explain_doubt(cell);
    if (cell.imports > 0 && !std::ranges::all_of(plan_.aggregates, [](const Aggregate& one) {
          return one.sketch.has_value();
        })) {
      result_.note(
          "an imported sketch does not say how many events it stands for, so counts that meet one "
          "have no upper end");
    }
  }

  // Whether the events of this overflow cell would be in doubt even if no range cut it.
  bool asks_by_dimension(const StoredCell& cell) const {
    bool asks = !plan_.group_dims.empty();
    segments_.split(cell.times, [&](Span part) {
      const auto open = [&](const Predicate& predicate) {
        const Outcomes outcomes = predicate.test_time(part.from);
        return outcomes.can_be_true && !outcomes.is_true();
      };
      asks = asks || open(plan_.where) || std::ranges::any_of(plan_.pools, open, &PoolPlan::filter);
    });
    return asks;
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
    }
    if (!cell.is_overflow() || !asks_by_dimension(cell)) return;
    if (cell.imports > 0) {
      result_.note(
          "a sketch was imported into an overflow cell and may belong to any group; intervals are "
          "wider for it");
    }
    if (cell.events > 0) {
      result_.note(fmt::format(
          "{} took too many values, so some events are in overflow cells and may belong to any "
          "group; intervals are wider for it",
          file_.state().crowded_dimension));
    }
  }

  void note_short_rankings() {
    for (size_t i = 0; i < plan_.columns.size(); ++i) {
      if (plan_.columns[i].shape != Column::kRanking) continue;
      const size_t wanted = plan_.aggregates[plan_.formulas[i].index].question.keys;
      for (const Row& row : result_.rows) {
        const std::optional<Ranking>& ranking = std::get<Answer>(row[i]).ranking;
        if (!ranking || ranking->keys.size() >= wanted || ranking->unlisted_upper == 0 ||
            std::isinf(ranking->unlisted_upper))
          continue;
        result_.note(fmt::format(
            "{} lists fewer keys than were asked for, as no more stand out; a larger k keeps more",
            plan_.columns[i].name));
      }
    }
  }

  // =, <=, > and BETWEEN cut just after the instant that they name.
  void note_dates_taken_for_days() {
    const Calendar& calendar = file_.calendar();
    for (const Time cut : segments_.cuts()) {
      const Span day = calendar.bucket(cut, {kDay, 0});
      if (cut != day.from + 1) continue;
      return result_.note(
          fmt::format("'{0}' is the instant at which that day starts; the whole day is ts >= '{0}' "
                      "AND ts < '{1}'",
                      calendar.literal(day.from), calendar.literal(day.to)));
    }
  }

  Snapshot& file_;
  const Schema& schema_;
  const Plan& plan_;
  Result& result_;
  Segments segments_;
  Answerer answerer_;
  CellMaker maker_;
  QueryBudget budget_;
  Groups groups_;
};

}  // namespace

Result run_query(Snapshot& file, std::string_view sql, Time now) {
  return run_query_within(file, sql, now, kAllTime);
}

Result run_query_within(Snapshot& file, std::string_view sql, Time now, Span window,
                        const QueryLimits& limits) try {
  Plan plan = make_plan(sql, file.schema(), file.calendar(), now);
  if (window != kAllTime) plan.where = plan.where.within(window);
  Result blank(file.calendar());
  blank.columns = plan.columns;
  blank.grouped = plan.group_period || !plan.group_dims.empty();
  blank.period = plan.group_period.value_or(Period());
  Result result = blank;
  if (Execution(file, plan, limits, result).run()) {
    tap_spares(plan);
    result = blank;
    Execution(file, plan, limits, result).run();
  }
  return result;
} catch (const SqlError& error) {
  throw error.shown_in(sql);
}

PooledSketch pool_sketch(Snapshot& file, size_t index, std::string_view condition, Time now) try {
  Plan plan;
  plan.where = Names(file.schema(), file.calendar(), now).predicate(parse_condition(condition));
  plan.pools.push_back({{}, {index}});
  Result result(file.calendar());
  std::unique_ptr<Sketch> sketch = Execution(file, plan, {}, result).merge_all();
  return {std::move(sketch), std::move(result.notes)};
} catch (const SqlError& error) {
  throw error.shown_in(condition);
}

}  // namespace sketchdb
