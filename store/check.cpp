#include "store/check.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "model/parcel.h"
#include "model/text.h"
#include "store/outbox.h"

namespace sketchdb {
namespace {

constexpr size_t kMostFaults = 20;

class Checker {
 public:
  explicit Checker(Snapshot& file) : file_(file), tables_(file.tables()) {}

  CheckReport run() {
    attempt([&] {
      Rows rows = file_.database().select("PRAGMA integrity_check");
      while (rows.next()) {
        if (rows.bytes(0) != "ok") fault("SQLite reports: " + printable(rows.bytes(0)));
      }
    });
    attempt([&] { tables_.each_stream([&](const Stream& /*stream*/) { ++report_.streams; }); });
    attempt([&] { tables_.gaps(); });
    attempt([&] { check_outbox(); });
    for (size_t tier = 0; tier < file_.schema().tiers.size(); ++tier) {
      attempt([&] { check_tier(tier); });
    }
    const State& state = file_.state();
    if (report_.faults.empty() && topmost_events_ != state.events - state.expired_events) {
      fault(fmt::format("the cells hold {} events, and the file should hold {}", topmost_events_,
                        state.events - state.expired_events));
    }
    return report_;
  }

 private:
  void fault(std::string what) {
    if (report_.faults.size() < kMostFaults) report_.faults.push_back(std::move(what));
  }

  template <typename Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const Error& error) {
      fault(error.what());
    }
  }

  void check_outbox() {
    Outbox outbox(file_.database(), tables_);
    for (uint64_t number = outbox.state.removed + 1; const auto entry = outbox.entry(number);
         ++number) {
      try {
        Parcel::decode(entry->parcel);
      } catch (const Error& error) {
        fault(fmt::format("entry {} of the outbox: {}", number, error.what()));
      }
    }
  }

  void check_cell(const StoredCell& cell) {
    const Schema& schema = file_.schema();
    const std::vector<TierMarks>& marks = file_.state().marks;
    const bool early = cell.bucket.from < marks[cell.tier].complete_from;
    const bool late = cell.tier > 0 && cell.bucket.from >= marks[cell.tier - 1].rolled_to;
    if (early || late || cell.inputs() == 0 || cell.times.empty() ||
        cell.bucket.overlap(cell.times) != cell.times) {
      fault(tables_.describe(cell) + " lies outside its bucket or its tier");
    }
    if (!cell.is_overflow()) tuple_values(cell.tuple, schema.dims.size());
    tables_.load(cell);
  }

  void check_tier(size_t tier) {
    const std::vector<TierMarks>& marks = file_.state().marks;
    std::map<Time, uint64_t> own;
    std::map<Time, uint64_t> by_parent;
    tables_.scan(tier, kAllTime, [&](const StoredCell& cell) {
      ++report_.cells;
      attempt([&] { check_cell(cell); });
      const Time start = cell.bucket.from;
      if (tier > 0 && start >= marks[tier - 1].complete_from) own[start] += cell.events;
      if (start >= marks[tier].rolled_to) {
        topmost_events_ += cell.events;
      } else {
        const Period parent = file_.schema().tiers.at(tier + 1).period();
        by_parent[file_.calendar().bucket(start, parent).from] += cell.events;
      }
    });
    if (own != std::exchange(children_by_parent_, by_parent) && report_.faults.empty()) {
      fault(fmt::format("the {} cells do not hold the same events as their children",
                        width_name(file_.schema().tiers[tier].width)));
    }
  }

  Snapshot& file_;
  Tables& tables_;
  CheckReport report_;
  uint64_t topmost_events_ = 0;  // In cells that no parent holds.
  std::map<Time, uint64_t> children_by_parent_;
};

}  // namespace

CheckReport check_file(Snapshot& file) { return Checker(file).run(); }

}  // namespace sketchdb
