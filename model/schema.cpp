#include "model/schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "model/calendar.h"
#include "model/condition.h"
#include "model/insist.h"
#include "model/networks.h"
#include "model/text.h"
#include "model/time_parser.h"
#include "model/value.h"

namespace sketchdb {
namespace {

constexpr size_t kMostDims = 32;
constexpr size_t kMostSketches = 128;
constexpr size_t kMostFields = 256;
constexpr size_t kMostTiers = 8;

// `parts` are those of a sketch's text. One that names a hash is taken out.
const Kind& take_kind(std::vector<std::string>& parts) {
  std::vector<std::string> names;
  std::vector<std::string> hashes;
  for (const Kind& kind : kinds()) {
    if (kind.hash.empty()) names.emplace_back(kind.name);
    if (kind.name == parts[1] && !kind.hash.empty()) hashes.emplace_back(kind.hash);
  }
  const Kind* kind = find_kind(parts[1]);
  insist(kind, "unknown sketch kind {}; {}", quote(parts[1]), suggest(parts[1], names));
  const auto part = std::find_if(parts.begin() + 2, parts.end(),
                                 [](const std::string& one) { return one.starts_with("hash="); });
  if (hashes.empty() || part == parts.end()) return *kind;
  const std::string hash = part->substr(5);
  parts.erase(part);
  if (hash == kind->system) return *kind;
  kind = hash.empty() ? nullptr : find_kind(parts[1], hash);
  insist(kind, "unknown hash {}; {}", quote(hash), suggest(hash, hashes));
  return *kind;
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

// A name in a field's `if` that is no field is a key of the line, and becomes a field before it.
void declare_tested_fields(std::vector<Field>& fields) {
  for (size_t i = 0; i < fields.size(); ++i) {
    for (const std::string& name : names_in(fields[i].condition)) {
      const auto place =
          static_cast<size_t>(std::ranges::find(fields, name, &Field::name) - fields.begin());
      if (place <= i) continue;
      Field tested;
      tested.name = name;
      if (place < fields.size()) {
        tested = fields[place];
        insist(tested.sources() == std::vector{name},
               "the field {} tests {}, which comes after it; declare that first",
               quote(fields[i].name), quote(name));
        fields.erase(fields.begin() + static_cast<ptrdiff_t>(place));
      }
      fields.insert(fields.begin() + static_cast<ptrdiff_t>(i++), tested);
    }
  }
}

bool reads_from(const Field& field, const std::string& name) {
  return std::ranges::count(field.sources(), name) +
             std::ranges::count(names_in(field.condition), name) >
         0;
}

}  // namespace

SketchSpec SketchSpec::parse(std::string_view text) {
  std::vector<std::string> parts = split(text, ':');
  insist(parts.size() >= 2, "the sketch {} has no kind; write FIELD:KIND, such as ip:distinct",
         quote(text));
  const Kind& kind = take_kind(parts);
  SketchSpec spec{parts[0], &kind, kind.size.usual, {}};
  for (size_t i = 2; i < parts.size(); ++i) {
    if (kind.takes_weight && parts[i].starts_with("by=") && spec.weight.empty()) {
      spec.weight = parts[i].substr(3);
      check_name(spec.weight);
      continue;
    }
    const std::optional<int64_t> size = parse_int(parts[i]);
    insist(size && i == 2 && !kind.size.name.empty(),
           "the sketch {} cannot take {}; write FIELD:{}", quote(text), quote(parts[i]),
           usage(kind.name));
    const int64_t wanted = size.value_or(0);
    insist(wanted >= kind.size.least && wanted <= kind.size.most, "the sketch {}: {} must be {}",
           quote(text), kind.size.name,
           kind.size.least == kind.size.most
               ? std::to_string(kind.size.least)
               : fmt::format("from {} to {}", kind.size.least, kind.size.most));
    spec.size = static_cast<int>(wanted);
  }
  return spec;
}

std::string SketchSpec::usage(std::string_view name) {
  const Kind& kind = *find_kind(name);
  std::vector<std::string_view> hashes;
  for (const Kind& other : kinds()) {
    if (other.name == name && !other.hash.empty()) hashes.push_back(other.hash);
  }
  return fmt::format("{}{}{}{}", name,
                     kind.size.name.empty() ? "" : fmt::format("[:{}]", kind.size.name),
                     kind.takes_weight ? "[:by=FIELD]" : "",
                     hashes.empty() ? "" : fmt::format("[:hash={}]", fmt::join(hashes, "|")));
}

std::string SketchSpec::text() const {
  return fmt::format(
      "{}:{}{}{}{}{}", field, kind->name, kind->size.name.empty() ? "" : fmt::format(":{}", size),
      weight.empty() ? "" : ":by=" + weight, kind->hash.empty() ? "" : ":hash=", kind->hash);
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

void Schema::set_format(std::string name) {
  if (name != format) {
    log_formats.clear();
    regex.clear();
  }
  format = std::move(name);
}

void Schema::set_log_formats(std::vector<std::string> formats) {
  set_format("log_format");
  log_formats = std::move(formats);
}

void Schema::set_regex(std::string pattern) {
  set_format("regex");
  regex = std::move(pattern);
}

void Schema::read_like(const Schema& other) {
  format = other.format;
  log_formats = other.log_formats;
  regex = other.regex;
  time_field = other.time_field;
  time_format = other.time_format;
  where = other.where;
  for (const Field& field : other.fields) define(field);
}

void Schema::define(Field field) {
  const auto old = std::ranges::find(fields, field.name, &Field::name);
  std::vector<Field> moved{std::move(field)};
  for (auto later = old == fields.end() ? old : fields.erase(old); later != fields.end();) {
    const bool depends =
        std::ranges::any_of(moved, [&](const Field& one) { return reads_from(*later, one.name); });
    if (depends) moved.push_back(*later);
    later = depends ? fields.erase(later) : later + 1;
  }
  fields.insert(fields.end(), moved.begin(), moved.end());
}

void Schema::inherit(const Schema& base) {
  std::erase_if(dims,
                [&](const std::string& dim) { return std::ranges::count(base.dims, dim) > 0; });
  dims.insert(dims.begin(), base.dims.begin(), base.dims.end());
  for (const SketchSpec& own : std::exchange(sketches, base.sketches)) {
    const std::optional<size_t> place = base.find_sketch(own.name());
    (place ? sketches[*place] : sketches.emplace_back()) = own;
  }
}

void Schema::complete() {
  insist(dims.size() <= kMostDims, "a file has at most {} dimensions", kMostDims);
  insist(sketches.size() <= kMostSketches, "a file has at most {} sketches", kMostSketches);
  insist(max_tuples >= 1 && max_tuples <= kMostTuples, "max_tuples must be from 1 to {}",
         with_commas(kMostTuples));
  check_name(time_field);
  check_tiers(tiers);
  const Networks checks_the_proxies(trusted_proxies);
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
  for (const std::string& name : names_in(where)) declare(name);
  declare_tested_fields(fields);
  std::vector<std::string> sketch_names;
  for (const SketchSpec& sketch : sketches) {
    declare(sketch.field);
    if (!sketch.weight.empty()) declare(sketch.weight);
    sketch_names.push_back(sketch.name());
    insist(sketch.kind->hash.empty() || salt_fingerprint.empty(),
           "a salt would give {} another hash than {} has; leave out one or the other",
           quote(sketch.text()), sketch.kind->system);
  }
  insist(fields.size() <= kMostFields, "a file has at most {} fields", kMostFields);
  std::vector<std::string> field_names;
  for (Field& field : fields) {
    field.complete(use_of(field.name));
    field_names.push_back(field.name);
  }
  const std::vector<FieldUse> used = needs();
  for (const auto& [name, value] : labels) {
    insist(find_field(name) && used[place_of(name)].any(),
           "the label {} is no field that this schema uses; {}", quote(name), suggest(name, dims));
    insist(value.size() <= kLongestKey && is_utf8(value), "the label {} is too long, or not UTF-8",
           quote(name));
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

std::vector<FieldUse> Schema::needs() const {
  std::vector<FieldUse> needs;
  needs.reserve(fields.size());
  for (const Field& field : fields) needs.push_back(use_of(field.name));
  for (const std::string& name : names_in(where)) needs[place_of(name)].as_key = true;
  for (size_t i = fields.size(); i-- > 0;) {
    if (!needs[i].any()) continue;
    for (const std::string& name : names_in(fields[i].condition))
      needs[place_of(name)].as_key = true;
    for (const std::string& name : fields[i].sources()) {
      if (find_field(name) && place_of(name) < i) needs[place_of(name)].as_key = true;
    }
  }
  return needs;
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
