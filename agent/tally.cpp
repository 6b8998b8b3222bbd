#include "agent/tally.h"

#include <numeric>

namespace sketchdb {

uint64_t Tally::rejected() const {
  return std::accumulate(reasons.begin(), reasons.end(), uint64_t{0});
}

void Tally::add(const Tally& other) {
  accepted += other.accepted;
  blank += other.blank;
  for (size_t i = 0; i < reasons.size(); ++i) reasons[i] += other.reasons[i];
  filtered += other.filtered;
  stand_in_times += other.stand_in_times;
  for (const auto& [name, theirs] : other.fields) {
    FieldTally& ours = fields[name];
    if (ours.bad == 0) ours.bad_example = theirs.bad_example;
    ours.bad += theirs.bad;
    ours.present += theirs.present;
  }
  lookalikes.insert(other.lookalikes.begin(), other.lookalikes.end());
}

}  // namespace sketchdb
