#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "cli/command.h"
#include "cli/terminal.h"
#include "model/schema_yaml.h"
#include "model/text.h"
#include "query/grid.h"
#include "store/outbox.h"
#include "store/snapshot.h"

namespace sketchdb {
namespace {

std::string span_text(Span span, const Calendar& calendar) {
  return fmt::format("{} to {}", calendar.literal(span.from), calendar.literal(span.to - 1));
}

// In one unit, such as "90s" or "3h".
std::string age(Duration duration) {
  for (const Duration unit : {kDay, kHour, kMinute}) {
    if (duration >= 2 * unit) return format_duration(duration - duration % unit);
  }
  return fmt::format("{}s", std::max<Duration>(duration, 0) / kSecond);
}

std::string schema_part(const Schema& schema) {
  Grid grid;
  grid.add({"time", fmt::format("{}, in {}", schema.time_field, schema.timezone)});
  grid.add(
      {"format", schema.format + (schema.envelope.empty() ? "" : ", inside " + schema.envelope)});
  if (!schema.where.empty()) grid.add({"where", printable(schema.where)});
  if (!schema.trusted_proxies.empty())
    grid.add({"proxies", fmt::format("{}", fmt::join(schema.trusted_proxies, ", "))});
  grid.add({"dims", schema.dims.empty()
                        ? "none"
                        : fmt::format("{} (at most {} in a bucket)", fmt::join(schema.dims, ", "),
                                      counted(schema.max_tuples, "tuple"))});
  std::string label = "sketches";
  for (const SketchSpec& sketch : schema.sketches)
    grid.add({std::exchange(label, {}), sketch.text()});
  label = "fields";
  for (const Field& field : schema.fields) {
    const std::string unit = field.stored_unit();
    std::string from = field.from;
    for (const std::string& more : field.with) from += " and " + more;
    grid.add({std::exchange(label, {}),
              fmt::format(
                  "{}: {}{}{}", field.name, field_type_name(field.type.value_or(FieldType::kText)),
                  unit.empty() ? "" : " in " + unit, from == field.name ? "" : ", from " + from)});
  }
  if (!schema.salt_fingerprint.empty())
    grid.add({"salt", "fingerprint " + schema.salt_fingerprint});
  return grid.text();
}

// At this rate of events, how large the tier grows: when full, or else each year.
std::string projection(const Tier& tier, const TierCensus& census) {
  if (census.cells == 0) return "-";
  const Duration spanned = std::max(census.times.to - census.times.from,
                                    static_cast<Duration>(census.buckets) * tier.width);
  const double bytes = static_cast<double>(census.bytes) *
                       static_cast<double>(tier.keep.value_or(365 * kDay)) /
                       static_cast<double>(spanned);
  return byte_size(static_cast<uint64_t>(std::min(bytes, 1e18))) +
         (tier.keep ? " when full" : " a year");
}

void add_delivery(Snapshot& file, Grid& facts) {
  for (const Contact& contact : file.tables().contacts()) {
    const Time time = contact.time - contact.time % kSecond;
    facts.add(
        {"sender", fmt::format("{}: last contact {}, {} ago", printable(contact.sender),
                               file.calendar().literal(time), age(system_time() - contact.time))});
  }
  const Outbox outbox(file.database(), file.tables());
  const OutboxState& state = outbox.state;
  if (state.limit == 0) return;
  facts.add(
      {"outbox",
       fmt::format("{} of {} in {}, as {}{}", byte_size(state.bytes), byte_size(state.limit),
                   counted(state.added - state.removed, "batch", "batches"), quote(state.sender),
                   state.dropped == 0 ? "" : "; " + with_commas(state.dropped) + " dropped")});
}

std::string contents_part(Snapshot& file) {
  const State& state = file.state();
  const Calendar& calendar = file.calendar();
  Grid tiers;
  tiers.add({"tier", "cells", "events", "bytes", "per cell", "projected", "holds"});
  for (size_t column = 1; column <= 4; ++column) tiers.align_right(column);
  uint64_t overflow = 0;
  for (size_t i = 0; i < file.schema().tiers.size(); ++i) {
    const Tier& tier = file.schema().tiers[i];
    const TierCensus census = file.tables().census(i, kAllTime);
    overflow = std::max(overflow, census.overflow_events);
    tiers.add(
        {tier.text(), with_commas(census.cells), with_commas(census.events),
         byte_size(census.bytes), byte_size(census.bytes / std::max<uint64_t>(census.cells, 1)),
         projection(tier, census), census.cells == 0 ? "" : span_text(census.times, calendar)});
  }

  Grid facts;
  const int64_t size =
      file.database().integer("PRAGMA page_count") * file.database().integer("PRAGMA page_size");
  facts.add({"size", fmt::format("{}, format version {}", byte_size(static_cast<uint64_t>(size)),
                                 kFormatVersion)});
  facts.add({"events", state.seen.empty() ? "0"
                                          : fmt::format("{}, from {}", with_commas(state.events),
                                                        span_text(state.seen, calendar))});
  if (!state.imported.empty())
    facts.add({"imports", fmt::format("sketches from {}, whose events are not counted",
                                      span_text(state.imported, calendar))});
  if (state.expired_events > 0) {
    facts.add({"expired", fmt::format("{}, from {}", with_commas(state.expired_events),
                                      span_text(state.expired, calendar))});
  }
  if (overflow > 0) {
    facts.add({"overflow", fmt::format("{}, since {} takes too many values",
                                       counted(overflow, "event"), state.crowded_dimension)});
  }
  const std::vector<Gap> gaps = file.tables().gaps();
  if (gaps.empty()) facts.add({"gaps", "none"});
  for (const Gap& gap : gaps)
    facts.add({"gap", fmt::format("{}: {}", span_text(gap.times, calendar), printable(gap.cause))});
  add_delivery(file, facts);
  return facts.text() + "\n" + tiers.text();
}

}  // namespace

Run info_command(Options& options) {
  struct Arguments {
    std::string file;
    bool yaml = false;
  };
  const auto given = std::make_shared<Arguments>();
  options.describe("Show a file's schema, span, size, gaps and senders",
                   "  sketchdb info traffic.sk\n"
                   "  sketchdb info traffic.sk --yaml > schema.yaml");
  options.required("FILE", given->file, "The database; it may be in use");
  options.flag("--yaml", given->yaml, "Print only the schema, as --schema takes it");
  return [given] {
    Snapshot file(given->file);
    // An agent's state has a schema only for what it ships.
    const Schema schema = read_header(Outbox(file.database(), file.tables()).header());
    print(given->yaml ? write_schema(schema) : schema_part(schema) + "\n" + contents_part(file));
    return 0;
  };
}

}  // namespace sketchdb
