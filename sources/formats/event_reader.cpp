#include "sources/formats/event_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

constexpr Item kNoValue{{}, {}, std::numeric_limits<double>::quiet_NaN()};
// Earlier dates, such as Go's year 1, stand for a time that was never set.
constexpr Time kYear1900 = -25'567 * kDay;

}  // namespace

EventReader::EventReader(const Schema& schema, const Calendar& calendar)
    : times_(calendar, schema.time_format),
      keys_{schema.time_field},
      tallies_(schema.fields.size()),
      tuple_(schema.dims.size() * (kLongestKey + 2)) {
  event_.fields.assign(schema.fields.size(), kNoValue);
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    const Field& field = schema.fields[i];
    const FieldUse use = schema.use_of(field.name);
    if (!use.as_key && !use.as_number) continue;
    const auto key = static_cast<size_t>(std::ranges::find(keys_, field.from) - keys_.begin());
    if (key == keys_.size()) keys_.push_back(field.from);
    rules_.push_back({i,
                      key,
                      field.type.value_or(FieldType::kText),
                      field.shift(),
                      use.as_key,
                      use.as_number,
                      {}});
  }
  for (const std::string& dim : schema.dims) dims_.push_back(schema.place_of(dim));
}

inline bool EventReader::convert(Rule& rule, std::string_view raw, Item& item) {
  const auto as_word = [&](auto value) {
    if (!rule.as_key) return;
    rule.word = std::bit_cast<uint64_t>(value);
    rule.scratch = fmt::format("{}", value);
    item.text = rule.scratch;
    item.identity = {reinterpret_cast<const char*>(&rule.word), sizeof rule.word};
  };
  if (rule.type == FieldType::kInt) {
    const std::optional<int64_t> value = parse_int(raw);
    if (!value) return false;
    item.number = static_cast<double>(*value);
    as_word(*value);
    return true;
  }
  if (rule.type != FieldType::kNumber) {
    item.text = item.identity = rule.type == FieldType::kIp ? canonical_ip(raw, rule.scratch) : raw;
    if (item.text.size() > kLongestKey) item.text = rule.scratch = shorten_key(item.text);
    if (!rule.as_number) return !item.text.empty();
  }
  const Measurement number = parse_measurement(raw, rule.shift);
  if (number.state == Measurement::kPresent) {
    item.number = number.value;
    if (rule.type == FieldType::kNumber) as_word(number.value);
  }
  return number.state != Measurement::kBad;
}

inline void EventReader::write_tuple() {
  uint8_t* end = tuple_.data();
  for (const size_t dim : dims_) {
    const std::string_view value = event_.fields[dim].text;
    end = std::copy(value.begin(), value.end(), store_varint(end, value.size()));
  }
  event_.tuple = {reinterpret_cast<const char*>(tuple_.data()),
                  static_cast<size_t>(end - tuple_.data())};
}

std::optional<Reason> EventReader::read(std::span<const std::string_view> values, Time now) {
  if (is_missing(values[0])) return Reason::kMissingTime;
  const ParsedTime parsed = times_.parse(values[0]);
  if (parsed.fault == TimeFault::kAmbiguous) return Reason::kAmbiguousTime;
  if (parsed.fault != TimeFault::kNone || parsed.time < kYear1900) return Reason::kBadTime;
  if (parsed.time > now + kDay) return Reason::kFutureTime;
  event_.time = parsed.time;

  for (Rule& rule : rules_) {
    const std::string_view raw = values[rule.key];
    Item& item = event_.fields[rule.field];
    item = kNoValue;
    if (is_missing(raw)) {
      ++tallies_[rule.field].missing;
    } else if (raw == kStructured || !convert(rule, raw, item)) {
      FieldTally& tally = tallies_[rule.field];
      if (tally.bad++ == 0)
        tally.bad_example = raw == kStructured ? "an object or a list" : quote(raw);
    }
  }
  write_tuple();
  return std::nullopt;
}

std::vector<FieldTally> EventReader::take_tallies() {
  return std::exchange(tallies_, std::vector<FieldTally>(tallies_.size()));
}

}  // namespace sketchdb
