#include "sketches/count_bytes.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "sketches/vectorised.h"

namespace sketchdb {

// Each lane counts in one byte, which keeps the loop in vector registers; std::count would not.
SKETCHDB_VECTORISED size_t count_bytes(std::string_view bytes, char value) {
  constexpr size_t kLanes = 64;
  size_t total = 0;
  while (bytes.size() >= kLanes) {
    const size_t size = std::min<size_t>(bytes.size() / kLanes, UINT8_MAX) * kLanes;
    std::array<uint8_t, kLanes> lanes{};
    for (const char* at = bytes.data(); at != bytes.data() + size; at += kLanes) {
      for (size_t i = 0; i < kLanes; ++i)
        lanes[i] = static_cast<uint8_t>(lanes[i] + (at[i] == value ? 1 : 0));
    }
    uint16_t sum = 0;
    for (const uint8_t lane : lanes) sum = static_cast<uint16_t>(sum + lane);
    total += sum;
    bytes.remove_prefix(size);
  }
  return total + static_cast<size_t>(std::ranges::count(bytes, value));
}

}  // namespace sketchdb
