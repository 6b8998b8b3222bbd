// A query over the last few closed buckets, served as Prometheus series with their bounds.
#pragma once

#include "store/snapshot.h"

namespace prometheus {
struct MetricFamily;
}

namespace sketchdb {

struct StandingQuery {
  std::string name;
  std::string help;
  std::string sql;
  Duration window = 0;

  // Throws UsageError unless it gives one number for each set of labels.
  void check(const Schema& schema) const;

  // NAME, NAME_lower and NAME_upper, over the window that ends with the last bucket that had closed
  // by `stored_to`. A NULL has no series.
  void collect(Snapshot& file, Time stored_to,
               std::vector<prometheus::MetricFamily>& families) const;
};

}  // namespace sketchdb
