#include <doctest/doctest.h>

#include <limits>

#include "query/render_chart.h"
#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

constexpr double kOpen = std::numeric_limits<double>::infinity();

// One row for each answer, a day apart.
Result by_day(const std::vector<Answer>& answers) {
  Result result{Calendar("UTC")};
  result.grouped = true;
  result.period = {kDay, 0};
  result.columns = {{"day", Column::kTime, "", false}, {"n", Column::kInterval, "", true}};
  Time day = at("2026-05-31");
  for (const Answer& answer : answers) result.rows.push_back({day += kDay, answer});
  return result;
}

Answer exactly(double value) { return Answer::of(Interval::exactly(value), Bound::kExact); }

TEST_CASE("a bar shows the estimate and both ends of its interval") {
  Result result = by_day({Answer::of({28, 24, 32}, Bound::k95), exactly(8), exactly(0), exactly(1),
                          Answer::null("none had it"), Answer::of({4, 4, kOpen}, Bound::kCertain),
                          Answer::of({6, -kOpen, kOpen}, Bound::kNone)});
  result.rows.erase(result.rows.begin() + 3);
  result.note("a note");
  CHECK(render_chart(result) ==
        "day                                                 n   95% interval\n"
        "2026-06-01   ████████████████████████▒▒▒▒░░░░      28   24 to 32\n"
        "2026-06-02   ████████                               8   exact\n"
        "2026-06-03                                          0   exact\n"
        "             (no rows)\n"
        "2026-06-05                                       NULL\n"
        "2026-06-06   ████░░░░░░░░░░░░░░░░░░░░░░░░░░░░>      4   at least 4\n"
        "2026-06-07   ▒▒▒▒▒▒                                 6   no bound\n"
        "NULL: none had it\n"
        "note: a note\n"
        "█ up to the interval   ▒ on to the estimate   ░ the rest of the interval\n"
        "read 0 cells, 0 B, 0 events\n");
}

TEST_CASE("negative bars run left from zero, and a small one still shows") {
  const std::string chart = render_chart(by_day({exactly(-800), exactly(2400), exactly(1)}));
  CHECK(has(chart, "2026-06-01   ████████  "));
  CHECK(has(chart, "2026-06-02           ████████████████████████ "));
  CHECK(has(chart, "2026-06-03           ▏ "));
  CHECK_FALSE(has(render_chart(by_day({exactly(0), exactly(0)})), "█"));
  CHECK(has(render_chart(by_day({exactly(-1.7e308), exactly(1.7e308)})), "█ "));
}

TEST_CASE("each group's rows stay together, and each aggregate has its own chart") {
  Sample sample;
  sample.add({{at("2026-06-08"), "a\x1b"}, {at("2026-06-08"), "b"}, {at("2026-06-09"), "a\x1b"}});
  const std::string chart =
      render_chart(sample.query("SELECT day, service, count(*) AS n, n * 2 AS m GROUP BY ALL"));
  CHECK(chart.find("2026-06-09   a\\x1B") < chart.find("2026-06-08   b"));
  CHECK(chart.find(" n\n") < chart.find(" m\n"));
  CHECK(has(chart, " m\n"));
  CHECK(chart.find("read ") == chart.rfind("read "));
  CHECK(has(render_chart(sample.query("SELECT day, count(*) GROUP BY day LIMIT 0")), "(no rows)"));
}

TEST_CASE("what cannot be drawn is refused") {
  const Sample sample;
  const auto failure = [&](const char* sql) {
    return failure_of([&] { render_chart(sample.query(sql)); });
  };
  CHECK(has(failure("SELECT count(*)"), "needs a group and a number"));
  CHECK(has(failure("SELECT day GROUP BY day"), "needs a group and a number"));
  CHECK(has(failure("SELECT day, top(user) GROUP BY day"), "cannot draw 'top(user)'"));
}

}  // namespace
}  // namespace sketchdb::sample
