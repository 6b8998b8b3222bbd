#include "cli/schema_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/salt.h"
#include "model/schema_yaml.h"
#include "model/text.h"
#include "model/value.h"
#include "sources/formats/event_reader.h"

namespace sketchdb {
namespace {

// Both `--dims a,b` and `--dims a --dims b`.
std::vector<std::string> all_parts(const std::vector<std::string>& lists) {
  std::vector<std::string> parts;
  for (const std::string& list : lists) {
    if (list.empty()) continue;
    for (const std::string& part : split(list, ',')) parts.emplace_back(trimmed(part));
  }
  return parts;
}

void set_type(Schema& schema, const std::string& text) {
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() != 2)
    throw UsageError(fmt::format("--type {} is not FIELD:TYPE, such as ip:ip", quote(text)));
  if (!schema.find_field(parts[0])) schema.fields.emplace_back().name = parts[0];
  schema.fields[schema.place_of(parts[0])].type = parse_field_type(parts[1]);
  if (const FieldUse use = schema.use_of(parts[0]); !use.as_key && !use.as_number) {
    throw UsageError(
        fmt::format("--type names {}, which no dimension or sketch uses", quote(parts[0])));
  }
}

}  // namespace

void ReadingOptions::declare(Options& options) {
  options.optional("--format", "NAME", format, "ndjson (default), common or combined");
  options.optional("--log-format", "STRING", log_format,
                   "An nginx log_format or Apache LogFormat, in single quotes");
  options.optional("--regex", "PATTERN", regex, "An RE2 pattern with named groups, one of them ts");
  options.optional("--envelope", "NAME", envelope,
                   "docker or cri, for a container runtime's log files");
  options.repeated("--trusted-proxies", "NETWORKS", trusted_proxies,
                   "Believe the X-Forwarded-For of these, such as 10.0.0.0/8");
  options.repeated("--label", "FIELD=VALUE", labels,
                   "Give a field this value in every line of this run");
  options.optional("--time", "KEY", time_field, "The key of the event's time (default: ts)");
  options.optional("--time-format", "PATTERN", time_format,
                   "A strptime pattern, or epoch_s, epoch_ms, epoch_us, epoch_ns");
  options.optional("--salt-file", "PATH", salt_file,
                   "A secret that salts the hashes of distinct counts and sets");
}

Schema ReadingOptions::applied_to(Schema schema) const {
  if (log_format && regex) throw UsageError("give either --log-format or --regex");
  if (format) schema.set_format(*format);
  if (log_format) schema.set_log_formats({*log_format});
  if (regex) schema.set_regex(*regex);
  schema.envelope = envelope.value_or(schema.envelope);
  if (!trusted_proxies.empty()) schema.trusted_proxies = all_parts(trusted_proxies);
  schema.time_field = time_field.value_or(schema.time_field);
  schema.time_format = time_format.value_or(schema.time_format);
  for (const std::string& label : labels) {
    const size_t equals = label.find('=');
    if (equals == std::string::npos)
      throw UsageError("--label " + quote(label) + " is not FIELD=VALUE");
    schema.labels[label.substr(0, equals)] = label.substr(equals + 1);
  }

  schema = ready_to_read(std::move(schema));
  Salt::from_file(salt_file.value_or("")).unlock(schema);
  return schema;
}

void SchemaOptions::declare(Options& options) {
  options.optional("--preset", "NAME", preset,
                   "nginx, apache, ingress-nginx, caddy, traefik, traefik-common, envoy or web");
  options.optional("--schema", "FILE.yaml", schema_file,
                   "A schema to start from; other flags extend it");
  options.repeated("--dims", "A,B", dims, "Fields to filter and group by; keep their values few");
  std::vector<std::string> usages;
  for (const Kind& kind : kinds()) {
    if (kind.hash.empty()) usages.push_back(SketchSpec::usage(kind.name));
  }
  options.repeated("--sketch", "FIELD:KIND[:SIZE]", sketches,
                   fmt::format("{}", fmt::join(usages, ", ")));
  options.repeated("--type", "FIELD:TYPE", types, "text, ip, int or number");
  options.optional("--tiers", "LIST", tiers,
                   "Buckets and their retention (default: 1m:2d,1h:90d,1d:forever)");
  options.optional("--timezone", "ZONE", timezone,
                   "The clock that buckets are cut on (default: UTC)");
  options.optional("--max-tuples", "N", max_tuples,
                   "Dimension tuples in one bucket (default: 10000)");
  reading.declare(options);
}

bool SchemaOptions::given() const {
  return preset || schema_file || !dims.empty() || !sketches.empty() || !types.empty() || tiers ||
         timezone || max_tuples;
}

Schema SchemaOptions::build() const {
  if (preset && schema_file)
    throw UsageError("give --preset or --schema; a schema can say `preset: NAME` itself");
  const Schema base = schema_file ? read_schema_file(*schema_file)
                      : preset    ? sketchdb::preset(*preset)
                                  : Schema();
  Schema schema = base;
  schema.dims = all_parts(dims);
  schema.sketches.clear();
  for (const std::string& sketch : all_parts(sketches))
    schema.sketches.push_back(SketchSpec::parse(sketch));
  schema.inherit(base);
  for (const std::string& type : all_parts(types)) set_type(schema, type);
  if (tiers) schema.tiers = parse_tiers(*tiers);
  schema.timezone = timezone.value_or(schema.timezone);
  if (max_tuples) schema.max_tuples = parse_count("--max-tuples", *max_tuples, kMostTuples);
  schema.salt_fingerprint = Salt::from_file(reading.salt_file.value_or("")).fingerprint;
  return reading.applied_to(schema);
}

std::vector<Tier> parse_tiers(std::string_view list) {
  std::vector<Tier> tiers;
  for (const std::string& tier : split(list, ',')) tiers.push_back(Tier::parse(trimmed(tier)));
  return tiers;
}

uint64_t parse_count(std::string_view flag, std::string_view text, uint64_t most) {
  const auto count = static_cast<uint64_t>(parse_int(text).value_or(0));
  if (count < 1 || count > most) {
    throw UsageError(fmt::format("{} {} is not a whole number from 1 to {}", flag, quote(text),
                                 with_commas(most)));
  }
  return count;
}

}  // namespace sketchdb
