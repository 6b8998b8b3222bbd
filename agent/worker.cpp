#include "agent/worker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "model/text.h"

namespace sketchdb {
namespace {

constexpr uint64_t kExamplesPerReason = 3;
constexpr size_t kMostKeysShown = 12;

}  // namespace

size_t ChunkReport::memory() const {
  size_t bytes = sizeof *this + tally.fields.size() * sizeof(FieldTally);
  for (const Rejection& one : rejections) bytes += sizeof one + one.text.size() + one.detail.size();
  return bytes;
}

Worker::Worker(const Schema& schema, const Calendar& calendar, const WorkerOptions& options)
    : schema_(schema),
      calendar_(calendar),
      options_(options),
      events_(schema, calendar),
      format_(make_format(schema, events_.keys())) {
  const auto item = [&](const std::string& field) {
    return &events_.event().fields[schema.place_of(field)];
  };
  for (const SketchSpec& sketch : schema.sketches) {
    feeds_.push_back({item(sketch.field), sketch.weight.empty() ? nullptr : item(sketch.weight),
                      sketch.kind->reads});
  }
}

ChunkReport Worker::fold(const Chunk& chunk, CellTable& cells) {
  cells_ = &cells;
  now_ = options_.clock();
  if (chunk.origin != report_.origin) looked_for_lookalikes_ = false;
  report_ = {chunk.origin, {}, {}};
  if (chunk.too_long) {
    reject(chunk.lines, Reason::kLineTooLong, "a line has at most 1 MiB");
  } else {
    format_->parse(chunk.lines, *this);
  }
  report_.tally.fields = events_.take_tallies();
  return {chunk.origin, std::move(report_.tally), std::move(report_.rejections)};
}

void Worker::record(std::string_view line, std::span<const std::string_view> values) {
  if (const std::optional<Reason> reason = events_.read(values, now_)) [[unlikely]] {
    return reject(line, *reason, wants_rejection(*reason) ? explain(*reason, line, values[0]) : "");
  }
  const Event& event = events_.event();
  if (!bucket_.contains(event.time))
    bucket_ = calendar_.bucket(event.time, schema_.tiers[0].period());
  Cell& cell = cells_->at(bucket_, event.tuple);
  ++cell.events;
  cell.times.cover({event.time, event.time + 1});
  Slot* slot = cell.slots.data();
  for (const Feed& feed : feeds_) {
    const double weight = feed.weight != nullptr ? feed.weight->number : 1;
    if (has_value(*feed.item, feed.reads) && !std::isnan(weight))
      slot->sketch->add(*feed.item, weight);
    ++slot;
  }
  ++report_.tally.accepted;
  if (!looked_for_lookalikes_) find_lookalikes(line);
  if (options_.on_event) options_.on_event(event);
}

bool Worker::wants_rejection(Reason reason) const {
  return options_.keep_all_rejections ||
         report_.tally.reasons[static_cast<size_t>(reason)] < kExamplesPerReason;
}

void Worker::reject(std::string_view line, Reason reason, std::string_view detail) {
  if (wants_rejection(reason)) {
    report_.rejections.push_back({report_.origin->name, report_.tally.lines() + 1, reason,
                                  std::string(detail), std::string(line)});
  }
  ++report_.tally.reasons[static_cast<size_t>(reason)];
}

std::string Worker::explain(Reason reason, std::string_view line, std::string_view time) const {
  if (reason == Reason::kMissingTime) {
    std::vector<std::string> keys = format_->keys_in(line);
    if (std::ranges::count(keys, schema_.time_field) > 0)
      return quote(schema_.time_field) + " is empty";
    if (keys.size() > kMostKeysShown) {
      keys.resize(kMostKeysShown);
      keys.emplace_back("...");
    }
    return fmt::format("no key {}; name the time's key with --time (the line has: {})",
                       quote(schema_.time_field),
                       printable(fmt::format("{:.300}", fmt::format("{}", fmt::join(keys, ", ")))));
  }
  const std::string shown = time == kStructured ? "an object or a list" : quote(time);
  if (reason == Reason::kFutureTime)
    return shown + " is more than a day ahead of this machine's clock";
  if (reason == Reason::kAmbiguousTime) {
    return shown +
           " can be read in more than one way; settle it with --time-format, such as '%m/%d/%Y "
           "%H:%M' or epoch_s";
  }
  if (!schema_.time_format.empty()) {
    return fmt::format("{} does not fit the time format {}", shown, quote(schema_.time_format));
  }
  return shown + " is not a time since 1900 in a known spelling; describe it with --time-format";
}

void Worker::find_lookalikes(std::string_view line) {
  looked_for_lookalikes_ = true;
  const std::vector<std::string> present = format_->keys_in(line);
  std::vector<std::string> spare = present;
  std::erase_if(
      spare, [&](const std::string& key) { return std::ranges::count(events_.keys(), key) > 0; });
  for (const Field& field : schema_.fields) {
    if (std::ranges::count(present, field.from) > 0) continue;
    const auto nested = std::ranges::find_if(
        spare, [&](const std::string& key) { return key.ends_with("." + field.from); });
    const std::string_view key =
        nested != spare.end() ? std::string_view(*nested) : nearest_name(field.from, spare);
    if (!key.empty()) report_.tally.lookalikes[field.name] = key.substr(0, 256);
  }
}

}  // namespace sketchdb
