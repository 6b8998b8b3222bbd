#include "audit/audit.h"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <cmath>

#include "model/schema_yaml.h"

namespace sketchdb {
namespace {

constexpr int64_t kFirstSecond = 1'780'272'000;  // 2026-06-01
constexpr int kEvents = 4000;

// Three days of events, some late, with negative, fractional and missing values.
std::string make_events() {
  const std::vector<std::string> services{R"("api")", R"("it's")", "200",  R"("200.0")",
                                          "null",     R"("é \"")", "true", R"("%")"};
  std::mt19937_64 random(7);
  std::string lines;
  for (int i = 0; i < kEvents; ++i) {
    const auto below = [&](uint64_t limit) { return static_cast<int64_t>(random() % limit); };
    const int64_t second = kFirstSecond + i * 65 - (i % 50 == 0 ? below(90'000) : 0);
    const std::array draws{below(1000),    below(8),
                           below(3),       below(3000),
                           below(200'000), below(1 + static_cast<uint64_t>(below(200))),
                           below(5000)};
    lines += fmt::format(
        R"({{"ts":{}.{:03},"service":{},"Zone \"a\"":{},"user":{},"delta":{},"select":"/{}",)"
        R"("a":{{"b":{}}}}})"
        "\n",
        second, draws[0], services[static_cast<size_t>(draws[1])], draws[2], draws[3],
        i % 7 == 0 ? "null" : fmt::format("{}e-2", draws[4] - 80'000), draws[5], draws[6]);
  }
  return lines;
}

using Change = std::function<void(Answer&)>;

// `change` is made to each answer to `aggregate`.
AuditReport run_audit(const std::string& settings, uint64_t seed = 1,
                      const std::string& aggregate = "", const Change& change = {}) {
  Schema schema = read_schema(Yaml::parse(settings, "schema"));
  schema.complete();
  const TemporaryFolder folder;
  File(folder.path("log"), O_WRONLY | O_CREAT).write(make_events());
  const std::vector<Probe> probes = make_probes(schema);
  const auto column =
      static_cast<size_t>(std::ranges::find(probes, aggregate, &Probe::sql) - probes.begin());

  AuditOptions options;
  options.ingest.inputs = {folder.path("log")};
  options.ingest.pipeline.worker.clock = [] { return kFirstSecond * kSecond + 30 * kDay; };
  options.scopes = 100;
  options.seed = seed;
  options.ask = [&](Snapshot& file, std::string_view sql, Time now) {
    Result result = run_query(file, sql, now);
    if (change) change(std::get<Answer>(result.rows.at(0).at(column)));
    return result;
  };
  return audit(schema, options, std::atomic<bool>());
}

void check_passes(const std::string& settings, uint64_t seed, size_t aggregates) {
  const AuditReport report = run_audit(settings, seed);
  CHECK(report.ingest.tally.accepted == kEvents);
  CHECK(report.scores.size() == aggregates);
  for (const Score& score : report.scores) {
    INFO(score.aggregate, ": ", score.first_miss);
    CHECK(score.asked == 10 * report.replays);
    CHECK(report.passes(score));
  }
  CHECK(report.passed());
}

// The audit fails, and on that aggregate alone.
void check_catches(const std::string& sketch, const std::string& aggregate, const Change& change) {
  CAPTURE(aggregate);
  const AuditReport report =
      run_audit(fmt::format("{{tiers: [6h:forever, 1d:forever], sketches: ['{}']}}", sketch), 1,
                aggregate, change);
  CHECK(!report.passed());
  for (const Score& score : report.scores) {
    CHECK(report.passes(score) == (score.aggregate != aggregate));
    if (!report.passes(score))
      CHECK(score.first_miss.find("WHERE ts >= '2026-") != std::string::npos);
  }
}

Change narrowed_to(double share) {
  return [share](Answer& answer) {
    auto& [value, lower, upper] = answer.interval;
    lower = value - (value - lower) * share;
    upper = value + (upper - value) * share;
  };
}

const std::string kEveryKind = R"(
dims: [service, 'Zone "a"']
sketches: [user:distinct:7, delta:quantile:16, delta:stats, a.b:histogram:2, select:topk:5,
           select:topk:5:by=delta, select:topk:5:by=a.b, user:set:16, user:frequency,
           delta:frequency, select:bloom:100, user:tdigest:10, select:distinct:hash=redis,
           a.b:distinct:7:hash=postgres]
)";
constexpr size_t kAggregatesOfEveryKind = 25;

TEST_CASE("the audit passes on every kind of sketch") {
  check_passes(kEveryKind + "tiers: [6h:forever, 1d:forever]", 1, kAggregatesOfEveryKind);
}

TEST_CASE("the audit passes where most tuples overflow") {
  check_passes(kEveryKind + "tiers: [1h:forever, 1d:forever]\nmax_tuples: 3", 2,
               kAggregatesOfEveryKind);
}

TEST_CASE("the audit passes where events have expired") {
  check_passes(kEveryKind + "tiers: [10m:1h, 1h:6h, 1d:1d]\ntimezone: Asia/Kathmandu", 3,
               kAggregatesOfEveryKind);
}

TEST_CASE("the audit asks again, and passes, after two unlucky seeds") {
  int asked = 0;
  const AuditReport report = run_audit("{tiers: [1d:forever], sketches: ['user:distinct:7']}", 1,
                                       "approx_count_distinct(user)", [&](Answer& answer) {
                                         if (asked++ < 20)
                                           answer = Answer::of({-2, -3, -1}, Bound::k95);
                                       });
  CHECK(report.passed());
  CHECK(report.replays > 10);
}

TEST_CASE("the audit fails when a certain bound is narrowed") {
  check_catches("delta:stats", "count(*)", narrowed_to(0));
  check_catches("delta:histogram", "percentile(delta, .90)", narrowed_to(0.8));
  check_catches("delta:stats", "sum(delta)",
                [](Answer& answer) { answer.interval.lower += 0.001; });
}

TEST_CASE("the audit fails when a ranking's bounds are narrowed") {
  const std::string top = R"(top("select", 10))";
  check_catches("select:topk:5", top, [](Answer& answer) { answer.ranking->unlisted_upper = 0; });
  check_catches("select:topk:5", top, [](Answer& answer) {
    for (RankedKey& key : answer.ranking->keys) key.weight.lower = key.weight.upper;
  });
}

TEST_CASE("the audit fails when a 95% bound is narrowed") {
  check_catches("user:distinct:7", "approx_count_distinct(user)", narrowed_to(0.5));
  check_catches("delta:quantile:16", "percentile(delta, .50)", narrowed_to(0.2));
}

TEST_CASE("the audit fails when an overlap, a frequency or a yes is wrong") {
  check_catches("user:set:64", "approx_count_intersect(user, BEFORE, AFTER)", narrowed_to(0.3));
  check_catches("user:set:64", "approx_count_difference(user, BEFORE, AFTER)", narrowed_to(0.3));
  check_catches("user:frequency", "approx_frequency(user, KEY)",
                [](Answer& answer) { answer.interval.upper = answer.interval.lower; });
  check_catches("user:bloom", "might_contain(user, KEY)",
                [](Answer& answer) { answer.interval = {}; });
}

TEST_CASE("the audit allows no miss to an answer that claims more than 95%") {
  for (const Answer& wrong : {Answer::of(Interval::exactly(-1), Bound::kExact),
                              Answer::of({-2, -3, -1}, Bound::kCertain), Answer::null("unknown")}) {
    int asked = 0;
    check_catches("user:distinct:7", "approx_count_distinct(user)", [&](Answer& answer) {
      if (asked++ == 0) answer = wrong;
    });
  }
}

}  // namespace
}  // namespace sketchdb
