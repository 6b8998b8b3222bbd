#include "model/schema_yaml.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/file.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr std::string_view kHashName = "murmur3_x64_128/1";

void read_text(const Yaml& map, std::string_view key, std::string& into) {
  if (const std::optional<Yaml> value = map.find(key)) into = value->text();
}

// Takes `[a, b]`, and `a,b` as on the command line.
template <typename T, typename Parse>
void read_list(const Yaml& map, std::string_view key, Parse parse, std::vector<T>& into) {
  const std::optional<Yaml> list = map.find(key);
  if (!list) return;
  into.clear();
  for (const Yaml& item : list->items()) {
    item.as([&](const std::string& text) {
      for (const std::string& part : split(text, ',')) into.push_back(parse(part));
    });
  }
}

Field read_field(const std::string& name, const Yaml& map) {
  map.allow_only({"from", "type", "unit"});
  Field field;
  field.name = name;
  read_text(map, "from", field.from);
  read_text(map, "unit", field.unit);
  if (const std::optional<Yaml> type = map.find("type")) field.type = type->as(parse_field_type);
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
  if (field.from != field.name) out += ", from: " + json_string(field.from);
  if (!field.unit.empty()) out += ", unit: " + json_string(field.unit);
  return fmt::format("    {}: {{{}}}\n", json_string(field.name), out);
}

}  // namespace

Schema read_schema(const Yaml& block) {
  block.allow_only({"time", "time_format", "format", "timezone", "dims", "tiers", "sketches",
                    "fields", "max_tuples"});
  Schema schema;
  read_text(block, "time", schema.time_field);
  read_text(block, "time_format", schema.time_format);
  read_text(block, "format", schema.format);
  read_text(block, "timezone", schema.timezone);
  read_list(block, "dims", std::identity(), schema.dims);
  read_list(block, "tiers", Tier::parse, schema.tiers);
  read_list(block, "sketches", SketchSpec::parse, schema.sketches);
  if (const std::optional<Yaml> cap = block.find("max_tuples")) schema.max_tuples = cap->count();
  if (const std::optional<Yaml> fields = block.find("fields")) {
    for (const auto& [name, map] : fields->entries())
      schema.fields.push_back(read_field(name, map));
  }
  return schema;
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
