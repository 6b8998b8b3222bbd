#include <doctest/doctest.h>

#include <cmath>

#include "store/backup.h"
#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

const Time kNoon = at("2026-06-01 12:00");

MergeReport merge(Sample& into, const std::string& from) {
  return into.store().merge({from}).at(0);
}

// Requires that the target is left as it was.
std::string refusal(Sample& into, const std::vector<std::string>& sources) {
  const std::string before = into.contents();
  std::string message = failure_of([&] { into.store().merge(sources); });
  CHECK(into.contents() == before);
  return message;
}

Shape with_sketches(const char* sketches) { return {.sketches = sketches}; }

std::vector<Event> visits(const std::string& users) {
  std::vector<Event> events;
  for (const char user : users) events.push_back({kNoon, "web", "200", std::string(1, user), 1, 2});
  return events;
}

TEST_CASE("disjoint files add up, and a second merge adds nothing") {
  Sample left;
  Sample right;
  left.add(visits("aaabb"));
  right.add(visits("bbccc"));
  right.store().settle();
  const MergeReport report = merge(left, right.path);
  CHECK((report.events == 5 && !report.covered));
  CHECK(left.exact("count(*)") == 10);
  CHECK(left.answer("uniq(user)").interval.value == 3);
  std::string listed;
  const Answer top = left.answer("top(user)");
  for (const RankedKey& ranked : top.ranking->keys) {
    CHECK(ranked.weight.lower == ranked.weight.upper);
    listed += ranked.key + std::to_string(static_cast<int>(ranked.weight.value));
  }
  CHECK(listed == "b4a3c3");
  CHECK(left.faults().empty());

  const std::string before = left.contents();
  CHECK(merge(left, right.path).covered);
  CHECK(merge(left, left.path).covered);
  CHECK(left.contents() == before);
}

TEST_CASE("an earlier copy is covered; a later one is refused, naming the stream") {
  Sample source;
  source.add(visits("a"));
  const std::string earlier = source.folder.path("earlier.sk");
  back_up(source.path, earlier);
  source.add(visits("b"));
  CHECK(merge(source, earlier).covered);

  Sample target;
  merge(target, earlier);
  const std::string message = refusal(target, {source.path});
  CHECK(has(message, "the stream 'sample:"));
  CHECK(has(message, "merge the sources into a new file"));
}

TEST_CASE("a source with one shared stream and one new one is refused, with all beside it") {
  Sample shared;
  Sample mixed;
  Sample fresh;
  Sample target;
  for (Sample* file : {&shared, &mixed, &fresh}) file->add(visits("a"));
  merge(mixed, shared.path);
  merge(target, shared.path);
  CHECK(has(refusal(target, {fresh.path, mixed.path}), "would count twice"));
}

TEST_CASE("one log under two names is one stream") {
  const auto read = [](Sample& file, const char* name, Position to) {
    Batch batch = batch_of(file.store().schema(), visits("a"));
    batch.ranges.push_back({name, 0, std::move(to)});
    file.store().commit(std::move(batch));
  };
  Sample whole;
  Sample start;
  Sample fork;
  read(whole, "x", {300, "first line", "digest of 300", "m1m2"});
  read(start, "y", {150, "first line", "digest of 150", "m1"});
  read(fork, "z", {400, "first line", "digest of 400", "m1n2"});
  CHECK(merge(whole, start.path).covered);
  CHECK(has(refusal(start, {whole.path}), "the stream 'y'"));
  CHECK(!merge(whole, fork.path).covered);
  CHECK(whole.exact("count(*)") == 2);
}

TEST_CASE("schemas that differ are refused, naming what differs") {
  Sample target;
  target.add(visits("a"));
  const auto field = [](Schema& schema, const char* name) -> Field& {
    return schema.fields[schema.place_of(name)];
  };
  const std::vector<std::pair<std::string, std::function<void(Schema&)>>> changes{
      {"dims", [](Schema& s) { std::swap(s.dims[0], s.dims[1]); }},
      {"timezone", [](Schema& s) { s.timezone = "Europe/Berlin"; }},
      {"tiers", [](Schema& s) { s.tiers[0].width = 5 * kMinute; }},
      {"tiers", [](Schema& s) { s.tiers.pop_back(); }},
      {"size of user:distinct", [](Schema& s) { s.sketches[0].size = 12; }},
      {"size of user:topk", [](Schema& s) { s.sketches[1].size = 11; }},
      {"size of wait_ms:histogram", [](Schema& s) { s.sketches[2].size = 4; }},
      {"salt of user:distinct", [](Schema& s) { s.salt_fingerprint = "0123456789abcdef"; }},
      {"type of status", [&](Schema& s) { field(s, "status").type = FieldType::kInt; }},
      {"type of user", [&](Schema& s) { field(s, "user").type = FieldType::kIp; }},
      {"unit of status", [&](Schema& s) { field(s, "status").unit = "code"; }},
  };
  for (const auto& [named, change] : changes) {
    Schema schema = Shape().schema();
    change(schema);
    schema.complete();
    const Sample source(schema);
    const std::string message = refusal(target, {source.path});
    INFO(message);
    CHECK(has(message, "cannot merge " + source.path + " into " + target.path));
    CHECK(has(message, named + " differs"));
  }
}

TEST_CASE("sketches are matched by name; one that a side lacks is ignored or NULL") {
  Sample target(with_sketches("user:distinct,wait_ms:stats,size:stats"));
  Sample source(with_sketches("size:stats,user:topk,user:distinct"));
  target.add({{kNoon + kDay, "web", "200", "z", 7, 9}});
  source.add(visits("ab"));
  CHECK(merge(target, source.path).ignored_sketches == std::vector<std::string>{"user:topk"});
  CHECK(target.exact("sum(size)") == 13);
  CHECK(target.answer("uniq(user)").interval.value == 3);
  CHECK(target.answer("sum(wait_ms)").reason ==
        "events before 2026-06-02 were stored without wait_ms:stats; ask for ts >= '2026-06-02'");
  CHECK(target.exact("sum(wait_ms) WHERE ts >= '2026-06-02'") == 7);
}

TEST_CASE("a fine tier is read only where both files still had it") {
  Sample target(Shape{"1m:30d,1h:90d,1d:forever"});
  Sample source(Shape{"1m:1h,1h:90d,1d:forever"});
  target.add({{kNoon}, {kNoon + 40 * kMinute}});
  source.add({{kNoon + kMinute}, {kNoon + 5 * kHour}});
  const std::string half_hour = "count(*) WHERE ts < '2026-06-01 12:30'";
  CHECK(target.exact(half_hour) == 1);
  merge(target, source.path);
  CHECK(target.answer(half_hour).interval.holds(2));
  CHECK(target.answer(half_hour).bound == Bound::kCertain);
  CHECK(target.exact("count(*) WHERE ts < '2026-06-01 13:00'") == 3);
  CHECK(target.store().schema().tiers_text() == "1m:30d,1h:90d,1d:forever");
}

TEST_CASE("what had expired from the source is a gap, and the target's own events stay") {
  Sample target(Shape{"1h:forever"});
  Sample source(Shape{"1h:1d"});
  target.add({{kNoon}});
  source.add({{kNoon}, {kNoon + 3 * kDay}});
  CHECK(merge(target, source.path).events == 1);
  const Interval count = target.answer("count(*)").interval;
  CHECK((count.lower == 2 && std::isinf(count.upper)));
  CHECK(target.exact("count(*) WHERE ts >= '2026-06-02'") == 1);
  CHECK(target.faults().empty());
}

TEST_CASE("a gap comes along") {
  Sample target;
  Sample source;
  target.add({{kNoon}});
  source.add_gap({kNoon, kNoon + kHour});
  merge(target, source.path);
  CHECK(std::isinf(target.answer("count(*)").interval.upper));
}

}  // namespace
}  // namespace sketchdb::sample
