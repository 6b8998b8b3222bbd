#include "sources/formats/json_shape.h"

namespace sketchdb {

JsonShape::JsonShape(const char* text, std::span<const uint32_t> tokens,
                     std::span<const Value> values)
    : size_(tokens.size()) {
  const auto add_steps = [&](uint32_t token, uint32_t end) {
    for (std::string_view fixed(text + tokens[token], text + end); !fixed.empty();) {
      Step& step = steps_.emplace_back();
      step.size = fixed.copy(reinterpret_cast<char*>(&step.bytes), sizeof step.bytes);
      std::memset(&step.mask, 0xff, step.size);
      fixed.remove_prefix(step.size);
    }
  };
  uint32_t after_value = 0;
  for (const Value& value : values) {
    add_steps(after_value, tokens[value.token]);
    steps_.back().token = value.token;
    steps_.back().place = value.place;
    after_value = value.token + 1;
  }
  add_steps(after_value, tokens.back() + 1);
}

}  // namespace sketchdb
