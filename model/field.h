// A field: how one value of an event is had from a line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sketchdb {

// Throws UsageError unless it can name a field or a key.
void check_name(std::string_view name);

enum class FieldType : uint8_t { kText, kIp, kInt, kNumber };

FieldType parse_field_type(std::string_view name);
std::string_view field_type_name(FieldType type);

// A piece of a request line, URL or host.
enum class Part : uint8_t { kWhole, kMethod, kPath, kHost, kExtension };

Part parse_part(std::string_view name);
std::string_view part_name(Part part);

struct FieldUse {
  bool as_key = false;  // By a dimension, or by a sketch that hashes or lists it.
  bool as_number = false;

  bool any() const { return as_key || as_number; }
};

// The steps run in the order of the members, and only `name` is needed.
struct Field {
  std::string name;
  // An earlier field, or a key or dotted path of the line; `a|b` is the first that has a value.
  std::string from;
  std::vector<std::string> with;  // More of those, joined to it.
  Part part = Part::kWhole;
  std::string extract;                                     // A pattern whose first group is kept.
  std::vector<std::pair<std::string, std::string>> match;  // Patterns, each with its value.
  std::string otherwise;                                   // Where no pattern matches.
  std::optional<FieldType> type;                           // Always set in a completed schema.
  std::string unit;                                        // As the log writes it.
  std::string condition;  // The field is missing unless this is true.
  std::string hint;       // What to do about a log that lacks it.

  // Every name in `from` and `with`.
  std::vector<std::string> sources() const;
  // A name that ends in _s, _ms, _us or _ns fixes the unit that is stored.
  std::string stored_unit() const;
  // The power of ten from `unit` to the stored unit.
  int shift() const;

  // Settles `from` and the type, and checks everything. Throws UsageError.
  void complete(FieldUse use);
};

}  // namespace sketchdb
