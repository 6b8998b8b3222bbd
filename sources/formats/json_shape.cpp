#include "sources/formats/json_shape.h"

namespace sketchdb {

JsonShape::JsonShape(const char* text, std::span<const uint32_t> tokens,
                     std::span<const Value> values)
    : size_(tokens.size()) {
  const auto add_pieces = [&](uint32_t token, uint32_t end) {
    const std::string_view between(text + tokens[token], text + end);
    for (uint32_t offset = 0; offset < between.size(); offset += sizeof(Piece::bytes)) {
      Piece& piece = pieces_.emplace_back(Piece{token, offset, {}, {}});
      const size_t size =
          between.copy(reinterpret_cast<char*>(piece.bytes.data()), sizeof piece.bytes, offset);
      std::memset(piece.mask.data(), 0xff, size);
    }
  };
  uint32_t after_value = 0;
  for (const Value& value : values) {
    add_pieces(after_value, tokens[value.token]);
    after_value = value.token + 1;
    if (value.place < 0) {
      unwanted_.push_back(value.token);
    } else {
      wanted_.push_back(value);
    }
  }
  add_pieces(after_value, tokens.back() + 1);
}

}  // namespace sketchdb
