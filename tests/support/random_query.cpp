#include "tests/support/random_query.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace sketchdb::sample {
namespace {

using Truth = std::optional<bool>;
using Number = std::optional<double>;

Condition on_text(std::string sql, std::string Event::* field, bool (*test)(const std::string&)) {
  const auto apply = [=](const Event& event) -> Truth {
    return (event.*field).empty() ? std::nullopt : Truth(test(event.*field));
  };
  return {std::move(sql), apply, {}, true};
}

std::vector<Condition> dimension_conditions() {
  using Text = const std::string&;
  return {
      on_text("service = 'web'", &Event::service, [](Text v) { return v == "web"; }),
      on_text("service != 'api'", &Event::service, [](Text v) { return v != "api"; }),
      on_text("service IN ('db', 'api')", &Event::service, [](Text v) { return v != "web"; }),
      on_text("service LIKE '%b'", &Event::service, [](Text v) { return v != "api"; }),
      on_text("status >= 500", &Event::status, [](Text v) { return v == "503"; }),
      on_text("status BETWEEN 99 AND 404", &Event::status, [](Text v) { return v != "503"; }),
      {"service IS NULL", [](const Event& event) { return event.service.empty(); }, {}, true},
  };
}

Condition negation(Condition inner) {
  inner.sql = "NOT (" + inner.sql + ")";
  inner.test = [test = inner.test](const Event& event) {
    const Truth truth = test(event);
    return truth ? Truth(!*truth) : truth;
  };
  return inner;
}

// `decisive` settles it from either side: true for OR, false for AND.
Condition joined(Condition a, bool decisive, const Condition& b) {
  a.sql = "(" + a.sql + (decisive ? " OR " : " AND ") + b.sql + ")";
  a.test = [left = a.test, right = b.test, decisive](const Event& event) -> Truth {
    const Truth x = left(event);
    const Truth y = right(event);
    if (x == decisive || y == decisive) return decisive;
    return x && y ? Truth(!decisive) : std::nullopt;
  };
  a.cuts.insert(a.cuts.end(), b.cuts.begin(), b.cuts.end());
  a.uses_dimensions = a.uses_dimensions || b.uses_dimensions;
  return a;
}

struct Conditions {
  Dice& dice;
  const Schema& schema;
  const Calendar& calendar;
  const std::vector<Time>& times;
  bool on_edges;

  Condition on_time() {
    Time time = dice.pick(times) + (dice.one_in(3) ? 0 : dice.below(2 * kHour) - kHour);
    if (on_edges) time = calendar.bucket(time, dice.pick(schema.tiers).period()).from;
    const std::string literal = " '" + calendar.literal(time) + "'";
    switch (dice.below(on_edges ? 2 : 5)) {
      case 0:
        return {"ts >=" + literal, [=](const Event& e) { return e.time >= time; }, {time}};
      case 1:
        return {"ts <" + literal, [=](const Event& e) { return e.time < time; }, {time}};
      case 2:
        return {"ts <=" + literal, [=](const Event& e) { return e.time <= time; }, {time + 1}};
      case 3:
        return {literal + " < ts", [=](const Event& e) { return e.time > time; }, {time + 1}};
      default:
        return {
            "ts !=" + literal, [=](const Event& e) { return e.time != time; }, {time, time + 1}};
    }
  }

  Condition any(int depth) {
    static const std::vector<Condition> on_dimensions = dimension_conditions();
    const int64_t choice = dice.below(depth == 0 ? 3 : 7);
    if (choice < 2) return on_time();
    if (choice == 2) return dice.pick(on_dimensions);
    if (choice == 3) return negation(any(depth - 1));
    Condition first = any(depth - 1);
    return joined(std::move(first), choice == 4, any(depth - 1));
  }
};

using Values = std::vector<double>;

// `reduce` gets the values in order, and never none.
Asked over(std::string sql, const std::string& field, double (*reduce)(const Values&)) {
  const auto truth = [=](const Events& events) -> Number {
    Values values;
    for (const Event* event : events) {
      if (const Number value = field == "size" ? event->size : event->wait_ms) {
        values.push_back(*value);
      }
    }
    std::ranges::sort(values);
    return values.empty() ? std::nullopt : Number(reduce(values));
  };
  const bool exact = !has(sql, "median") && !has(sql, "percentile");
  return {std::move(sql), truth, field, exact};
}

double sum_of(const Values& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

Number count_of(const Events& events) { return static_cast<double>(events.size()); }

Number error_rate(const Events& events) {
  if (events.empty()) return std::nullopt;
  const auto errors = std::ranges::count(events, "503", &Event::status);
  return static_cast<double>(errors) / static_cast<double>(events.size());
}

Number distinct_users(const Events& events) {
  std::set<std::string> users{""};
  for (const Event* event : events) users.insert(event->user);
  return static_cast<double>(users.size() - 1);
}

std::vector<Asked> items_of(const Schema& schema) {
  std::vector<Asked> items{
      {"count(*){0}", count_of},
      {"count_if(status >= 500){0} / count(*){0}", error_rate},
      {"approx_count_distinct(user){0}", distinct_users, "user", false},
      {"top(user, 3){0}", nullptr, "user", false},
      over("sum(wait_ms){0}", "wait_ms", sum_of),
      over("avg(wait_ms){0}", "wait_ms",
           [](const Values& v) { return sum_of(v) / static_cast<double>(v.size()); }),
      over("min(wait_ms){0}", "wait_ms", [](const Values& v) { return v.front(); }),
      over("max(wait_ms){0}", "wait_ms", [](const Values& v) { return v.back(); }),
      over("median(wait_ms){0}", "wait_ms", [](const Values& v) { return v[(v.size() - 1) / 2]; }),
      over("percentile(wait_ms, .9){0}", "wait_ms",
           [](const Values& v) { return v[(v.size() * 9 - 1) / 10]; }),
      over("-max(wait_ms){0} * min(wait_ms){0} + 2 * sum(wait_ms){0}", "wait_ms",
           [](const Values& v) { return -v.back() * v.front() + 2 * sum_of(v); }),
  };
  if (schema.find_sketch("size:stats")) {
    items.insert(items.end(), 2, over("sum(size){0}", "size", sum_of));
  }
  return items;
}

std::string with_filter(std::string sql, const std::string& clause) {
  for (size_t at = sql.find("{0}"); at != sql.npos; at = sql.find("{0}"))
    sql.replace(at, 3, clause);
  return sql;
}

}  // namespace

RandomQuery random_query(Dice& dice, const Schema& schema, const Calendar& calendar,
                         const std::vector<Time>& times) {
  Conditions conditions{dice, schema, calendar, times, dice.one_in(2)};
  RandomQuery query;
  if (!dice.one_in(6)) query.where = conditions.any(2);
  std::string keys;
  if (dice.one_in(3)) {
    const auto unit = dice.pick<std::string>({"15m", "hour", "6h", "day", "2d", "week", "month"});
    query.period = parse_period(unit);
    keys += "time_bucket('" + unit + "', ts), ";
  }
  query.by_service = dice.one_in(3);
  query.by_status = dice.one_in(5);
  keys += std::string(query.by_service ? "service, " : "") + (query.by_status ? "status, " : "");

  const std::vector<Asked> items = items_of(schema);
  query.items = {items[0]};
  query.sql = "SELECT " + keys + "count(*)";
  for (int i = 0; i < 4; ++i) {
    Asked& item = query.items.emplace_back(dice.pick(items));
    const bool filtered = dice.one_in(4);
    if (filtered) item.filter = conditions.any(1);
    query.sql +=
        ", " + with_filter(item.sql, filtered ? " FILTER (WHERE " + item.filter.sql + ")" : "");
  }
  query.sql += " WHERE " + query.where.sql + (keys.empty() ? "" : " GROUP BY ALL");
  return query;
}

}  // namespace sketchdb::sample
