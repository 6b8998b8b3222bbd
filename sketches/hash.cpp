#include "sketches/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace sketchdb {

uint64_t xxh3(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace sketchdb
