// What a file keeps: its dimensions, tiers and sketches, and the fields that feed them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/time.h"
#include "sketches/hash.h"
#include "sketches/kinds.h"

namespace sketchdb {

constexpr uint64_t kMostTuples = 10'000'000;

enum class FieldType : uint8_t { kText, kIp, kInt, kNumber };

FieldType parse_field_type(std::string_view name);
std::string_view field_type_name(FieldType type);

struct Field {
  std::string name;
  std::string from;               // A key or dotted path of the line. The name, if left empty.
  std::optional<FieldType> type;  // Always set in a completed schema.
  std::string unit;               // As the log writes it.

  // A name that ends in _s, _ms, _us or _ns fixes the unit that is stored.
  std::string stored_unit() const;
  // The power of ten from `unit` to the stored unit.
  int shift() const;
};

struct SketchSpec {
  std::string field;
  const Kind* kind = nullptr;
  int size = 0;
  std::string weight;  // A field, or empty.

  // FIELD:KIND[:SIZE][:by=FIELD]. Throws UsageError.
  static SketchSpec parse(std::string_view text);
  std::string text() const;
  // The text without its size. No two sketches of a file share one.
  std::string name() const;
};

struct Tier {
  Duration width = 0;
  std::optional<Duration> keep;  // Nothing for ever.

  // WIDTH:KEEP, such as 1h:90d or 1d:forever. Throws UsageError.
  static Tier parse(std::string_view text);
  std::string text() const;
  Period period() const { return {width, 0}; }
};

struct FieldUse {
  bool as_key = false;  // By a dimension, or by a sketch that hashes or lists it.
  bool as_number = false;
};

struct Schema {
  std::string time_field = "ts";
  std::string time_format;
  std::string format = "ndjson";
  std::string timezone = "UTC";
  std::vector<std::string> dims;
  std::vector<Tier> tiers{{kMinute, 2 * kDay}, {kHour, 90 * kDay}, {kDay, std::nullopt}};
  std::vector<SketchSpec> sketches;  // A cell stores them in this order, so it only ever grows.
  std::vector<Field> fields;
  uint64_t max_tuples = 10'000;
  std::string salt_fingerprint;            // Empty when unsalted.
  uint64_t hash_seed = kDataSketchesSeed;  // Comes from the salt, and so is never stored.

  // Adds the fields that are used but not declared, settles their types, and checks everything.
  // Throws UsageError.
  void complete();

  const Field* find_field(std::string_view name) const;
  // The place in `fields` of one that is there.
  size_t place_of(std::string_view field) const;
  FieldUse use_of(std::string_view field) const;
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
