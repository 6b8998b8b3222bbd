// What a file keeps: its dimensions, tiers and sketches, and the fields that feed them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/field.h"
#include "model/time.h"
#include "sketches/hash.h"
#include "sketches/kinds.h"

namespace sketchdb {

constexpr uint64_t kMostTuples = 10'000'000;

struct SketchSpec {
  std::string field;
  const Kind* kind = nullptr;
  int size = 0;
  std::string weight;  // A field, or empty.

  // FIELD:KIND[:SIZE][:by=FIELD][:hash=PROFILE]. Throws UsageError.
  static SketchSpec parse(std::string_view text);
  std::string text() const;
  // The text without its size and hash. No two sketches of a file share one.
  std::string name() const;
  // How a kind is written, as in "topk[:k][:by=FIELD]".
  static std::string usage(std::string_view kind);
};

struct Tier {
  Duration width = 0;
  std::optional<Duration> keep;  // Nothing for ever.

  // WIDTH:KEEP, such as 1h:90d or 1d:forever. Throws UsageError.
  static Tier parse(std::string_view text);
  std::string text() const;
  Period period() const { return {width, 0}; }
};

struct Schema {
  std::string time_field = "ts";
  std::string time_format;
  std::string format = "ndjson";
  std::vector<std::string>
      log_formats;       // For the format "log_format": the first that fits is used.
  std::string regex;     // For the format "regex".
  std::string envelope;  // Empty, "docker" or "cri".
  std::string where;     // Lines for which this is false are skipped.
  std::vector<std::string> trusted_proxies;
  std::string timezone = "UTC";
  std::vector<std::string> dims;
  std::vector<Tier> tiers{{kMinute, 2 * kDay}, {kHour, 90 * kDay}, {kDay, std::nullopt}};
  std::vector<SketchSpec> sketches;  // A cell stores them in this order, so it only ever grows.
  std::vector<Field> fields;
  uint64_t max_tuples = 10'000;
  std::string salt_fingerprint;            // Empty when unsalted.
  uint64_t hash_seed = kDataSketchesSeed;  // Comes from the salt, and so is never stored.

  std::map<std::string, std::string> labels;  // A source's fixed values for fields. Never stored.

  void set_format(std::string name);
  void set_log_formats(std::vector<std::string> formats);
  void set_regex(std::string pattern);
  // Reads lines as `other` does, keeping its own dimensions, sketches and other fields.
  void read_like(const Schema& other);
  // Adds a field, or replaces its namesake. Fields that read from that one move behind it.
  void define(Field field);
  // Puts the dimensions and sketches of `base` first. A sketch named again keeps its new size.
  void inherit(const Schema& base);

  // Adds the fields that are used but not declared, settles their types, and checks everything.
  // Throws UsageError.
  void complete();

  const Field* find_field(std::string_view name) const;
  // The place in `fields` of one that is there.
  size_t place_of(std::string_view field) const;
  FieldUse use_of(std::string_view field) const;
  // The same, counting the use that other fields and `where` make of each.
  std::vector<FieldUse> needs() const;
  std::optional<size_t> find_sketch(std::string_view name) const;
  std::string tiers_text() const;
};

// Throws Error, naming what differs, unless cells of `from` can be merged into `into`. Returns, for
// each sketch of `into`, its place in `from`.
std::vector<std::optional<size_t>> match_schemas(const Schema& into, const Schema& from);

// A file's schema, reading lines as `wanted` does. Throws Error unless the file keeps all that
// `wanted` would.
Schema adopt_reading(const Schema& stored, const Schema& wanted);

}  // namespace sketchdb
