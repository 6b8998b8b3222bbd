// Each refusal says why, what to write instead, and where.
#include <doctest/doctest.h>

#include "model/text.h"
#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

std::string refusal(const Sample& file, const std::string& sql) try {
  file.query(sql);
  return "not refused";
} catch (const UsageError& error) {
  return error.what();
}

struct Refusal {
  std::string sql;
  std::string underlined;
  std::string says;
};

void expect(const Sample& file, std::initializer_list<Refusal> examples) {
  for (const Refusal& example : examples) {
    const std::string message = refusal(file, example.sql);
    INFO(example.sql, "\n", message);
    CHECK(has(message.substr(0, message.find('\n')), example.says));
    const size_t line = message.find('\n');
    const std::string carets = message.substr(message.rfind('\n') + 1);
    CHECK(message.substr(line + 1 + carets.find('^'), trimmed(carets).size()) ==
          example.underlined);
  }
}

std::string repeated(const std::string& text, int times) {
  std::string out;
  while (times-- > 0) out += text;
  return out;
}

TEST_CASE("what needs the events is refused") {
  expect(Sample(),
         {
             {"SELECT count(DISTINCT user)", "DISTINCT", "write approx_count_distinct(user)"},
             {"SELECT count(DISTINCT(user))", "DISTINCT", "write approx_count_distinct(user)"},
             {"SELECT uniqExact(user)", "uniqExact(user)", "write approx_count_distinct"},
             {"SELECT DISTINCT service", "DISTINCT", "GROUP BY it"},
             {"SELECT count(*) FROM a x JOIN b", "JOIN", "`sketchdb merge`"},
             {"SELECT count(*) FROM a, b", ",", "joins are not supported"},
             {"SELECT count(*) FROM (SELECT 1)", "SELECT", "subqueries are not supported"},
             {"SELECT count(*) WHERE status IN (SELECT 1)", "SELECT", "use FILTER"},
             {"WITH a AS (SELECT 1) SELECT 1", "WITH", "subqueries are not supported"},
             {"SELECT 1 UNION SELECT 2", "UNION", "use FILTER"},
             {"SELECT count(*) OVER ()", "OVER", "use GROUP BY"},
             {"SELECT sum(CASE WHEN status THEN 1 END)", "CASE", "write count_if"},
             {"DELETE FROM t WHERE user = 'ann'", "DELETE", "shorten the retention"},
             {"INSERT INTO t VALUES (1)", "INSERT", "sketchdb ingest"},
             {"SELECT * FROM t", "*", "such as count(*)"},
             {"SELECT count(*) GROUP BY ts", "ts", "group by minute, hour, day"},
             {"SELECT max(ts)", "ts", "`sketchdb info` shows the first and last event"},
         });
}

TEST_CASE("what the schema does not keep is refused") {
  expect(Sample(),
         {
             {"SELECT count(*) WHERE user = 'ann'", "user",
              "cannot filter by 'user': it is not a dimension"},
             {"SELECT count(*) GROUP BY user", "user",
              "only inside sketches; choose from service, status"},
             {"SELECT count(*) GROUP BY servcie", "servcie", "did you mean 'service'?"},
             {"SELECT user", "user", "ask for an aggregate of it"},
             {"SELECT top(wait_ms)", "top(wait_ms)", "--add-sketch wait_ms:topk`"},
             {"SELECT top(user, 3, size)", "top(user, 3, size)", "--add-sketch user:topk:by=size`"},
             {"SELECT sum(price)", "sum(price)",
              "price:stats, which this file lacks (it has wait_ms:stats)"},
             {"SELECT sum(waitMs)", "waitMs", "did you mean 'wait_ms'?"},
         });
}

TEST_CASE("slips are pointed at") {
  expect(Sample(),
         {
             {"SELECT percentile(wait_ms, 99)", "99", "from 0 to 1; write 0.99"},
             {"SELECT percentile(wait_ms, 99.9)", "99.9", "write 0.999"},
             {"SELECT percentile(wait_ms)", "percentile(wait_ms)", "percentile(latency_ms, 0.99)"},
             {"SELECT top(user, 0)", "0", "how many keys"},
             {"SELECT medain(wait_ms)", "medain(wait_ms)", "did you mean 'median'?"},
             {"SELECT service, count(*)", "service", "add GROUP BY service"},
             {"SELECT count(*) GROUP BY hour, day", "day", "one time unit"},
             {"SELECT count(*) GROUP BY hour(ts)", "hour(ts)", "date_trunc('hour', ts)"},
             {"SELECT count(*) ORDER BY 2", "2", "from 1 to 1"},
             {"SELECT top(user) AS t ORDER BY t", "t", "cannot be compared"},
             {"SELECT top(user) + 1", "top(user)", "needs an aggregate's number"},
             {"SELECT uniq(user) - uniq(user)", "uniq(user) - uniq(user)", "two 95% intervals"},
             {"SELECT count(*) WHERE count(*) > 1", "count(*)", "go in HAVING"},
             {"SELECT count(*) WHERE service = \"web\"", "\"web\"", "single quotes: 'web'"},
             {"SELECT count(*) WHERE service = NULL", "NULL", "write IS NULL"},
             {"SELECT count(*) WHERE service ~ '('", "'('", "missing )"},
             {"SELECT count(*) WHERE ts > 2026-06-01", "2026-06-01", "single quotes: '2026-06-01'"},
             {"SELECT count(*) WHERE ts > '2026-02-30'", "'2026-02-30'", "expected a time"},
             {"SELECT count(*) WHERE ts > now() - 1h", "1h", "single quotes"},
             {"SELECT count(*) WHERE day = '2026-06-01'", "day", "compare ts itself"},
             {"SELECT count(*)::float", "::", "casts are not needed"},
             {"SELECT count(*) LIMIT -1", "-", "a whole number"},
             {"SELECT count(*) WHERE status GROUP service", "service", "expected BY"},
             {"SELECT 1; SELECT 2", "SELECT", "the end"},
         });
}

TEST_CASE("a time unit finer than the cells kept for that range is refused") {
  Sample file;
  file.add({{at("2026-06-01")}, {at("2026-06-05 12:30")}});
  expect(file,
         {
             {"SELECT count(*) GROUP BY second", "second", "the finest cells are 1m wide"},
             {"SELECT count(*) GROUP BY time_bucket('90s', ts)", "time_bucket('90s', ts)",
              "a multiple"},
             {"SELECT count(*) GROUP BY minute", "minute", "add WHERE ts >= '2026-06-03 12:00'"},
         });
  CHECK(file.exact("count(*) WHERE ts >= '2026-06-03 12:00' GROUP BY minute") == 1);
}

TEST_CASE("the caret sits under the fault, on its own line of the SQL") {
  const Sample file;
  CHECK(refusal(file, "SELECT count(*)\r\n\tWHERE service = 'café' AND\r\n") ==
        "expected a value, found the end\n"
        "   WHERE service = 'café' AND\n"
        "                             ^");
  CHECK(refusal(file, "") == "expected SELECT, found the end\n  \n  ^");
  CHECK(!has(refusal(file, "SELECT \x1b[2J"), "\x1b"));
  CHECK(!has(refusal(file, "SELECT count(DISTINCT \"\x1b[2J\")"), "\x1b"));
}

TEST_CASE("SQL past a limit is refused, with a short message") {
  const Sample file;
  std::string chains = "1";
  for (int links = 1; links < 190; ++links)
    chains = "(" + chains + repeated("*1", links) + repeated("+1", links) + ")";
  std::string doubling = "SELECT 1 AS a0";
  for (int i = 0; i < 60; ++i) {
    const std::string last = "a" + std::to_string(i);
    doubling += ", " + last + " + " + last + " AS a" + std::to_string(i + 1);
  }
  const std::string where = "SELECT count(*) WHERE ";
  for (const auto& example : std::vector<std::pair<std::string, std::string>>{
           {"SELECT 1" + std::string(256'000, ' '), "over the limit of 256 KB"},
           {"SELECT " + repeated("(", 100'000), "200 levels"},
           {"SELECT " + repeated("- ", 100'000), "200 levels"},
           {"SELECT " + repeated("sum(", 50'000), "200 levels"},
           {"SELECT 1" + repeated("+1", 100'000), "200 levels"},
           {"SELECT " + chains, "200 levels"},
           {where + repeated("NOT ", 50'000), "200 levels"},
           {where + repeated("(", 60) + "status" + repeated(" IS TRUE)", 60), "too long"},
           {where + "ts IN (now()" + repeated(", now()", 1000) + ")", "1,000 times"},
           {where + "ts > now()" + repeated(" + '1000y'", 50), "expected a time"},
           {"SELECT 1" + repeated(", 1", 256), "256 items"},
           {"SELECT 1" + repeated(", 0" + repeated("+count(*)", 100), 11), "1,000 aggregates"},
           {doubling, "2,000 terms"},
       }) {
    const std::string message = refusal(file, example.first);
    INFO(message);
    CHECK(has(message, example.second));
    CHECK(message.size() < 400);
  }
  CHECK(file.exact(repeated("(", 190) + "7" + repeated(")", 190)) == 7);
  CHECK(file.exact("0" + repeated("+1", 190)) == 190);
  CHECK(file.exact("1 WHERE status IN (0" + repeated(", 1", 20'000) + ")") == 1);
}

}  // namespace
}  // namespace sketchdb::sample
