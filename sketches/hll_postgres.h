// A HyperLogLog that hashes and picks registers as PostgreSQL's hll extension does, so that the two
// can be merged. It is stored like any other, and exchanged as a value of the type hll.
#pragma once

#include "sketches/hll.h"

namespace sketchdb {

class PostgresHll final : public Hll {
 public:
  using Hll::Hll;

  void add(const Item& item, double weight) override;
  void export_to(ByteWriter& out) const override;
  void import_from(ByteReader& in) override;

 private:
  void add_hash(uint64_t hash);
};

extern template void fold<PostgresHll>(const Feed&);

}  // namespace sketchdb
