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
  fields.resize(std::max(fields.size(), other.fields.size()));
  for (size_t i = 0; i < other.fields.size(); ++i) {
    if (fields[i].bad == 0) fields[i].bad_example = other.fields[i].bad_example;
    fields[i].bad += other.fields[i].bad;
    fields[i].missing += other.fields[i].missing;
  }
  lookalikes.insert(other.lookalikes.begin(), other.lookalikes.end());
}

}  // namespace sketchdb
