#include "query/render.h"

#include <doctest/doctest.h>

#include <cmath>

#include "model/text.h"
#include "model/value.h"
#include "query/rounding.h"
#include "tests/support/random_query.h"

namespace sketchdb::sample {
namespace {

Answer ranking_of(std::vector<RankedKey> keys, double unlisted_upper) {
  return {{}, Bound::kCertain, Ranking{std::move(keys), unlisted_upper}, {}};
}

Result example() {
  Result result{Calendar("UTC")};
  result.columns = {{"uniq(ip)", Column::kInterval, "", true},
                    {"p99", Column::kInterval, "ms", false},
                    {"top(url, 1)", Column::kRanking, "", true},
                    {"count(*)", Column::kInterval, "", true},
                    {"sum(size)", Column::kInterval, "", false}};
  result.rows = {{Answer::of({1'204'318, 1'185'200, 1'223'700}, Bound::k95),
                  Answer::of({418.25, 396.5, 454.125}, Bound::k95),
                  ranking_of({{"/cart", {311'402, 303'282, 311'402}}}, 190'877),
                  Answer::of({7, 7, INFINITY}, Bound::kCertain), Answer::null("none had it")}};
  result.tiers_read = {{kMinute, 0}, {kHour, 1}, {kDay, 3}};
  result.bytes_read = 90'000;
  return result;
}

Result with_keys(const std::vector<Datum>& keys, Column::Shape shape = Column::kText) {
  Result result{Calendar("Europe/Berlin")};
  result.grouped = true;
  result.columns = {{"key", shape, "", false}};
  for (const Datum& key : keys) result.rows.push_back({key});
  return result;
}

std::string without_footer(const std::string& table) {
  return table.substr(0, table.rfind("read "));
}

std::string rounded(Interval interval, bool whole = false, std::string_view unit = "") {
  const Rounded text = round_to_error(interval, whole, unit);
  return text.value + " in " + text.lower + " to " + text.upper;
}

TEST_CASE("a table rounds to the error, and ends with what was read") {
  CHECK(render_table(example()) ==
        "uniq(ip)      1.20 M   95% interval 1.18 M to 1.23 M\n"
        "p99           418 ms   95% interval 396 ms to 455 ms\n"
        "top(url, 1)   /cart    311,402   at most 8,120 too high\n"
        "count(*)      7        at least 7\n"
        "sum(size)     NULL     none had it\n"
        "read 3 day cells, 1 hour cell, 90 KB, 0 events\n");
}

TEST_CASE("JSON keeps every digit") {
  Result result = example();
  result.columns.insert(result.columns.begin(), {"day", Column::kTime, "", false});
  result.rows[0].insert(result.rows[0].begin(), at("2026-06-01"));
  result.notes = {"a \"note\""};
  CHECK(render_json(result) ==
        R"j({"columns": ["day", "uniq(ip)", "p99", "top(url, 1)", "count(*)", "sum(size)"],)j"
        "\n"
        R"( "rows": [["2026-06-01T00:00:00Z", )"
        R"({"value": 1204318, "lower": 1185200, "upper": 1223700, "bound": "95%"}, )"
        R"({"value": 418.25, "lower": 396.5, "upper": 454.125, "bound": "95%"}, )"
        R"({"value": [{"key": "/cart", "value": 311402, "lower": 303282, "upper": 311402}], )"
        R"("unlisted_upper": 190877, "bound": "certain"}, )"
        R"({"value": 7, "lower": 7, "upper": null, "bound": "certain"}, )"
        R"({"value": null, "reason": "none had it"}]],)"
        "\n"
        R"( "notes": ["a \"note\""], "read": {"cells": 4, "bytes": 90000}})"
        "\n");
  CHECK(has(render_json(with_keys({"200", "", OverflowKey()})),
            "[[\"200\"],\n  [null],\n  [{\"overflow\": true}]]"));
  CHECK(has(render_json(with_keys({"200"}, Column::kNumber)), "[[200]]"));
}

TEST_CASE("CSV has columns for the bounds, and a line for each ranked key") {
  Result result = example();
  result.columns = {result.columns[2], result.columns[3]};
  result.columns[0].name = "t";
  result.columns[1].name = "n";
  result.rows = {{ranking_of({{"a", {5, 4, 5}}, {"b", {3, 3, 3}}}, 2), result.rows[0][3]},
                 {Answer::null("no, none"), Answer::of({-1.5, -2, 0}, Bound::k95)}};
  CHECK(render_csv(result) ==
        "t,t_value,t_lower,t_upper,t_unlisted_upper,t_bound,t_reason,n,n_lower,n_upper,n_bound,n_"
        "reason\n"
        "a,5,4,5,2,certain,,7,7,,certain,\n"
        "b,3,3,3,2,certain,,7,7,,certain,\n"
        ",,,,,,\"no, none\",-1.5,-2,0,95%,\n");
}

TEST_CASE("CSV quotes keys, and keeps a spreadsheet from running them") {
  for (const auto& [key, field] : std::vector<std::pair<std::string, std::string>>{
           {"a,b", "\"a,b\""},
           {"say \"hi\"", "\"say \"\"hi\"\"\""},
           {"a;b", "\"a;b\""},
           {"a\r\nb", "a\\x0D\\x0Ab"},
           {"=1+1", "'=1+1"},
           {" +A1", "' +A1"},
           {"-2+3", "'-2+3"},
           {"@SUM(A1,A2)", "\"'@SUM(A1,A2)\""},
           {"\t=1", "\\x09=1"},
           {"-2.5", "-2.5"},
           {"", "\"\""},
       }) {
    CHECK(render_csv(with_keys({key})) == "key\n" + field + "\n");
  }
}

TEST_CASE("no form lets a key steer the terminal or break UTF-8") {
  const std::string key = "\x1b]0;title\x07\xff\r";
  Result result = with_keys({key});
  result.columns.push_back({key, Column::kRanking, "", true});
  result.rows[0].emplace_back(ranking_of({{key, {1, 1, 1}}}, 0));
  result.rows.push_back({key, Answer::null(key)});
  result.notes = {key};
  for (const auto render : {render_table, render_json, render_csv}) {
    const std::string text = render(result);
    CHECK(text.find_first_of("\x1b\x07\r") == text.npos);
    CHECK(is_utf8(text));
  }
}

TEST_CASE("a grouped table has bounds only where it needs them, and reasons below") {
  Result result = with_keys({"日本", "", OverflowKey()});
  result.columns.push_back({"n", Column::kInterval, "", true});
  result.columns.push_back({"sum", Column::kInterval, "", false});
  for (Row& row : result.rows) {
    row.insert(row.end(), {Answer::of({1200, 1200, 1200}, Bound::kExact), Answer::null("why")});
  }
  result.rows[0][2] = Answer::of({25, 20, 40}, Bound::kCertain);
  result.notes = {"mind this"};
  CHECK(without_footer(render_table(result)) ==
        "key              n    sum   certain range\n"
        "日本         1,200     25   20 to 40\n"
        "NULL         1,200   NULL\n"
        "(overflow)   1,200   NULL\n"
        "NULL: why\n"
        "note: mind this\n");
  CHECK(without_footer(render_table(with_keys({}))) == "key\n(no rows)\n");
}

TEST_CASE("a column of times has one form") {
  const auto shown = [](Period period, const char* first) {
    Result result = with_keys({at(first), at(first) + period.width}, Column::kTime);
    result.period = period;
    return without_footer(render_table(result)).substr(4);
  };
  CHECK(shown({kDay}, "2025-05-31 22:00") == "2025-06-01\n2025-06-02\n");
  CHECK(shown({kHour}, "2025-05-31 22:00") == "2025-06-01 00:00\n2025-06-01 01:00\n");
  CHECK(shown({30 * kSecond}, "2025-05-31 22:00") == "2025-06-01 00:00:00\n2025-06-01 00:00:30\n");
  CHECK(shown({kHour}, "2025-10-26 00:00") == "2025-10-26 02:00+02:00\n2025-10-26 02:00+01:00\n");
}

TEST_CASE("units and whole numbers carry through arithmetic") {
  Sample file;
  file.add({{file.now, "web", "200", "", 1}, {file.now + 9 * kSecond, "web", "200", "", 4}});
  CHECK(has(render_table(file.query("SELECT max(wait_ms) - min(wait_ms)")), "   3 ms   exact"));
  CHECK(has(render_table(file.query("SELECT 2 * count(*) WHERE ts < now() + '5s'")),
            "certainly 0 to 4\n"));
}

TEST_CASE("rounding keeps the digits that the error allows") {
  CHECK(rounded({10'570, 10'404, 10'699}, true) == "10,600 in 10,400 to 10,700");
  CHECK(rounded({3, 3, 4}, true) == "3 in 3 to 4");
  CHECK(rounded({0.35, 0.3, 0.4}) == "0.350 in 0.300 to 0.400");
  CHECK(rounded({-418.4, -454.2, -396.5}) == "-418 in -455 to -396");
  CHECK(rounded({0.2, -0.004, 9}) == "0.20 in -0.0040 to 9.0");
  CHECK(rounded({1, 1, 90'001}, true) == "1 in 1 to 91,000");
  CHECK(rounded({437, 432, 90'432}, true) == "440 in 430 to 91,000");
  CHECK(rounded({2.5e9, 2.46e9, 2.54e9}, true) == "2.50 G in 2.46 G to 2.54 G");
  CHECK(rounded({1.85e7, 1.82e7, 1.87e7}, false, "ms") ==
        "18,500,000 ms in 18,200,000 ms to 18,700,000 ms");
  CHECK(readable(1.0 / 3, "") == "0.333333");
  CHECK(readable(-1234567.891, "s") == "-1,234,567.89 s");
}

TEST_CASE("a rounded interval always holds the unrounded one") {
  const auto read = [](std::string text) {
    std::erase(text, ',');
    const int shift = text.ends_with("M") ? 6 : text.ends_with("G") ? 9 : 0;
    return parse_number(text.substr(0, text.find(' ')), shift).value();
  };
  Dice dice(1);
  const auto of_any_size = [&](int64_t powers) {
    return static_cast<double>(1 + dice.below(9999)) * std::pow(10.0, -dice.below(powers));
  };
  for (int trial = 0; trial < 20'000; ++trial) {
    const double value = of_any_size(36) * (dice.one_in(4) ? -1e18 : 1e18);
    const Interval interval{value, value - std::abs(value) * of_any_size(20),
                            value + std::abs(value) * of_any_size(20)};
    if (interval.lower == interval.upper) continue;
    const Rounded text = round_to_error(interval, false, "");
    INFO(all_digits(interval.lower), " to ", all_digits(interval.upper), ": ", rounded(interval));
    REQUIRE(read(text.lower) <= interval.lower);
    REQUIRE(read(text.upper) >= interval.upper);
  }
}

}  // namespace
}  // namespace sketchdb::sample
