#include "model/schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "model/calendar.h"
#include "model/text.h"
#include "model/time_parser.h"
#include "model/value.h"

namespace sketchdb {
namespace {

constexpr size_t kMostDims = 32;
constexpr size_t kMostSketches = 128;
constexpr size_t kMostFields = 256;
constexpr size_t kMostTiers = 8;
constexpr size_t kLongestName = 256;

constexpr std::array<std::string_view, 4> kTypeNames{"text", "ip", "int", "number"};
constexpr std::array<std::string_view, 4> kTimeUnits{"s", "ms", "us", "ns"};

template <typename... Args>
void insist(bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) throw UsageError(fmt::format(message, std::forward<Args>(args)...));
}

std::optional<int> time_unit_digits(std::string_view unit) {
  const auto* found = std::ranges::find(kTimeUnits, unit);
  if (found == kTimeUnits.end()) return std::nullopt;
  return 3 * static_cast<int>(found - kTimeUnits.begin());
}

const Kind& find_kind(std::string_view name) {
  std::vector<std::string> names;
  for (const Kind& kind : kinds()) {
    if (kind.name == name) return kind;
    names.emplace_back(kind.name);
  }
  throw UsageError(fmt::format("unknown sketch kind {}; {}", quote(name), suggest(name, names)));
}

void check_name(std::string_view name) {
  insist(!name.empty() && name.size() <= kLongestName && printable(name) == name,
         "{} cannot name a field: a name has 1 to {} printable bytes", quote(name), kLongestName);
}

void check_distinct(std::vector<std::string> names, std::string_view what) {
  std::ranges::sort(names);
  const auto twice = std::ranges::adjacent_find(names);
  if (twice != names.end()) {
    throw UsageError(fmt::format("the {} {} is declared twice", what, quote(*twice)));
  }
}

void check_tiers(const std::vector<Tier>& tiers) {
  insist(!tiers.empty() && tiers.size() <= kMostTiers, "a file has 1 to {} tiers", kMostTiers);
  for (size_t i = 0; i < tiers.size(); ++i) {
    const Tier& tier = tiers[i];
    insist(tier.width % kSecond == 0 && (kDay % tier.width == 0 || tier.width % kDay == 0),
           "tier {}: a width is whole seconds that divide a day, or whole days", tier.text());
    insist(tier.keep.value_or(tier.width) >= tier.width,
           "tier {}: it is kept for less than one bucket; write WIDTH:KEEP", tier.text());
    if (i == 0) continue;
    const Tier& finer = tiers[i - 1];
    insist(tier.width > finer.width && tier.width % finer.width == 0,
           "tier {}: its width must be a multiple of the one before it, {}", tier.text(),
           finer.text());
    insist(tier.keep.value_or(kEndOfTime) >= finer.keep.value_or(kEndOfTime),
           "tier {}: it must be kept at least as long as the finer tier {}", tier.text(),
           finer.text());
  }
}

void complete_field(Field& field, const Schema& schema) {
  check_name(field.name);
  if (field.from.empty()) field.from = field.name;
  check_name(field.from);
  const auto [as_key, as_number] = schema.use_of(field.name);
  if (!field.type) {
    const bool number = !field.unit.empty() || (as_number && !as_key);
    field.type = number ? FieldType::kNumber : FieldType::kText;
  }
  insist(!as_number || field.type != FieldType::kIp,
         "the field {} has type ip, and its sketch needs a number", quote(field.name));
  insist(field.unit.empty() || field.unit == field.stored_unit() || time_unit_digits(field.unit),
         "the field {} is stored in {}, so its unit must be s, ms, us or ns", quote(field.name),
         field.stored_unit());
  insist(field.shift() == 0 || field.type == FieldType::kNumber,
         "the field {} is converted from {} to {}, so its type must be number", quote(field.name),
         field.unit, field.stored_unit());
}

}  // namespace

FieldType parse_field_type(std::string_view name) {
  const auto* found = std::ranges::find(kTypeNames, name);
  insist(found != kTypeNames.end(), "unknown field type {}; choose from {}", quote(name),
         fmt::join(kTypeNames, ", "));
  return static_cast<FieldType>(found - kTypeNames.begin());
}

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

SketchSpec SketchSpec::parse(std::string_view text) {
  const std::vector<std::string> parts = split(text, ':');
  insist(parts.size() >= 2, "the sketch {} has no kind; write FIELD:KIND, such as ip:distinct",
         quote(text));
  const Kind& kind = find_kind(parts[1]);
  SketchSpec spec{parts[0], &kind, kind.size.usual, {}};
  for (size_t i = 2; i < parts.size(); ++i) {
    if (kind.takes_weight && parts[i].starts_with("by=") && spec.weight.empty()) {
      spec.weight = parts[i].substr(3);
      check_name(spec.weight);
      continue;
    }
    const std::optional<int64_t> size = parse_int(parts[i]);
    insist(size && i == 2 && !kind.size.name.empty(),
           "the sketch {} cannot take {}; write FIELD:{}{}{}", quote(text), quote(parts[i]),
           kind.name, kind.size.name.empty() ? "" : fmt::format("[:{}]", kind.size.name),
           kind.takes_weight ? "[:by=FIELD]" : "");
    const int64_t wanted = size.value_or(0);
    insist(wanted >= kind.size.least && wanted <= kind.size.most,
           "the sketch {}: {} must be from {} to {}", quote(text), kind.size.name, kind.size.least,
           kind.size.most);
    spec.size = static_cast<int>(wanted);
  }
  return spec;
}

std::string SketchSpec::text() const {
  return fmt::format("{}:{}{}{}", field, kind->name,
                     kind->size.name.empty() ? "" : fmt::format(":{}", size),
                     weight.empty() ? "" : ":by=" + weight);
}

std::string SketchSpec::name() const {
  return fmt::format("{}:{}{}", field, kind->name, weight.empty() ? "" : ":by=" + weight);
}

Tier Tier::parse(std::string_view text) {
  const std::vector<std::string> parts = split(text, ':');
  insist(parts.size() == 2, "the tier {} is not WIDTH:KEEP, such as 1h:90d or 1d:forever",
         quote(text));
  Tier tier{parse_duration(parts[0], "the tier width"), std::nullopt};
  if (parts[1] != "forever") tier.keep = parse_duration(parts[1], "the retention");
  return tier;
}

std::string Tier::text() const {
  return format_duration(width) + ":" + (keep ? format_duration(*keep) : "forever");
}

void Schema::complete() {
  insist(dims.size() <= kMostDims, "a file has at most {} dimensions", kMostDims);
  insist(sketches.size() <= kMostSketches, "a file has at most {} sketches", kMostSketches);
  insist(max_tuples >= 1 && max_tuples <= kMostTuples, "max_tuples must be from 1 to {}",
         with_commas(kMostTuples));
  check_name(time_field);
  check_tiers(tiers);
  const Calendar calendar(timezone);
  const TimeParser checks_the_format(calendar, time_format);

  const auto declare = [&](const std::string& name) {
    if (find_field(name) == nullptr) fields.emplace_back().name = name;
  };
  for (const std::string& dim : dims) {
    insist(dim != "ts" && dim != time_field,
           "{} names the event time and cannot be a dimension; GROUP BY a time unit", quote(dim));
    declare(dim);
  }
  std::vector<std::string> sketch_names;
  for (const SketchSpec& sketch : sketches) {
    declare(sketch.field);
    if (!sketch.weight.empty()) declare(sketch.weight);
    sketch_names.push_back(sketch.name());
  }
  insist(fields.size() <= kMostFields, "a file has at most {} fields", kMostFields);
  std::vector<std::string> field_names;
  for (Field& field : fields) {
    complete_field(field, *this);
    field_names.push_back(field.name);
  }
  check_distinct(dims, "dimension");
  check_distinct(sketch_names, "sketch");
  check_distinct(field_names, "field");
}

const Field* Schema::find_field(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

size_t Schema::place_of(std::string_view field) const {
  return static_cast<size_t>(find_field(field) - fields.data());
}

FieldUse Schema::use_of(std::string_view field) const {
  FieldUse use{std::ranges::count(dims, field) > 0, false};
  for (const SketchSpec& sketch : sketches) {
    if (sketch.field == field)
      (sketch.kind->reads == Reads::kNumber ? use.as_number : use.as_key) = true;
    if (sketch.weight == field) use.as_number = true;
  }
  return use;
}

std::optional<size_t> Schema::find_sketch(std::string_view name) const {
  const auto found = std::ranges::find(sketches, name, &SketchSpec::name);
  if (found == sketches.end()) return std::nullopt;
  return static_cast<size_t>(found - sketches.begin());
}

std::string Schema::tiers_text() const {
  std::vector<std::string> texts;
  texts.reserve(tiers.size());
  for (const Tier& tier : tiers) texts.push_back(tier.text());
  return fmt::format("{}", fmt::join(texts, ","));
}

}  // namespace sketchdb
