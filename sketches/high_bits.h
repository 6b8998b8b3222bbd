// Numbers of any width up to 64 bits, packed with their most significant bit first.
#pragma once

#include "sketches/bytes.h"

namespace sketchdb {

// Throws Error rather than pass the end of its bytes.
class HighBitReader {
 public:
  explicit HighBitReader(std::string_view bytes) : in_(bytes) {}

  uint64_t get(unsigned width) {
    for (; held_ < width; held_ += 8) bits_ = bits_ << 8U | in_.get<uint8_t>();
    held_ -= width;
    return static_cast<uint64_t>(bits_ >> held_ & ((__uint128_t{1} << width) - 1));
  }

 private:
  ByteReader in_;
  __uint128_t bits_ = 0;
  unsigned held_ = 0;
};

class HighBitWriter {
 public:
  explicit HighBitWriter(ByteWriter& out) : out_(out) {}

  // `value` fits in `width` bits.
  void put(uint64_t value, unsigned width) {
    bits_ = bits_ << width | value;
    for (held_ += width; held_ >= 8; held_ -= 8)
      out_.put(static_cast<uint8_t>(bits_ >> (held_ - 8)));
  }
  // Fills the last byte with zeros.
  void finish() { put(0, (8 - held_) % 8); }

 private:
  ByteWriter& out_;
  __uint128_t bits_ = 0;
  unsigned held_ = 0;
};

}  // namespace sketchdb
