// Tells other systems' sketches apart by their first bytes, so that a refusal can name what it got.
#pragma once

#include <optional>
#include <string_view>

namespace sketchdb {

struct ForeignSketch {
  std::string_view system;
  std::string_view what;  // As in "a Redis HyperLogLog".
  std::string_view kind;  // Ours that takes it, if any does.
};

std::optional<ForeignSketch> recognise_sketch(std::string_view bytes);

}  // namespace sketchdb
