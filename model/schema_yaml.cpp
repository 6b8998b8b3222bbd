#include "model/schema_yaml.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "model/condition.h"
#include "model/file.h"
#include "model/pattern.h"
#include "model/presets.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr std::string_view kHashName = "murmur3_x64_128/1";
constexpr size_t kLongestPlainKey = 1000;  // YAML wants a mark before a key of over 1,024 bytes.

void read_text(const Yaml& map, std::string_view key, std::string& into) {
  if (const std::optional<Yaml> value = map.find(key)) into = value->text();
}

// Appends `[a, b]`, or `a,b` as on the command line.
template <typename T, typename Parse>
void read_list(const Yaml& map, std::string_view key, Parse parse, std::vector<T>& into) {
  const std::optional<Yaml> list = map.find(key);
  if (!list) return;
  for (const Yaml& item : list->items()) {
    item.as([&](const std::string& text) {
      for (const std::string& part : split(text, ','))
        into.push_back(parse(std::string(trimmed(part))));
    });
  }
}

std::vector<std::string> texts_of(const Yaml& list) {
  std::vector<std::string> texts;
  for (const Yaml& item : list.items()) texts.push_back(item.text());
  if (texts.empty()) list.fail("expected a value, or a list of them");
  return texts;
}

std::string checked_pattern(const std::string& regex) {
  const Pattern compiles(regex);
  return regex;
}

std::string checked_condition(const std::string& text) {
  names_in(text);
  return text;
}

// `a | b` as `a|b`.
std::string without_spaces(const std::string& choices) {
  std::vector<std::string> names = split(choices, '|');
  if (names.size() == 1) return choices;
  for (std::string& name : names) name = std::string(trimmed(name));
  return fmt::format("{}", fmt::join(names, "|"));
}

// Without `from`, it changes only what it states of the preset's field of that name.
Field read_field(const std::string& name, const Yaml& map, const Field* inherited) {
  map.allow_only({"from", "part", "extract", "match", "else", "type", "unit", "if", "hint"});
  const std::optional<Yaml> from = map.find("from");
  Field field = inherited != nullptr && !from ? *inherited : Field();
  field.name = name;
  if (from) {
    std::ranges::transform(texts_of(*from), std::back_inserter(field.with), without_spaces);
    field.from = field.with[0];
    field.with.erase(field.with.begin());
  }
  if (map.find("match")) field.match.clear();
  if (const std::optional<Yaml> part = map.find("part")) field.part = part->as(parse_part);
  if (const std::optional<Yaml> extract = map.find("extract"))
    field.extract = extract->verbatim().as(checked_pattern);
  if (const std::optional<Yaml> match = map.find("match")) {
    for (const auto& [pattern, value] : match->entries()) {
      value.as([&, &regex = pattern](const std::string& text) {
        field.match.emplace_back(checked_pattern(regex), text);
      });
    }
  }
  read_text(map, "else", field.otherwise);
  if (const std::optional<Yaml> type = map.find("type")) field.type = type->as(parse_field_type);
  read_text(map, "unit", field.unit);
  if (const std::optional<Yaml> condition = map.find("if"))
    field.condition = condition->as(checked_condition);
  read_text(map.verbatim(), "hint", field.hint);
  return field;
}

// JSON's strings are YAML too, and need no guess about what would be read as syntax.
template <typename T, typename Text>
std::string list_of(const std::vector<T>& items, Text text) {
  std::vector<std::string> quoted;
  quoted.reserve(items.size());
  for (const T& item : items) quoted.push_back(json_string(std::invoke(text, item)));
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

std::string write_field(const Field& field) {
  std::string out = fmt::format("type: {}", field_type_name(field.type.value_or(FieldType::kText)));
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) out += fmt::format(", {}: {}", key, json_string(value));
  };
  std::vector<std::string> sources = field.with;
  sources.insert(sources.begin(), field.from);
  if (sources.size() > 1) out += ", from: " + list_of(sources, std::identity());
  if (sources.size() == 1 && field.from != field.name) add("from", field.from);
  if (field.part != Part::kWhole) add("part", std::string(part_name(field.part)));
  add("extract", field.extract);
  std::vector<std::string> cases;
  cases.reserve(field.match.size());
  for (const auto& [pattern, value] : field.match) {
    const std::string key = json_string(pattern);
    cases.push_back(fmt::format("{}{}: {}", key.size() > kLongestPlainKey ? "? " : "", key,
                                json_string(value)));
  }
  if (!cases.empty()) out += fmt::format(", match: {{{}}}", fmt::join(cases, ", "));
  add("else", field.otherwise);
  add("unit", field.unit);
  add("if", field.condition);
  add("hint", field.hint);
  return fmt::format("    {}: {{{}}}\n", json_string(field.name), out);
}

}  // namespace

const std::vector<std::string> kReadingKeys{"format", "log_format",  "regex",           "envelope",
                                            "time",   "time_format", "trusted_proxies", "where"};

void read_reading(const Yaml& map, Schema& schema) {
  const std::optional<Yaml> format = map.find("format");
  const std::optional<Yaml> log_format = map.find("log_format");
  const std::optional<Yaml> regex = map.find("regex");
  if (log_format && regex) regex->fail("give either log_format or regex");
  if (format) schema.set_format(format->text());
  if (log_format) schema.set_log_formats(texts_of(log_format->verbatim()));
  if (regex) schema.set_regex(regex->verbatim().as(checked_pattern));
  if (format && format->text() != schema.format)
    format->fail("leave this out, as " + schema.format + " sets the format");
  read_text(map, "envelope", schema.envelope);
  if (const std::optional<Yaml> time = map.find("time"))
    schema.time_field = time->as(without_spaces);
  read_text(map, "time_format", schema.time_format);
  read_list(map, "trusted_proxies", std::identity(), schema.trusted_proxies);
  if (const std::optional<Yaml> where = map.find("where")) {
    const std::string more = where->as(checked_condition);
    schema.where =
        schema.where.empty() ? more : fmt::format("({}\n) AND ({}\n)", schema.where, more);
  }
}

Schema read_schema(const Yaml& block) {
  std::vector<std::string> keys{"preset",   "timezone", "dims",      "tiers",
                                "sketches", "fields",   "max_tuples"};
  keys.insert(keys.end(), kReadingKeys.begin(), kReadingKeys.end());
  block.allow_only(keys);
  const std::optional<Yaml> base = block.find("preset");
  const Schema inherited = base ? base->as(preset) : Schema();
  Schema schema = inherited;
  read_reading(block, schema);
  read_text(block, "timezone", schema.timezone);
  schema.dims.clear();
  schema.sketches.clear();
  read_list(block, "dims", std::identity(), schema.dims);
  read_list(block, "sketches", SketchSpec::parse, schema.sketches);
  schema.inherit(inherited);
  if (block.find("tiers")) schema.tiers.clear();
  read_list(block, "tiers", Tier::parse, schema.tiers);
  if (const std::optional<Yaml> cap = block.find("max_tuples")) schema.max_tuples = cap->count();
  if (const std::optional<Yaml> fields = block.find("fields")) {
    for (const auto& [name, map] : fields->entries())
      schema.define(read_field(name, map, inherited.find_field(name)));
  }
  return schema;
}

Schema preset(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [known, text] : preset_texts()) {
    if (known == name) return read_schema(Yaml::parse(std::string(text), name).get("schema"));
    names.emplace_back(known);
  }
  throw UsageError(fmt::format("unknown preset {}; {}", quote(name), suggest(name, names)));
}

Schema read_schema_file(const std::string& path) {
  const Yaml root = Yaml::parse(read_small_file(path), path);
  if (root.entries().empty()) root.fail("there is no schema here");
  const std::optional<Yaml> block = root.find("schema");
  if (!block) return read_schema(root);
  root.allow_only({"schema"});
  return read_schema(*block);
}

std::string write_schema(const Schema& schema) {
  std::string out = "schema:\n";
  const auto line = [&](std::string_view key, std::string_view value) {
    out += fmt::format("  {}: {}\n", key, value);
  };
  line("format", json_string(schema.format));
  if (!schema.log_formats.empty()) line("log_format", list_of(schema.log_formats, std::identity()));
  if (!schema.regex.empty()) line("regex", json_string(schema.regex));
  if (!schema.envelope.empty()) line("envelope", json_string(schema.envelope));
  if (!schema.where.empty()) line("where", json_string(schema.where));
  if (!schema.trusted_proxies.empty())
    line("trusted_proxies", list_of(schema.trusted_proxies, std::identity()));
  line("time", json_string(schema.time_field));
  if (!schema.time_format.empty()) line("time_format", json_string(schema.time_format));
  line("timezone", json_string(schema.timezone));
  line("dims", list_of(schema.dims, std::identity()));
  line("tiers", list_of(schema.tiers, &Tier::text));
  line("max_tuples", std::to_string(schema.max_tuples));
  line("sketches", list_of(schema.sketches, &SketchSpec::text));
  out += "  fields:\n";
  for (const Field& field : schema.fields) out += write_field(field);
  return out;
}

std::string write_header(const Schema& schema) {
  return fmt::format("hash: {}\nseed: {}\nsalt: {}\n{}", kHashName, kDataSketchesSeed,
                     json_string(schema.salt_fingerprint), write_schema(schema));
}

Schema read_header(const std::string& text) try {
  const Yaml root = Yaml::parse(text, "header");
  root.allow_only({"hash", "seed", "salt", "schema"});
  const Yaml hash = root.get("hash");
  if (hash.text() != kHashName) hash.fail("unknown hash " + quote(hash.text()));
  const Yaml seed = root.get("seed");
  if (seed.count() != kDataSketchesSeed) seed.fail("unknown seed " + quote(seed.text()));
  Schema schema = read_schema(root.get("schema"));
  schema.salt_fingerprint = root.get("salt").text();
  schema.complete();
  return schema;
} catch (const UsageError& error) {
  throw Error(error.what());
}

}  // namespace sketchdb
