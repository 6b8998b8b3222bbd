#include "sources/formats/event_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include <utility>

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

// Earlier dates, such as Go's year 1, stand for a time that was never set.
constexpr Time kYear1900 = -25'567 * kDay;

inline bool set_number(std::string_view raw, int shift, Item& item) {
  if (read_short_decimal(raw, shift, item.number)) return true;
  const Measurement number = parse_measurement(raw, shift);
  item.number = number.value;
  return number.state == Measurement::kPresent;
}

}  // namespace

EventReader::EventReader(const Schema& schema, const Calendar& calendar)
    : times_(calendar, schema.time_format),
      keys_{schema.time_field},
      tallies_(schema.fields.size()) {
  events_.fields.resize(schema.fields.size());
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    const Field& field = schema.fields[i];
    const FieldUse use = schema.use_of(field.name);
    if (!use.as_key && !use.as_number) continue;
    const auto key = static_cast<size_t>(std::ranges::find(keys_, field.from) - keys_.begin());
    if (key == keys_.size()) keys_.push_back(field.from);
    rules_.push_back({i, key, field.type.value_or(FieldType::kText), field.shift(), use});
  }
  for (const std::string& dim : schema.dims) dims_.push_back(schema.place_of(dim));
}

std::optional<Reason> EventReader::read_times(const Records& records, size_t first, Time now) {
  const size_t most = records.size() - first;
  for (size_t row = 0; row < most; ++row) {
    const std::string_view text = records.values(first + row)[0];
    const auto [time, fault] = times_.parse(text);
    if (fault != TimeFault::kNone || time < kYear1900 || time > now + kDay) [[unlikely]] {
      events_.size = row;
      if (is_missing(text)) return Reason::kMissingTime;
      if (fault == TimeFault::kAmbiguous) return Reason::kAmbiguousTime;
      return fault == TimeFault::kNone && time > now ? Reason::kFutureTime : Reason::kBadTime;
    }
    events_.times[row] = time;
  }
  events_.size = most;
  return std::nullopt;
}

template <typename Convert>
void EventReader::read_column(const Rule& rule, const Records& records, size_t first,
                              Convert convert) {
  const size_t stride = records.width();
  const std::string_view* next = records.values(first) + rule.key;
  for (Item& item : std::span(events_.fields[rule.field]).first(events_.size)) {
    const std::string_view raw(next->data(), next->size());
    next += stride;
    if (raw.size() > 1 || !(is_missing(raw) || raw == kStructured)) [[likely]] {
      if (convert(raw, item)) [[likely]]
        continue;
    }
    set_aside(raw, rule, item);
  }
}

// A text field that feeds a numeric sketch too keeps its text when it is no number.
void EventReader::set_aside(std::string_view raw, const Rule& rule, Item& item) {
  FieldTally& tally = tallies_[rule.field];
  const bool keeps_text = rule.type == FieldType::kText && !is_missing(raw) && raw != kStructured;
  item = keeps_text ? Item{item.text, item.identity} : Item();
  if (parse_measurement(raw, 0).state == Measurement::kMissing) {
    ++tally.missing;
  } else if (tally.bad++ == 0) {
    tally.bad_example = raw == kStructured ? "an object or a list" : quote(raw);
  }
}

// A number is listed as its shortest text and hashed as its 8 bytes.
template <typename Number>
void EventReader::set_key(Number value, Item& item) {
  char* bytes = arena_.allocate(sizeof value + kKeyPadding);
  char* text = store(bytes, value);
  item.identity = {bytes, text};
  item.text = {text, fmt::format_to(text, "{}", value)};
}

void EventReader::read_field(const Rule& rule, const Records& records, size_t first) {
  const auto each = [&](auto convert) { read_column(rule, records, first, convert); };
  const auto set_text = [&](std::string_view raw, Item& item) {
    item.identity = raw;
    item.text = raw;
    if (raw.size() > kLongestKey) [[unlikely]]
      item.text = arena_.keep(shorten_key(raw));
    return true;
  };
  const int shift = rule.shift;
  const bool as_key = rule.use.as_key;
  switch (rule.type) {
    case FieldType::kText:
      if (!rule.use.as_number) return each(set_text);
      return each([&](std::string_view raw, Item& item) {
        return set_text(raw, item) && set_number(raw, shift, item);
      });
    case FieldType::kIp:
      return each([&](std::string_view raw, Item& item) {
        const std::string_view address = canonical_ip(raw, scratch_);
        return set_text(address.data() == raw.data() ? address : arena_.keep(address), item) &&
               !address.empty();
      });
    case FieldType::kInt:
      return each([&](std::string_view raw, Item& item) {
        const std::optional<int64_t> value = parse_int(raw);
        if (value) item.number = static_cast<double>(*value);
        if (value && as_key) set_key(*value, item);
        return value.has_value();
      });
    case FieldType::kNumber:
      return each([&](std::string_view raw, Item& item) {
        const bool good = set_number(raw, shift, item);
        if (as_key && good) set_key(item.number, item);
        return good;
      });
  }
}

void EventReader::write_tuples() {
  size_t bytes = 0;
  for (const size_t dim : dims_) {
    for (const Item& item : std::span(events_.fields[dim]).first(events_.size))
      bytes += item.text.size() + 2;
  }
  char* end = arena_.allocate(bytes);
  const std::span<const size_t> dims = dims_;
  const Events::Column<Item>* const fields = events_.fields.data();
  for (size_t row = 0; std::string_view & tuple : std::span(events_.tuples).first(events_.size)) {
    const char* start = end;
    for (const size_t dim : dims) {
      const std::string_view value = fields[dim][row].text;
      end = store_varint(end, value.size());
      if (value.size() - 1 < kKeyPadding) {
        std::memcpy(end, value.data(), kKeyPadding);  // A fixed size needs no branch on the length.
      } else {
        value.copy(end, value.size());
      }
      end += value.size();
    }
    tuple = {start, end};
    ++row;
  }
}

std::optional<Reason> EventReader::read(const Records& records, size_t first, Time now) {
  arena_.clear();
  const std::optional<Reason> reason = read_times(records, first, now);
  for (const Rule& rule : rules_) read_field(rule, records, first);
  write_tuples();
  return reason;
}

std::vector<FieldTally> EventReader::take_tallies() {
  return std::exchange(tallies_, std::vector<FieldTally>(tallies_.size()));
}

}  // namespace sketchdb
