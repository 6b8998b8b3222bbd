// Where a field's text comes from: keys of the line, earlier fields or a label.
#pragma once

#include <functional>

#include "model/schema.h"
#include "sources/formats/events.h"

namespace sketchdb {

// A value for each row of a run.
struct Texts {
  const std::string_view* first;
  size_t stride;

  std::string_view operator[](size_t row) const { return first[row * stride]; }
};

// The rows that are being read.
struct RunOfRows {
  const Records& records;
  size_t first;
  Events& events;
  Arena& arena;
};

// Gives a key's place among those asked of the format, or nothing if the format never has it.
using KeyPlacer = std::function<std::optional<size_t>(const std::string& key)>;

class FieldSource {
 public:
  // `choices` is `a|b|c`. Fields before `before` hide keys of the same name.
  FieldSource(const std::string& choices, const Schema& schema, size_t before,
              const KeyPlacer& place_key);
  static FieldSource fixed(std::string_view value);

  bool is_always_missing() const { return choices_.empty() && texts_[0].empty(); }

  // For each row, the first choice that has a value. Lasts until the next call.
  Texts read(const RunOfRows& run, size_t count);

 private:
  FieldSource() = default;

  struct Choice {
    bool is_field;
    size_t place;
  };

  std::vector<Choice> choices_;
  Arena arena_;
  std::vector<std::string_view> texts_{1};
};

}  // namespace sketchdb
