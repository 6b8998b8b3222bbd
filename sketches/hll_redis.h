// A HyperLogLog that hashes and picks registers as Redis does, so that the two can be merged. It is
// stored like any other, and exchanged as the string that Redis keeps under a key.
#pragma once

#include "sketches/hll.h"

namespace sketchdb {

class RedisHll final : public Hll {
 public:
  using Hll::Hll;

  void add(const Item& item, double weight) override;
  void export_to(ByteWriter& out) const override;
  void import_from(ByteReader& in) override;
};

extern template void fold<RedisHll>(const Feed&);

}  // namespace sketchdb
