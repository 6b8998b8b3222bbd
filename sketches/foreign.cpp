#include "sketches/foreign.h"

#include "sketches/kinds.h"

namespace sketchdb {

std::optional<ForeignSketch> recognise_sketch(std::string_view bytes) {
  if (bytes.starts_with("HYLL")) return ForeignSketch{"redis", "a Redis HyperLogLog", "distinct"};
  if (bytes.size() < 3) return std::nullopt;
  if (bytes[0] >= 0x11 && bytes[0] <= 0x14)
    return ForeignSketch{"postgres", "a PostgreSQL hll", "distinct"};
  if (bytes[1] < 1 || bytes[1] > 4) return std::nullopt;
  const auto image = [](std::string_view what, std::string_view kind = {}) {
    return ForeignSketch{kDataSketches, what, kind};
  };
  switch (bytes[2]) {  // The family, after the header's length and the serial version.
    case 2:
    case 3:
      return image("a DataSketches Theta sketch", "set");
    case 7:
      return image("a DataSketches HLL sketch", "distinct");
    case 8:
      return image("a DataSketches classic quantiles sketch");
    case 9:
      return image("a DataSketches Tuple sketch");
    case 10:
      return image("a DataSketches frequent-items sketch", "topk");
    case 15:
      return image("a DataSketches KLL sketch", "quantile");
    case 16:
      return image("a DataSketches CPC sketch");
    case 17:
      return image("a DataSketches REQ sketch");
    case 18:
      return image("a DataSketches Count-Min sketch");
    case 20:
      return image("a DataSketches t-digest", "tdigest");
    case 21:
      return image("a DataSketches Bloom filter", "bloom");
    default:
      return std::nullopt;
  }
}

}  // namespace sketchdb
