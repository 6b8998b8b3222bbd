// Plays random histories into a file and into a plain list of events, and compares their answers.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>

#include "store/check.h"
#include "tests/support/event_list.h"

namespace sketchdb::sample {
namespace {

constexpr uint64_t kAllTuples = 12;

struct Place {
  std::string zone;
  const char* start;  // Shortly before its clock changes.
};

const std::vector<Place> kPlaces{
    {"UTC", "2026-05-30"},
    {"Europe/Berlin", "2025-10-25 12:00"},
    {"America/New_York", "2025-03-08 12:00"},
    {"Australia/Lord_Howe", "2025-04-05"},
    {"America/Sao_Paulo", "2018-11-03 12:00"},
    {"America/Havana", "2023-11-04 12:00"},
    {"Asia/Kathmandu", "1985-12-31"},
};

// Each has the same widths with several retentions.
const std::vector<std::vector<std::string>> kTierSets{
    {"1m:2d,1h:90d,1d:forever", "1m:1h,1h:1d,1d:forever", "1m:3h,1h:2d,1d:4d", "1m:1m,1h:1h,1d:1d"},
    {"5m:6h,1d:forever", "5m:forever,1d:forever", "5m:1d,1d:3d"},
    {"1h:forever", "1h:2d", "1h:12h"},
    {"30s:1h,15m:12h,6h:3d,7d:forever", "30s:1d,15m:1d,6h:2d,7d:7d"},
};

class History {
 public:
  History(Dice& dice, const Shape& shape, const std::vector<std::string>& retentions, Time now)
      : dice_(dice), shape_(shape), retentions_(retentions), file_(shape) {
    file_.now = now;
    list_.may_overflow = shape.max_tuples < kAllTuples;
    may_expire_before_.resize(schema().tiers.size(), kStartOfTime);
  }

  void step(int merge_depth) {
    const int64_t choice = list_.events.empty() ? 0 : dice_.below(14);
    if (choice < 5) {
      ingest(dice_.pick<Duration>({kMinute, kHour, 5 * kHour}), 0);
    } else if (choice < 7) {
      ingest(dice_.pick<Duration>({kHour, 2 * kDay}), dice_.below(5 * kDay));
    } else if (choice == 7) {
      ingest(kHour, -dice_.below(20 * kHour));
    } else if (choice < 10) {
      settle();
    } else if (choice == 10) {
      alter();
    } else if (choice == 11) {
      file_.close();
    } else if (merge_depth > 0) {
      merge(merge_depth - 1);
    }
    check_marks();
    REQUIRE(file_.faults() == std::vector<std::string>());
    // Clocks are sometimes set back.
    file_.now += dice_.below(dice_.pick<Duration>({kMinute, 3 * kHour, 3 * kHour, 2 * kDay})) -
                 (dice_.one_in(10) ? 2 * kHour : 0);
  }

  void ask(int queries, Sightings& sightings) {
    Snapshot file(file_.path);
    std::vector<Time> times{file_.now};
    for (const Event& event : list_.events) times.push_back(event.time);
    for (int i = 0; i < queries; ++i) {
      judge(file, list_, random_query(dice_, file.schema(), file.calendar(), times), sightings);
    }
  }

 private:
  const Schema& schema() { return file_.store().schema(); }

  Event random_event(Time time) {
    Event event{time, dice_.pick<std::string>({"web", "web", "web", "api", "db", ""}),
                dice_.pick<std::string>({"200", "200", "404", "503"})};
    if (!dice_.one_in(8)) event.user = "u" + std::to_string(dice_.below(1 + dice_.below(30)));
    // Quarters add up without rounding, so that exact answers can be compared exactly.
    if (!dice_.one_in(4)) event.wait_ms = static_cast<double>(dice_.below(4000) - 500) / 4;
    if (!dice_.one_in(4)) event.size = static_cast<double>(dice_.below(100));
    return event;
  }

  void ingest(Duration length, Duration age) {
    // Many events of one tuple take the store's other path to their parents.
    const bool one_tuple = dice_.one_in(4);
    std::vector<Event> events;
    for (int64_t left = 1 + dice_.below(40); left > 0; --left) {
      Time time = file_.now - age - dice_.below(length);
      if (dice_.one_in(10)) time -= time % kHour + dice_.below(2);
      Event& event = events.emplace_back(random_event(time));
      if (one_tuple) std::tie(event.service, event.status) = std::pair("web", "200");
      list_.events.push_back({event, !schema().find_sketch("size:stats")});
    }
    file_.add(events);
  }

  Time age_reference() const {
    return std::min(file_.now, std::ranges::max(list_.events, {}, &Event::time).time);
  }

  void settle() {
    file_.store().settle();
    const Calendar calendar(shape_.zone);
    const State state = file_.state();
    const std::vector<Tier>& tiers = schema().tiers;
    for (size_t i = 0; i < tiers.size(); ++i) {
      const Period parent = tiers[std::min(i + 1, tiers.size() - 1)].period();
      const auto edge = [&](Time time) { return calendar.bucket(time, parent).from; };
      if (i + 1 < tiers.size()) REQUIRE(state.marks[i].rolled_to >= edge(age_reference()));
      if (tiers[i].keep)
        REQUIRE(state.marks[i].complete_from >= edge(age_reference() - *tiers[i].keep));
    }
  }

  Shape varied() {
    Shape shape = shape_;
    shape.tiers = dice_.pick(retentions_);
    if (dice_.one_in(4)) shape.max_tuples = dice_.pick<uint64_t>({1, 3, 6, 100});
    if (dice_.one_in(2) && !has(shape.sketches, "size")) shape.sketches += ",size:stats";
    return shape;
  }

  void alter() {
    shape_ = varied();
    file_.store().alter(shape_.schema());
    list_.may_overflow = list_.may_overflow || shape_.max_tuples < kAllTuples;
  }

  void merge(int depth) {
    Shape shape = varied();
    if (dice_.one_in(3)) shape.sketches = shape.sketches.substr(0, shape.sketches.find(",size"));
    History other(dice_, shape, retentions_, file_.now - dice_.below(4 * kDay));
    for (int64_t left = 1 + dice_.below(6); left > 0; --left) other.step(depth);
    REQUIRE(!file_.store().merge({other.file_.path}).at(0).covered);
    REQUIRE(file_.store().merge({other.file_.path}).at(0).covered);

    const Time their_horizon = other.file_.state().marks.back().complete_from;
    for (ListedEvent event : other.list_.events) {
      event.lost = event.lost || event.time < their_horizon;
      event.without_size = event.without_size || !schema().find_sketch("size:stats");
      list_.may_have_gap = list_.may_have_gap || event.lost;
      list_.events.push_back(event);
    }
    list_.may_overflow = list_.may_overflow || other.list_.may_overflow;
    for (size_t i = 0; i + 1 < may_expire_before_.size(); ++i) {
      may_expire_before_[i] = std::max(may_expire_before_[i], other.may_expire_before_[i]);
    }
  }

  // Marks only advance, and nothing goes before its retention has ended.
  void check_marks() {
    const std::vector<TierMarks> marks = file_.state().marks;
    marks_.resize(marks.size());
    for (size_t i = 0; i < marks.size(); ++i) {
      if (const auto keep = schema().tiers[i].keep) {
        may_expire_before_[i] = std::max(may_expire_before_[i], age_reference() - *keep);
      }
      REQUIRE(marks[i].complete_from <= may_expire_before_[i]);
      REQUIRE(marks[i].complete_from >= marks_[i].complete_from);
      REQUIRE(marks[i].rolled_to >= marks_[i].rolled_to);
      if (i + 1 < marks.size()) REQUIRE(marks[i].complete_from <= marks[i].rolled_to);
    }
    marks_ = marks;
  }

  Dice& dice_;
  Shape shape_;
  const std::vector<std::string>& retentions_;
  Sample file_;
  EventList list_;
  std::vector<TierMarks> marks_;
  std::vector<Time> may_expire_before_;
};

// SKETCHDB_HISTORIES asks for a longer run.
uint64_t history_count() {
  const char* wanted = std::getenv("SKETCHDB_HISTORIES");
  return wanted != nullptr ? std::stoull(wanted) : 28;
}

TEST_CASE("random histories agree with a plain list of events") {
  Sightings sightings;
  for (uint64_t seed = 0; seed < history_count(); ++seed) {
    Dice dice(seed);
    const Place& place = kPlaces[seed % kPlaces.size()];
    const std::vector<std::string>& retentions = kTierSets[seed % kTierSets.size()];
    const Shape shape{dice.pick(retentions), place.zone,
                      "user:distinct,user:topk:4,wait_ms:histogram,wait_ms:stats",
                      dice.pick<uint64_t>({2, 5, 100, 100, 100})};
    History history(dice, shape, retentions, at(place.start));
    for (int step = 0; step < 20; ++step) {
      INFO("seed ", seed, ", step ", step, ", ", shape.zone, ", ", shape.tiers);
      history.step(2);
      history.ask(10, sightings);
    }
  }
  for (const std::string kind :
       {"exact", "certain", "95%", "none", "overflow row", "too fine", "have expired",
        "outside what the file has seen", "no event matches", "had a value for",
        "were stored without size:stats", "divisor is zero"}) {
    INFO(kind);
    CHECK(sightings[kind] >= 10);
  }
}

}  // namespace
}  // namespace sketchdb::sample
