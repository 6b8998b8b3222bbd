#include "agent/worker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "model/text.h"

namespace sketchdb {
namespace {

constexpr size_t kMostKeysShown = 12;
constexpr size_t kEventsPerTrim = 1500;

}  // namespace

size_t ChunkReport::memory() const {
  size_t bytes = sizeof *this + tally.fields.size() * 2 * sizeof(FieldTally);
  for (const Rejection& one : rejections) bytes += sizeof one + one.text.size() + one.detail.size();
  return bytes;
}

Worker::Worker(const Schema& schema, const Calendar& calendar, const WorkerOptions& options)
    : schema_(schema),
      calendar_(calendar),
      options_(options),
      reader_(schema, calendar),
      format_(make_format(schema, reader_.keys())) {
  const auto column = [&](const std::string& field) {
    return field.empty() ? nullptr : reader_.events().fields[schema.place_of(field)].data();
  };
  for (const SketchSpec& sketch : schema.sketches)
    columns_.push_back({column(sketch.field), column(sketch.weight)});
}

ChunkReport Worker::fold(const Chunk& chunk, CellTable& cells) {
  cells_ = &cells;
  postmarks_ = chunk.postmarks;
  now_ = options_.clock();
  if (chunk.origin != report_.origin) looked_for_lookalikes_ = false;
  report_ = {chunk.origin, {}, {}};
  if (chunk.too_long) {
    reject(chunk.lines, Reason::kLineTooLong, "a line has at most 1 MiB");
  } else {
    format_->parse(chunk.lines, *this);
  }
  report_.tally.fields = reader_.take_tallies();
  return {chunk.origin, std::move(report_.tally), std::move(report_.rejections)};
}

ChunkReport Worker::fold(const Records& records, CellTable& cells) {
  cells_ = &cells;
  now_ = options_.clock();
  looked_for_lookalikes_ = true;
  if (!report_.origin) report_.origin = std::make_shared<Origin>();
  take(records);
  report_.tally.fields = reader_.take_tallies();
  return std::exchange(report_, {report_.origin, {}, {}});
}

void Worker::take(const Records& records) {
  const Events& events = reader_.events();
  StandIn stand_in;
  if (!postmarks_.empty())
    stand_in = [&](size_t row) { return postmarks_[report_.tally.lines() + row].time; };
  for (size_t row = 0; row < records.size(); ++row) {
    const auto [passed, reason, time, stand_ins] = reader_.read(records, row, now_, stand_in);
    report_.tally.stand_in_times += stand_ins;
    report_.tally.filtered += passed - events.size;
    if (events.size > 0) {
      fold_events(events);
      if (!looked_for_lookalikes_) find_lookalikes(records.line(row));
    }
    row += passed;
    if (!reason) return;
    reject(records.line(row), *reason,
           wants_detail(*reason) ? explain(*reason, records.line(row), time) : "");
  }
}

void Worker::fold_events(const Events& events) {
  const size_t count = events.size;
  ColumnOf<const Slot*> slots;
  CellTable& cells = *cells_;
  Span bucket = bucket_;
  for (size_t row = 0; row < count; ++row) {
    const Time time = events.times[row];
    if (!bucket.contains(time)) bucket = calendar_.bucket(time, schema_.tiers[0].period());
    Cell& cell = cells.at(bucket, events.tuples[row], KeyStart::of_padded(events.tuples[row]));
    ++cell.events;
    cell.times.cover({time, time + 1});
    slots[row] = cell.slots.data();
  }
  bucket_ = bucket;

  ColumnOf<Sketch*> targets;
  for (size_t i = 0; i < columns_.size(); ++i) {
    for (size_t row = 0; row < count; ++row) targets[row] = slots[row][i].sketch.get();
    schema_.sketches[i].kind->fold(
        {{targets.data(), count}, columns_[i].items, columns_[i].weights});
  }
  report_.tally.accepted += count;
  events_since_trim_ += count;
  if (events_since_trim_ >= kEventsPerTrim) {
    events_since_trim_ = 0;
    cells.trim_idle();
  }
  if (options_.on_events) options_.on_events(events);
}

bool Worker::wants_detail(Reason reason) const {
  return options_.keep_all_rejections ||
         report_.tally.reasons[static_cast<size_t>(reason)] < kExamplesPerReason;
}

void Worker::reject(std::string_view line, Reason reason, std::string_view detail) {
  if (wants_detail(reason)) {
    report_.rejections.push_back({report_.origin->name, report_.tally.lines() + 1, reason,
                                  std::string(detail), std::string(line)});
    if (!postmarks_.empty()) {
      const Postmark& mark = postmarks_[report_.tally.lines()];
      report_.rejections.back().message =
          fmt::format("partition {}, offset {}", mark.partition, mark.offset);
    }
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
      spare, [&](const std::string& key) { return std::ranges::count(reader_.keys(), key) > 0; });
  for (const Field& field : schema_.fields) {
    if (std::ranges::count(reader_.keys(), field.from) == 0 ||
        std::ranges::count(present, field.from) > 0)
      continue;
    const auto nested = std::ranges::find_if(
        spare, [&](const std::string& key) { return key.ends_with("." + field.from); });
    const std::string_view key =
        nested != spare.end() ? std::string_view(*nested) : nearest_name(field.from, spare);
    if (!key.empty()) report_.tally.lookalikes[field.name] = key.substr(0, 256);
  }
}

}  // namespace sketchdb
