#include "sources/formats/event_reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "model/schema_yaml.h"
#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

// Earlier dates, such as Go's year 1, stand for a time that was never set.
constexpr Time kYear1900 = -25'567 * kDay;

bool is_bare(const Field& field) {
  return field.sources() == std::vector{field.name} && field.part == Part::kWhole &&
         field.extract.empty() && field.match.empty() && field.unit.empty() &&
         field.condition.empty();
}

// In an access log, `ip`, `path` and the like mean what they do in the nginx preset, unless the
// schema says where they come from or the format has a variable of that name.
void add_access_log_fields(Schema& schema) {
  if (schema.format == "ndjson" || schema.format == "regex") return;
  const std::vector<std::string> offered =
      make_format(schema, {})->all_keys().value_or(std::vector<std::string>());
  const std::vector<Field> own = std::exchange(schema.fields, preset("nginx").fields);
  std::erase_if(schema.fields, [&](const Field& usual) {
    return std::ranges::count(offered, usual.name) > 0 &&
           std::ranges::count(usual.sources(), usual.name) == 0;
  });
  for (const Field& field : own) {
    if (!is_bare(field) || !schema.find_field(field.name)) {
      schema.define(field);
      continue;
    }
    Field& usual = schema.fields[schema.place_of(field.name)];
    // Only an address can be a chain of hops; as text it is the last of them.
    if (usual.type == FieldType::kIp && field.type.value_or(FieldType::kIp) != FieldType::kIp)
      usual.from = std::exchange(usual.with, {}).back();
    if (field.type && usual.unit.empty()) usual.type = field.type;
  }
}

}  // namespace

EventReader::EventReader(const Schema& schema, const Calendar& calendar)
    : schema_(schema),
      offered_(make_format(schema, {})->all_keys()),
      times_(calendar, schema.time_format),
      time_source_(schema.time_field, schema, 0, key_placer()),
      where_(schema.where, schema) {
  if (keys_.empty()) {
    throw UsageError(printable(
        fmt::format("the format has no time; add one, or name it with --time (it has: {})",
                    fmt::join(offered_.value_or(keys_), ", "))));
  }
  events_.fields.resize(schema.fields.size());
  const std::vector<FieldUse> needs = schema.needs();
  for (size_t i = 0; i < needs.size(); ++i) {
    if (needs[i].any()) fields_.emplace_back(schema, i, needs[i], key_placer());
  }
  for (const std::string& dim : schema.dims) dims_.push_back(schema.place_of(dim));
}

KeyPlacer EventReader::key_placer() {
  return [this](const std::string& key) -> std::optional<size_t> {
    if (offered_ && std::ranges::count(*offered_, key) == 0) return std::nullopt;
    if (std::ranges::count(keys_, key) == 0) keys_.push_back(key);
    return std::ranges::find(keys_, key) - keys_.begin();
  };
}

Reading EventReader::read_times(const RunOfRows& run, Time now, const StandIn& stand_in) {
  const size_t most = run.records.size() - run.first;
  const Texts texts = time_source_.read(run, most);
  const auto is_credible = [now](Time time) { return time >= kYear1900 && time <= now + kDay; };
  size_t stand_ins = 0;
  for (size_t row = 0; row < most; ++row) {
    const std::string_view text = texts[row];
    const auto [time, fault] = times_.parse(text);
    events_.times[row] = time;
    if (fault == TimeFault::kNone && is_credible(time)) [[likely]]
      continue;
    if (is_missing(text) && stand_in && is_credible(stand_in(row))) {
      events_.times[row] = stand_in(row);
      ++stand_ins;
      continue;
    }
    const Reason reason = is_missing(text)                          ? Reason::kMissingTime
                          : fault == TimeFault::kAmbiguous          ? Reason::kAmbiguousTime
                          : fault == TimeFault::kNone && time > now ? Reason::kFutureTime
                                                                    : Reason::kBadTime;
    return {row, reason, text, stand_ins};
  }
  return {most, std::nullopt, {}, stand_ins};
}

// A line is skipped only where the condition is false, and not where a missing value leaves it
// open.
void EventReader::apply_where() {
  size_t kept = 0;
  for (size_t row = 0; row < events_.size; ++row) {
    if (where_.test(events_, row).can_be_false) continue;
    if (kept != row) {
      events_.times[kept] = events_.times[row];
      for (ColumnOf<Item>& column : events_.fields) column[kept] = column[row];
    }
    ++kept;
  }
  events_.size = kept;
}

void EventReader::write_tuples() {
  size_t bytes = 0;
  for (const size_t dim : dims_) {
    for (const Item& item : std::span(events_.fields[dim]).first(events_.size))
      bytes += item.text.size() + 2;
  }
  char* end = arena_.allocate(bytes);
  const std::span<const size_t> dims = dims_;
  const ColumnOf<Item>* const fields = events_.fields.data();
  for (size_t row = 0; std::string_view & tuple : std::span(events_.tuples).first(events_.size)) {
    const char* start = end;
    for (const size_t dim : dims) {
      const std::string_view value = fields[dim][row].text;
      end = store_varint(end, value.size());
      if (value.size() - 1 < kKeyPadding) {
        // A fixed size needs no branch on the length. The value's padding may be where this goes.
        store(end, load<KeyStart>(value.data()));
      } else {
        value.copy(end, value.size());
      }
      end += value.size();
    }
    tuple = {start, end};
    ++row;
  }
}

Reading EventReader::read(const Records& records, size_t first, Time now, const StandIn& stand_in) {
  arena_.clear();
  const RunOfRows run{records, first, events_, arena_};
  const Reading reading = read_times(run, now, stand_in);
  events_.size = reading.passed;
  for (FieldReader& field : fields_) field.read(run);
  if (!schema_.where.empty()) apply_where();
  write_tuples();
  return reading;
}

std::map<std::string, FieldTally> EventReader::take_tallies() {
  std::map<std::string, FieldTally> tallies;
  for (FieldReader& reader : fields_) tallies[reader.field().name] = reader.take_tally();
  return tallies;
}

Schema ready_to_read(Schema schema) {
  add_access_log_fields(schema);
  schema.complete();
  const Calendar calendar(schema.timezone);
  const EventReader checks_the_format(schema, calendar);
  return schema;
}

}  // namespace sketchdb
