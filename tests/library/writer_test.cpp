#include "include/sketchdb/sketchdb.h"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>

#include "agent/ingest.h"
#include "sinks/file_sink.h"
#include "tests/support/sample_file.h"

namespace sketchdb {
namespace {

using namespace std::chrono_literals;
using sample::failure_of;
using sample::has;

constexpr Writer::TimePoint kNoon{1'780'315'200s};
constexpr const char* kSchema =
    "{dims: [site], sketches: ['n:stats', 'user:distinct', 'user:topk']}";

struct NewFile {
  explicit NewFile(std::string_view schema = kSchema) { create(path, schema); }

  Estimate ask(const std::string& aggregate) const {
    return std::get<Estimate>(query(path, "SELECT " + aggregate).rows.at(0).at(0));
  }
  double value(const std::string& aggregate) const { return ask(aggregate).value.value_or(0); }

  const TemporaryFolder folder;
  const std::string path = folder.path("f.sk");
};

// Until it is destroyed, no file can be written to.
class FullDisk {
 public:
  FullDisk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit none{0, usual_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &none);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  sighandler_t handler_;
  rlimit usual_{};
};

TEST_CASE("events give the same answers as their lines do through ingest") {
  const char* schema = "{preset: web, where: \"path != '/skip'\", timezone: Europe/Berlin}";
  const NewFile added(schema);
  const NewFile ingested(schema);
  const std::string log = ingested.folder.path("log");
  {
    Writer writer(added.path);
    std::ofstream lines(log);
    for (int i = 0; i < 5000; ++i) {
      const std::string ip =
          fmt::format(fmt::runtime(i % 2 == 0 ? "10.0.{}.7" : "::ffff:10.0.{}.7"), i % 251);
      const std::string path = i % 9 == 0 ? "/skip" : fmt::format("/café/{}.js?t={}", i % 7, i);
      const std::string agent = i % 3 == 0 ? "a bot, with a raw \xe9" : "Mozilla/5.0";
      const std::string host = i % 4 == 0 ? "\xe9" : "A.example";
      const double latency = i / 7.0;
      writer.add(kNoon + i * 31s, {{"ip", ip},
                                   {"path", path},
                                   {"agent", agent},
                                   {"host", host},
                                   {"status", 200 + i % 2},
                                   {"bytes", i * 1000ULL},
                                   {"latency_ms", latency}});
      lines << fmt::format(
          R"({{"ts":{},"ip":"{}","path":"{}","agent":"{}","host":"{}","status":"{}",)"
          R"("bytes":{},"latency_ms":{}}})"
          "\n",
          1'780'315'200 + i * 31, ip, path, agent, host, 200 + i % 2, i * 1000, latency);
    }
    const Flushed flushed = writer.flush();
    CHECK(flushed.events == 4444);
    CHECK(flushed.skipped == 556);
  }
  {
    FileSink file(ingested.path, system_time);
    const std::atomic<bool> stop = false;
    ingest(file.schema(), file, {{log}, "", {}, {}}, stop);
    file.settle();
  }
  const char* sql =
      "SELECT day, host, status, bot, static, count(*), uniq(ip), uniq(visitor), top(path, 3), "
      "sum(bytes), max(latency_ms), percentile(latency_ms, .9) GROUP BY 1, 2, 3, 4, 5";
  CHECK(query_text(added.path, sql, "csv") == query_text(ingested.path, sql, "csv"));
  CHECK(added.value("uniq(ip)") == doctest::Approx(251).epsilon(0.01));
}

TEST_CASE("a file for an access log takes its variables as keys") {
  const NewFile file("schema: {preset: nginx, envelope: cri}");
  Writer(file.path).add(kNoon, {{"request", "GET /a?b HTTP/1.1"}, {"request_time", 0.25}});
  CHECK(file.value("max(latency_ms)") == 250);
  CHECK(file.ask("top(path, 1)").keys.at(0).key == "/a");
}

TEST_CASE("a number is the same key as its shortest text") {
  const NewFile file("{sketches: ['user:topk:5000']}");
  Writer writer(file.path);
  std::vector<double> numbers{0, -2.5, 1e5, 1e9, 1e22, 1e-7, 0.1 + 0.2, 999'999'999.999, -1.7e-308};
  for (int i = 1; i <= 2100; ++i) numbers.push_back(i / 2000.0);
  for (const double number : numbers) {
    writer.add(kNoon, {{"user", number}});
    writer.add(kNoon, {{"user", fmt::format("{}", number)}});
  }
  writer.flush();
  const std::vector<TopKey> keys = file.ask("top(user, 5000)").keys;
  CHECK(keys.size() == numbers.size());
  CHECK(keys.back().lower == 2);
}

TEST_CASE("a refused event leaves no trace, and costs no other") {
  const NewFile file;
  Writer writer(file.path);
  const std::string huge(kLongestLine + 1, 'x');
  const auto refusal = [&](Writer::TimePoint time, const KeyValue& last) {
    writer.add(kNoon, {{"n", 1}});
    return failure_of([&] { writer.add(time, {{"site", "refused"}, {"n", 1000}, last}); });
  };
  for (int round = 0; round < 3; ++round) {
    CHECK(has(refusal(kNoon, {"usr", 1}), "no key 'usr'; did you mean 'user'?"));
    CHECK(has(refusal(kNoon, {"n", 2}), "the key 'n' twice"));
    CHECK(has(refusal(kNoon, {"user", huge}), "'user' is over 1 MiB"));
    CHECK(has(refusal(Writer::TimePoint(-1s), {"user", 1}), "before 1970"));
    CHECK(has(refusal(std::chrono::system_clock::now() + 25h, {"user", 1}), "over a day ahead"));
  }
  CHECK(writer.flush().events == 15);
  CHECK(file.value("sum(n) WHERE site IS NULL") == 15);
  CHECK(file.value("count(*)") == 15);
}

TEST_CASE("missing and bad values leave the event counted") {
  const NewFile file;
  Writer writer(file.path, {"", true});
  const char* none = nullptr;
  for (const KeyValue& n : {KeyValue("n", NAN),
                            {"n", HUGE_VAL},
                            {"n", "many"},
                            {"n", none},
                            {"n", "-"},
                            {"n", std::optional<int>()},
                            {"n", std::optional(3)},
                            {"n", "4"}})
    writer.add(kNoon, {{"other", 1}, n});
  const Flushed flushed = writer.flush();
  CHECK(flushed.events == 8);
  CHECK(flushed.bad_values == std::map<std::string, uint64_t>{{"n", 3}});
  CHECK(file.value("avg(n)") == 3.5);
  CHECK(writer.flush().events == 0);
}

TEST_CASE("a table has typed keys, bounds, and a reason for NULL") {
  const NewFile file("{dims: [site], sketches: ['n:stats', 'user:topk'], max_tuples: 2}");
  Writer writer(file.path);
  for (const char* site : {"a", "a", "a", "", "", "z"})
    writer.add(kNoon + 5s, {{"site", site}, {"user", true}});
  CHECK(writer.flush().overflowed == 1);

  const Table table =
      query(file.path, "SELECT minute, site, count(*) AS n GROUP BY 1, 2 ORDER BY site");
  CHECK(table.columns == std::vector<std::string>{"minute", "site", "n"});
  REQUIRE(table.rows.size() == 3);
  CHECK(std::get<Writer::TimePoint>(table.rows[0][0]) == kNoon);
  CHECK(std::get<std::string>(table.rows[0][1]) == "a");
  CHECK(std::get<Estimate>(table.rows[0][2]).lower == 3);
  CHECK(std::get<Estimate>(table.rows[0][2]).upper == 4);
  CHECK(std::holds_alternative<Table::Null>(table.rows[1][1]));
  CHECK(std::holds_alternative<Table::Overflow>(table.rows[2][1]));
  CHECK(!table.notes.empty());

  CHECK(file.ask("top(user, 1)").keys.at(0).key == "true");
  CHECK(file.ask("top(user, 1)").keys.at(0).lower == 6);
  CHECK(!file.ask("sum(n)").value);
  CHECK(!file.ask("sum(n)").reason.empty());
  CHECK_THROWS_AS(query(file.path, "SELECT count(DISTINCT user)"), UsageError);
  CHECK_THROWS_AS(query(file.folder.path("absent.sk"), "SELECT count(*)"), Error);
}

TEST_CASE("through a full disk, every event that was taken is stored once") {
  const NewFile file;
  Writer writer(file.path, {"", false, 20'000});
  uint64_t taken = 0;
  uint64_t refused = 0;
  const auto add_some = [&] {
    for (int i = 0; i < 600; ++i) {
      const bool failed =
          !failure_of([&] { writer.add(kNoon + i * 1min, {{"n", taken}}); }).empty();
      ++(failed ? refused : taken);
    }
  };
  add_some();
  CHECK(file.value("count(*)") > 0);  // With no flush.
  std::string failure;
  {
    const FullDisk full;
    add_some();
    failure = failure_of([&] { writer.flush(); });
  }
  CHECK(has(failure, "f.sk"));
  CHECK(refused > 1);
  add_some();
  CHECK(writer.flush().events == taken);
  CHECK(file.value("count(*)") == taken);
  CHECK(file.value("sum(n)") == taken * (taken - 1) / 2);
}

TEST_CASE("each writer is a stream of its own, so equal runs add up and a merge counts once") {
  const NewFile east;
  const NewFile west;
  const NewFile other("{dims: [region]}");
  for (const NewFile* file : {&east, &east, &west}) Writer(file->path).add(kNoon, {{"n", 1}});

  Writer writer(west.path);
  CHECK_THROWS_AS(Writer{west.path}, Error);
  writer.add(kNoon, {{"n", 10}});
  CHECK(has(failure_of([&] { writer.merge({east.path, other.path}); }), "dims"));
  CHECK(writer.merge({east.path}) == 2);
  CHECK(writer.merge({east.path}) == 0);
  writer.flush();
  CHECK(west.value("sum(n)") == 13);
}

TEST_CASE("another thread sees whole commits") {
  const NewFile file;
  auto writing = std::async(std::launch::async, [writer = Writer(file.path)]() mutable {
    for (int i = 1; i <= 6000; ++i) {
      writer.add(kNoon, {{"n", 1}});
      if (i % 300 == 0) writer.flush();
    }
  });
  while (writing.wait_for(1ms) != std::future_status::ready)
    CHECK(std::fmod(file.value("count(*)"), 300) == 0);
  CHECK(file.value("count(*)") == 6000);
}

TEST_CASE("create refuses a wrong schema and an existing file, and a salt is needed again") {
  const NewFile file;
  const std::string path = file.folder.path("salted.sk");
  CHECK(has(failure_of([&] { create(path, "dim: [a]"); }), "schema:1: unknown key 'dim'"));
  CHECK(!std::filesystem::exists(path));
  CHECK_THROWS_AS(create(file.path, kSchema), Error);

  const std::string salt = file.folder.path("salt");
  std::ofstream(salt) << "a secret that is long enough";
  create(path, kSchema, salt);
  CHECK(has(failure_of([&] { Writer{path}; }), "salt"));
  Writer writer(path, {salt});
  writer.add(kNoon, {{"user", 1}});
  CHECK(writer.flush().events == 1);
}

}  // namespace
}  // namespace sketchdb
