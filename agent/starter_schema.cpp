#include "agent/starter_schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/schema_yaml.h"
#include "model/text.h"
#include "sources/formats/url_parts.h"

namespace sketchdb {
namespace {

constexpr uint64_t kMostDimensionValues = 60;
constexpr uint64_t kMostStartingTuples = 1000;
constexpr size_t kMostStartingDims = 4;
constexpr size_t kMostStartingSketches = 24;

bool mentions(const std::string& name, std::initializer_list<std::string_view> words) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return lower.find(word) != lower.npos; });
}

bool is_measurement(const FieldProfile& field) {
  return likely_type(field) == FieldType::kNumber &&
         !mentions(field.name, {"status", "code", "port", "version", "_id"}) && field.name != "id";
}

// A top-k or a dimension stores values as they are, so those that may name a person only get
// counted.
bool may_be_private(const FieldProfile& field) {
  return field.addresses > 0 || field.has_personal_value ||
         mentions(field.name, {"user", "mail", "token", "secret", "password", "session", "cookie",
                               "auth", "addr", "forwarded"});
}

// Any of its values may come with a query string, though none in the sample does.
Part safe_part(const FieldProfile& field) {
  if (mentions(field.name, {"refer"})) return Part::kHost;
  Arena arena;
  const std::string_view example = arena.keep(field.example);
  const bool url = mentions(field.name, {"url", "uri", "path", "request"}) &&
                   !take_part(Part::kPath, example, arena).empty();
  return url ? Part::kPath : Part::kWhole;
}

void keep_field(const FieldProfile& field, Schema& schema) {
  const auto add = [&](std::string_view kind) {
    schema.sketches.push_back(SketchSpec::parse(fmt::format("{}:{}", field.name, kind)));
  };
  if (is_measurement(field)) {
    add("histogram");
    return add("stats");
  }
  Field& declared = schema.fields.emplace_back();
  declared.name = field.name;
  declared.type = likely_type(field) == FieldType::kIp ? FieldType::kIp : FieldType::kText;
  declared.part = safe_part(field);
  add("distinct");
  if (field.commonest > 2 && (declared.part != Part::kWhole || !may_be_private(field))) add("topk");
}

}  // namespace

FieldType likely_type(const FieldProfile& field) {
  if (field.addresses * 10 >= field.present * 9) return FieldType::kIp;
  return field.numbers * 10 >= field.present * 9 ? FieldType::kNumber : FieldType::kText;
}

std::string starter_schema(const std::optional<Guess>& guess, const Schema& reading,
                           const Inspection& found) {
  if (guess && !guess->preset.empty()) {
    std::string out = "schema:\n";
    for (const auto& [key, value] : guess->settings()) out += fmt::format("  {}: {}\n", key, value);
    if (!reading.trusted_proxies.empty())
      out += fmt::format("  trusted_proxies: ['{}']\n", fmt::join(reading.trusted_proxies, "', '"));
    return out + "  # dims, sketches and fields given here extend the preset.\n";
  }
  Schema schema = reading;
  if (!reading.fields.empty()) {  // An access log, which has the web presets' fields.
    schema.inherit(preset("web"));
  } else {
    uint64_t tuples = 1;
    for (const FieldProfile& field : found.fields) {
      if (field.present == 0 || field.name == "ts" ||
          field.name.find_first_of(":,") != std::string::npos)
        continue;
      const bool few = field.distinct <= kMostDimensionValues &&
                       field.distinct * 2 <= field.present + 1 && !is_measurement(field) &&
                       !may_be_private(field) && safe_part(field) == Part::kWhole;
      if (few && schema.dims.size() < kMostStartingDims &&
          tuples * field.distinct <= kMostStartingTuples) {
        tuples *= field.distinct;
        schema.dims.push_back(field.name);
      } else if (!few && schema.sketches.size() < kMostStartingSketches) {
        keep_field(field, schema);
      }
    }
  }
  schema.complete();
  return "# Guessed from a sample. What is not a dimension or a sketch here is gone once "
         "ingested.\n" +
         write_schema(schema);
}

}  // namespace sketchdb
