#include "sketches/keys.h"

#include <sys/auxv.h>

namespace sketchdb {

// The kernel hands each process 16 random bytes. Their hash gives nothing away of other uses.
const std::array<uint64_t, 4> kTableSecret = []() noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const std::string_view random(reinterpret_cast<const char*>(getauxval(AT_RANDOM)), 16);
  return std::array{xxh3(random, 1), xxh3(random, 2), xxh3(random, 3), xxh3(random, 4)};
}();

}  // namespace sketchdb
