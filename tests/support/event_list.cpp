#include "tests/support/event_list.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "query/cover.h"

namespace sketchdb::sample {
namespace {

using Key = std::tuple<Time, std::string, std::string>;
using Listed = std::vector<const ListedEvent*>;

bool has_value(const Event& event, const std::string& field) {
  if (field == "user") return !event.user.empty();
  return (field == "size" ? event.size : event.wait_ms).has_value();
}

struct Judge {
  Snapshot& file;
  const EventList& list;
  const RandomQuery& query;
  Sightings& sightings;
  const Result& result;
  const Time horizon = file.state().marks.back().complete_from;

  bool is_stored(const ListedEvent* event) const { return !event->lost && event->time >= horizon; }

  bool noted(std::string_view text) const {
    return std::ranges::any_of(result.notes, [&](const auto& note) { return has(note, text); });
  }

  // Whether the finest cells kept at that time have an edge there.
  bool is_edge(Time cut) const {
    for (size_t tier = 0; tier < file.schema().tiers.size(); ++tier) {
      if (cut < file.state().marks[tier].complete_from) continue;
      return file.calendar().bucket(cut, file.schema().tiers[tier].period()).from == cut;
    }
    return true;
  }

  bool every_cell_is_in_or_out(const Asked& item) const {
    const auto edge = [&](Time cut) { return is_edge(cut); };
    const bool by_dimension = query.by_service || query.by_status || has(item.sql, "status") ||
                              query.where.uses_dimensions || item.filter.uses_dimensions;
    return std::ranges::all_of(query.where.cuts, edge) &&
           std::ranges::all_of(item.filter.cuts, edge) && !(by_dimension && list.may_overflow);
  }

  // Errs towards yes where dimensions have a say.
  bool may_ask_about(const Asked& item, Time time) const {
    const auto may_pass = [&](const Condition& condition) {
      return condition.uses_dimensions || condition.passes({time});
    };
    return may_pass(query.where) && may_pass(item.filter);
  }

  bool may_ask_before_horizon(const Asked& item) const {
    std::vector<Time> times = query.where.cuts;
    times.insert(times.end(), item.filter.cuts.begin(), item.filter.cuts.end());
    times.push_back(kStartOfTime);
    return std::ranges::any_of(times,
                               [&](Time t) { return t < horizon && may_ask_about(item, t); });
  }

  void check_reason(const std::string& reason, const Asked& item, const Listed& matching,
                    Time start) {
    const auto stored = [&](const auto& test) {
      return std::ranges::any_of(matching, [&](auto* e) { return is_stored(e) && test(*e); });
    };
    const auto anything = [](const ListedEvent& /*event*/) { return true; };
    const auto is = [&](const char* text) { return has(reason, text) && ++sightings[text] > 0; };
    if (is("have expired")) {
      REQUIRE(std::ranges::min(list.events, {}, &Event::time).time < horizon);
      REQUIRE(may_ask_before_horizon(item));
      REQUIRE((!query.period || start < horizon));
    } else if (is("outside what the file has seen")) {
      REQUIRE(matching.empty());
    } else if (is("no event matches")) {
      REQUIRE(std::ranges::none_of(matching, [&](auto* e) { return e->time >= horizon; }));
    } else if (is("among the missing")) {
      REQUIRE((list.may_have_gap && !stored(anything)));
    } else if (is("had a value for")) {
      REQUIRE(!stored([&](const Event& event) { return has_value(event, item.field); }));
    } else if (is("were stored without size:stats")) {
      REQUIRE(std::ranges::any_of(list.events, &ListedEvent::without_size));
      REQUIRE((!every_cell_is_in_or_out(item) || stored(std::mem_fn(&ListedEvent::without_size))));
    } else {
      REQUIRE(is("divisor is zero"));
      REQUIRE((!every_cell_is_in_or_out(item) || !stored(anything)));
    }
  }

  void check_ranking(const Ranking& ranking, const Events& events) {
    std::map<std::string, double> counts;
    for (const Event* event : events) ++counts[event->user];
    counts.erase("");
    for (const RankedKey& ranked : ranking.keys) {
      REQUIRE(ranked.weight.holds(counts[ranked.key]));
      counts.erase(ranked.key);
    }
    for (const auto& [key, count] : counts) REQUIRE(count <= ranking.unlisted_upper);
  }

  void check_answer(const Answer& answer, const Asked& item, Listed matching, Time start) {
    std::erase_if(matching, [&](const Event* event) { return !item.filter.passes(*event); });
    const Interval& interval = answer.interval;
    INFO(item.sql, " = ", interval.lower, " to ", interval.upper, " ", answer.reason);
    if (answer.is_null()) return check_reason(answer.reason, item, matching, start);

    const bool open = answer.ranking ? answer.bound == Bound::kNone : std::isinf(interval.upper);
    Events kept;
    for (const ListedEvent* event : matching) {
      if (event->time >= horizon) {
        kept.push_back(event);
      } else if (!(open && list.may_have_gap)) {
        // Only a question with no start may leave out what has expired, and it must say so.
        REQUIRE((!query.period && may_ask_about(item, kStartOfTime) && noted("have expired")));
      }
    }
    ++sightings[std::string(bound_name(answer.bound))];
    if (answer.ranking) return check_ranking(*answer.ranking, kept);
    REQUIRE(interval.holds(interval.value));
    const std::optional<double> truth = item.truth(kept);
    INFO("the truth is ", truth.value_or(NAN));
    if (truth) REQUIRE(interval.holds(*truth));
    if (answer.bound == Bound::kExact)
      REQUIRE((truth == interval.lower && truth == interval.upper));
    if (item.can_be_exact && every_cell_is_in_or_out(item) &&
        !(list.may_have_gap && noted("missing"))) {
      REQUIRE(answer.bound == Bound::kExact);
    }
    if (item.can_be_exact && answer.bound != Bound::kExact) REQUIRE(!result.notes.empty());
  }

  Key key_of(const Event& event) const {
    return {query.period ? file.calendar().bucket(event.time, *query.period).from : 0,
            query.by_service ? event.service : "", query.by_status ? event.status : ""};
  }

  void run() {
    std::map<Key, Listed> groups;
    for (const ListedEvent& event : list.events) {
      if (query.where.passes(event)) groups[key_of(event)].push_back(&event);
    }
    std::map<Time, double> room_in_overflow;
    for (const Row& row : result.rows) {
      auto datum = row.begin();
      const Time start = query.period ? std::get<Time>(*datum++) : 0;
      if (std::holds_alternative<OverflowKey>(*datum)) {
        REQUIRE(list.may_overflow);
        const auto& count = std::get<Answer>(row[row.size() - query.items.size()]);
        room_in_overflow[start] = count.is_null() ? INFINITY : count.interval.upper;
        ++sightings["overflow row"];
        continue;
      }
      const std::string service = query.by_service ? std::get<std::string>(*datum++) : "";
      const std::string status = query.by_status ? std::get<std::string>(*datum++) : "";
      // Taken out, so that a group listed twice is found wrong the second time.
      const Listed matching = std::move(groups[{start, service, status}]);
      groups.erase({start, service, status});
      INFO("group ", start, " ", service, " ", status);
      for (const Asked& item : query.items) {
        check_answer(std::get<Answer>(*datum++), item, matching, start);
      }
    }
    for (const auto& [key, unlisted] : groups) {
      for (const ListedEvent* event : unlisted) {
        if (is_stored(event)) {
          REQUIRE(--room_in_overflow[std::get<Time>(key)] >= 0);
        } else {
          REQUIRE((noted("have expired") || noted("missing")));
        }
      }
    }
  }
};

// A time unit may be refused only if some events are kept in no cell that fits within it.
bool is_too_fine(Snapshot& file, Period period) {
  Time fits_from = kEndOfTime;
  for (size_t tier = 0; tier < file.schema().tiers.size(); ++tier) {
    if (nests_in(file.schema().tiers[tier], period))
      fits_from = file.state().marks[tier].complete_from;
  }
  return file.state().seen.from < fits_from;
}

}  // namespace

void judge(Snapshot& file, const EventList& list, const RandomQuery& query, Sightings& sightings) {
  INFO(query.sql);
  std::optional<Result> result;
  const std::string refusal = failure_of([&] { result = run_query(file, query.sql, 0); });
  if (result) return Judge{file, list, query, sightings, *result}.run();
  INFO(refusal);
  REQUIRE((query.period && has(refusal, "cells") && is_too_fine(file, *query.period)));
  ++sightings["too fine"];
}

}  // namespace sketchdb::sample
