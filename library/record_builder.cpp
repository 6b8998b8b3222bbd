#include "library/record_builder.h"

#include <fmt/compile.h>

#include "model/text.h"
#include "sources/source.h"

namespace sketchdb {
namespace {

constexpr size_t kLongestNumber = 32;
constexpr size_t kIgnored = 0;  // The time's place, which no caller's key has.

// For the usual short value, this is much quicker than a call to validate it.
bool copy_is_ascii(std::string_view text, char* copy) {
  uint64_t bits = 0;
  if (text.size() < 8) {
    for (const char c : text) bits |= static_cast<uint8_t>(*copy++ = c);
  } else {
    const auto copy_word = [&](size_t at) {
      const auto word = load<uint64_t>(text.data() + at);
      store(copy + at, word);
      bits |= word;
    };
    for (size_t at = 0; at + 8 < text.size(); at += 8) copy_word(at);
    copy_word(text.size() - 8);
  }
  return (bits & 0x8080808080808080U) == 0;
}

bool is_same(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  int difference = 0;  // Keys are too short to be worth a call to memcmp.
  for (size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

template <std::integral Whole>
char* write_number(char* out, Whole number) {
  return fmt::format_to(out, FMT_COMPILE("{}"), number);
}

// The fewest digits that read back as the same number. Most measurements have up to three decimals,
// and those need no search.
char* write_number(char* out, double number) {
  const auto thousandths =
      static_cast<uint64_t>(number > 0 && number < 1e9 ? number * 1000 + 0.25 : 0);
  if (thousandths == 0 || static_cast<double>(thousandths) / 1000 != number)
    return fmt::format_to(out, FMT_COMPILE("{}"), number);
  out = write_number(out, thousandths / 1000);
  const uint64_t rest = thousandths % 1000;
  write_number(out, 1000 + rest);
  *out = '.';
  return out + (rest == 0 ? 0 : rest % 100 == 0 ? 2 : rest % 10 == 0 ? 3 : 4);
}

}  // namespace

RecordBuilder::RecordBuilder(std::vector<std::string> keys, bool ignore_unknown_keys)
    : keys_(std::move(keys)), ignore_unknown_keys_(ignore_unknown_keys), records_(keys_.size()) {}

inline size_t RecordBuilder::place_of(std::string_view key, size_t turn) {
  size_t& place = last_places_[turn];
  if (place != kIgnored && is_same(keys_[place], key)) [[likely]]
    return place;
  return place = find_key(key);
}

size_t RecordBuilder::find_key(std::string_view key) const {
  const std::span<const std::string> known = std::span(keys_).subspan(1);
  const auto found = std::ranges::find(known, key);
  if (found != known.end()) return static_cast<size_t>(found - known.begin()) + 1;
  if (ignore_unknown_keys_) return kIgnored;
  throw UsageError(fmt::format("the schema reads no key {}; {}", quote(key),
                               known.empty() ? "it only counts events" : suggest(key, known)));
}

template <typename Number>
std::string_view RecordBuilder::digits_of(Number number) {
  char* const start = records_.arena().allocate(kLongestNumber);
  return {start, write_number(start, number)};
}

inline std::string_view RecordBuilder::text_of(const KeyValue& part) {
  if (const auto* text = std::get_if<std::string_view>(&part.value)) {
    if (text->size() > kLongestLine)
      throw UsageError(fmt::format("the value of {} is over 1 MiB", quote(part.key)));
    char* const copy = records_.arena().allocate(text->size());
    if (copy_is_ascii(*text, copy) || is_utf8(*text)) return {copy, text->size()};
    return records_.arena().keep(escape_invalid_utf8(*text));
  }
  if (const auto* real = std::get_if<double>(&part.value)) return digits_of(*real);
  if (const auto* whole = std::get_if<int64_t>(&part.value)) return digits_of(*whole);
  return digits_of(std::get<uint64_t>(part.value));
}

void RecordBuilder::add(Time time, std::span<const KeyValue> event) {
  if (last_places_.size() < event.size()) last_places_.resize(event.size(), kIgnored);
  std::string_view* const values = records_.next_values();
  values[0] = digits_of(time);
  for (size_t turn = 0; const KeyValue& part : event) {
    const size_t place = place_of(part.key, turn++);
    if (place == kIgnored) continue;
    if (values[place].data() != nullptr)
      throw UsageError(fmt::format("the event has the key {} twice", quote(part.key)));
    values[place] = text_of(part);
  }
  records_.add({});
}

}  // namespace sketchdb
