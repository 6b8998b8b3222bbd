#include "model/field.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "model/insist.h"
#include "model/pattern.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr size_t kLongestName = 256;

constexpr std::array<std::string_view, 4> kTypeNames{"text", "ip", "int", "number"};
constexpr std::array<std::string_view, 4> kTimeUnits{"s", "ms", "us", "ns"};
constexpr std::array<std::string_view, 5> kPartNames{"whole", "method", "path", "host",
                                                     "extension"};

std::optional<int> time_unit_digits(std::string_view unit) {
  const auto* found = std::ranges::find(kTimeUnits, unit);
  if (found == kTimeUnits.end()) return std::nullopt;
  return 3 * static_cast<int>(found - kTimeUnits.begin());
}

template <typename Enum>
Enum parse_choice(std::string_view what, std::string_view name,
                  std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  insist(found != names.end(), "unknown {} {}; choose from {}", what, quote(name),
         fmt::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

void check_name(std::string_view name) {
  insist(!name.empty() && name.size() <= kLongestName && printable(name) == name,
         "{} cannot name a field: a name has 1 to {} printable bytes", quote(name), kLongestName);
}

FieldType parse_field_type(std::string_view name) {
  return parse_choice<FieldType>("field type", name, kTypeNames);
}
Part parse_part(std::string_view name) { return parse_choice<Part>("part", name, kPartNames); }
std::string_view part_name(Part part) { return kPartNames[static_cast<size_t>(part)]; }
std::string_view field_type_name(FieldType type) { return kTypeNames[static_cast<size_t>(type)]; }

std::string Field::stored_unit() const {
  const size_t underscore = name.rfind('_');
  const std::string suffix = underscore == std::string::npos ? "" : name.substr(underscore + 1);
  return time_unit_digits(suffix) ? suffix : unit;
}

int Field::shift() const {
  const std::optional<int> written = time_unit_digits(unit);
  return written ? time_unit_digits(stored_unit()).value_or(*written) - *written : 0;
}

std::vector<std::string> Field::sources() const {
  std::vector<std::string> names = split(from.empty() ? name : from, '|');
  for (const std::string& more : with)
    std::ranges::move(split(more, '|'), std::back_inserter(names));
  return names;
}

void Field::complete(FieldUse use) {
  check_name(name);
  if (from.empty()) from = name;
  for (const std::string& source : sources()) check_name(source);
  if (!extract.empty()) Pattern{extract};
  for (const auto& [pattern, value] : match) Pattern{pattern};
  insist(otherwise.empty() || !extract.empty() || !match.empty(),
         "the field {} has `else` without `match` or `extract`", quote(name));
  const auto [as_key, as_number] = use;
  if (!type) {
    const bool number = !unit.empty() || (as_number && !as_key);
    type = number ? FieldType::kNumber : FieldType::kText;
  }
  insist(!as_number || type != FieldType::kIp,
         "the field {} has type ip, and its sketch needs a number", quote(name));
  insist(unit.empty() || unit == stored_unit() || time_unit_digits(unit),
         "the field {} is stored in {}, so its unit must be s, ms, us or ns", quote(name),
         stored_unit());
  insist(shift() == 0 || type == FieldType::kNumber,
         "the field {} is converted from {} to {}, so its type must be number", quote(name), unit,
         stored_unit());
}

}  // namespace sketchdb
