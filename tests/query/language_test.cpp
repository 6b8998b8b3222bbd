// Each construct of the language, on six events.
#include <doctest/doctest.h>

#include "query/rounding.h"
#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

struct Shop : Sample {
  Shop()
      : Sample(Shape{"1m:forever,1h:forever,1d:forever", "UTC",
                     "user:distinct,user:topk,user:topk:by=size,wait_ms:quantile,wait_ms:stats"}) {
    now = at("2026-07-02 10:30");
    add({{at("2026-06-01 09:00"), "web", "200", "ann", 10, 1},
         {at("2026-06-01 09:07"), "web", "503", "bob", 20, 50},
         {at("2026-06-01 15:00"), "api", "200", "ann", 30, 2},
         {at("2026-06-07 23:59:59"), "api", "404", "cy", 40, 3},
         {at("2026-06-08"), "", "99", "ann", {}, 4},
         {at("2026-07-02 10:00"), "web", "true", "", 100, 5}});
  }

  // Values with spaces between them, and rows with bars.
  std::string rows(const std::string& rest) const {
    const Result result = query("SELECT " + rest);
    std::string out;
    for (const Row& row : result.rows) {
      if (!out.empty()) out += "| ";
      for (const Datum& datum : row) out += text_of(datum, result.calendar) + " ";
    }
    return out.substr(0, out.size() - 1);
  }

  static std::string text_of(const Datum& datum, const Calendar& calendar) {
    if (const auto* time = std::get_if<Time>(&datum)) return calendar.literal(*time).substr(5);
    if (const auto* key = std::get_if<std::string>(&datum)) return key->empty() ? "NULL" : *key;
    const auto& answer = std::get<Answer>(datum);
    if (!answer.ranking) return answer.is_null() ? "NULL" : all_digits(answer.interval.value);
    std::string out;
    for (const RankedKey& ranked : answer.ranking->keys)
      out += ranked.key + all_digits(ranked.weight.value);
    return out;
  }

  void expect(std::initializer_list<std::pair<std::string, std::string>> examples) const {
    for (const auto& example : examples) {
      INFO(example.first);
      CHECK(rows(example.first) == example.second);
    }
  }

  void expect_counts(std::initializer_list<std::pair<std::string, double>> examples) const {
    for (const auto& example : examples) {
      INFO(example.first);
      CHECK(exact("count(*) WHERE " + example.first) == example.second);
      CHECK(exact("count_if(" + example.first + ")") == example.second);
    }
  }
};

TEST_CASE("aggregates, under our names and those of other systems") {
  Shop().expect({
      {"count(*), count(), count(1), count(service), countIf(status = 200)", "6 6 6 5 2"},
      {"sum(wait_ms), avg(wait_ms), mean(wait_ms), min(wait_ms), max(wait_ms)", "200 40 40 10 100"},
      {"approx_count_distinct(user), uniq(user), approx_distinct(user), uniqHLL12(user)",
       "3 3 3 3"},
      {"median(wait_ms), percentile(wait_ms, 0), percentile(wait_ms, 1)", "30 10 100"},
      {"approx_quantile(wait_ms, .8), quantile(0.8)(wait_ms), quantile_disc(wait_ms, 8e-1)",
       "40 40 40"},
      {"percentile_disc(0.81) WITHIN GROUP (ORDER BY wait_ms)", "100"},
      {"top(user), top(user, 1), approx_top_k(user, 2), topK(1)(user)",
       "ann3bob1cy1 ann3 ann3bob1 ann3"},
      {"top(user, 2, size)", "bob50ann7"},
      {"sum(wait_ms) FILTER (WHERE service = 'api'), count(service) FILTER (WHERE status < 300)",
       "70 2"},
      {"count_if(status = 200) FILTER (WHERE service = 'api')", "1"},
  });
}

TEST_CASE("arithmetic") {
  Shop().expect({
      {"count_if(status = 200) / count_if(status > 100)", "0.5"},
      {"1 + 2 * count(*), (1 + 2) * count(*), 20 - 2 - count(*), -count(*), 36 / 3 / count(*)",
       "13 18 12 -6 2"},
      {"max(wait_ms) - min(wait_ms) AS spread, spread / 2, uniq(user) / count(*)", "90 45 0.5"},
      {"count(*) / count_if(status = 1), sum(wait_ms) FILTER (WHERE status = 1) + 1", "NULL NULL"},
  });
}

TEST_CASE("conditions on dimensions") {
  Shop().expect_counts({
      {"service = 'web'", 3},
      {"service != 'web'", 2},
      {"NOT service = 'web'", 2},
      {"service IS NULL", 1},
      {"service IS NOT NULL", 5},
      {"service IN ('web', 'db') OR status = 99", 4},
      {"service NOT IN ('web', 'db')", 2},
      {"service LIKE '_p%' AND status <> 200", 1},
      {"service ~ '^w|i$'", 5},
      {"status > 100", 4},
      {"status <= '200'", 3},
      {"status BETWEEN 200 AND 404", 3},
      {"status", 1},
      {"SERVICE = 'api' AND \"status\" = '404'", 1},
  });
}

TEST_CASE("conditions on the time") {
  Shop().expect_counts({
      {"ts >= '2026-06-01' AND ts < '2026-06-02'", 3},
      {"ts < '2026-06-08'", 4},
      {"ts <= '2026-06-08'", 5},
      {"ts = '2026-06-07 23:59:59'", 1},
      {"ts BETWEEN DATE '2026-06-01' AND TIMESTAMP '2026-06-01 09:07'", 2},
      {"ts >= '2026-06-01T11:05:00+02:00'::timestamptz", 5},
      {"ts >= 1780876800", 2},
      {"ts >= now() - interval '1 hour'", 1},
      {"ts >= now() - INTERVAL 1 MONTH", 3},
      {"now() - '30d' < ts", 3},
      {"current_date <= ts", 1},
      {"ts < date_trunc('month', current_timestamp)", 5},
      {"ts < '2026-06-01' + interval '1' week", 4},
      {"ts < '2026-06-01 10:00' OR service IS NULL", 3},
  });
}

TEST_CASE("groups come by time, then by value with NULL last") {
  Shop().expect({
      {"service, count(*) GROUP BY service", "api 2 | web 3 | NULL 1"},
      {"status GROUP BY 1", "99 | 200 | 404 | 503 | true"},
      {"count(*) GROUP BY service, service", "2 | 3 | 1"},
      {"month, count(*) GROUP BY month", "06-01 5 | 07-01 1"},
      {"week, count(*) GROUP BY week", "06-01 4 | 06-08 1 | 06-29 1"},
      {"service, day AS d WHERE ts < '2026-06-08' GROUP BY 1, d",
       "api 06-01 | web 06-01 | api 06-07"},
      {"date_trunc('hour', ts), count(*) GROUP BY hour LIMIT 2", "06-01 09:00 2 | 06-01 15:00 1"},
      {"time_bucket('5m', ts) GROUP BY ALL LIMIT 2", "06-01 09:00 | 06-01 09:05"},
      {"minute GROUP BY minute LIMIT 1 OFFSET 1", "06-01 09:07"},
      {"date_trunc('quarter', ts), count(*) GROUP BY 1", "04-01 5 | 07-01 1"},
      {"service, count(*) WHERE status = 1 GROUP BY service", ""},
  });
}

TEST_CASE("HAVING, ORDER BY and LIMIT") {
  Shop().expect({
      {"service GROUP BY service HAVING count(*) > 1", "api | web"},
      {"service, count(*) n GROUP BY 1 HAVING n < 3 AND service IS NOT NULL", "api 2"},
      {"service GROUP BY 1 HAVING 2 < count(*)", "web"},
      {"service, min(wait_ms) AS low GROUP BY 1 HAVING max(wait_ms) > 2 * low", "web 10"},
      {"service GROUP BY 1 HAVING avg(wait_ms) IS NULL", "NULL"},
      {"day GROUP BY day HAVING day > now() - interval '1 day'", "07-02"},
      {"count(*) HAVING count(*) < 6", ""},
      {"service, count(*) GROUP BY 1 ORDER BY 2 DESC", "web 3 | api 2 | NULL 1"},
      {"service GROUP BY 1 ORDER BY min(wait_ms)", "web | api | NULL"},
      {"service GROUP BY 1 ORDER BY min(wait_ms) DESC", "api | web | NULL"},
      {"service AS s GROUP BY s ORDER BY s DESC NULLS FIRST", "NULL | web | api"},
      {"day GROUP BY day ORDER BY count(*), ts DESC LIMIT 2", "07-02 | 06-08"},
      {"service GROUP BY 1 LIMIT 0", ""},
      {"service GROUP BY 1 LIMIT 5 OFFSET 2", "NULL"},
  });
}

TEST_CASE("FROM names anything, and columns are named by alias or by their text") {
  const Shop shop;
  shop.expect(
      {{"count(*) FROM traffic.sk t; -- all", "6"}, {"/* all */ COUNT(*) from 'a b'", "6"}});
  std::string names;
  const Result result = shop.query(
      "SELECT \"service\", count( * ), count(*) AS \"a, b\", count(*) Bare, count(*)\r\n"
      "   FILTER (WHERE status) GROUP BY 1");
  for (const Column& column : result.columns) names += column.name + ";";
  CHECK(names == "service;count( * );a, b;Bare;count(*) FILTER (WHERE status);");
}

TEST_CASE("a window narrows the whole of WHERE") {
  const Shop shop;
  Snapshot file(shop.path);
  const auto count = [&](const char* sql) {
    const Span window{at("2026-06-01 09:05"), at("2026-06-08")};
    return std::get<Answer>(run_query_within(file, sql, 0, window).rows[0][0]).interval.value;
  };
  CHECK(count("SELECT count(*)") == 3);
  CHECK(count("SELECT count(*) WHERE service = 'web' OR status = 200") == 2);
}

TEST_CASE("times without a zone are read on the file's clock") {
  Sample file(Shape{.zone = "Asia/Kathmandu"});
  file.add({{at("2026-05-31 18:14:59")}, {at("2026-05-31 18:15")}});
  CHECK(file.exact("count(*) WHERE ts >= '2026-06-01'") == 1);
  CHECK(file.exact("count(*) WHERE ts < '2026-05-31T19:00:00Z'") == 2);
}

TEST_CASE("a percentile's rank is worked out in decimal") {
  Sample file(Shape{.sketches = "wait_ms:quantile"});
  std::vector<Event> events;
  for (int i = 1; i <= 100; ++i) events.push_back({file.now, "web", "200", "", i});
  file.add(events);
  for (int i = 1; i <= 100; ++i) {
    CHECK(file.answer("percentile(wait_ms, " + all_digits(i / 100.0) + ")").interval.value == i);
  }
  CHECK(file.answer("percentile(wait_ms, .5500001)").interval.value == 56);
}

}  // namespace
}  // namespace sketchdb::sample
