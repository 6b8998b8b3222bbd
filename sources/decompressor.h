// gzip and zstd behind one interface. Both take several members or frames, one after another.
#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace sketchdb {

class Decompressor {
 public:
  // By the first bytes of the input; null for plain text. Throws Error for other compressions.
  static std::unique_ptr<Decompressor> detect(std::string_view start);

  virtual ~Decompressor() = default;

  // Consumes from `in`, and returns how much of `out` it filled. Throws Error on damage.
  virtual size_t run(std::string_view& in, std::span<char> out) = 0;

  // Whether the input could properly end here.
  virtual bool at_boundary() const = 0;
};

}  // namespace sketchdb
