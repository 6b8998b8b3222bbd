#include "sinks/mend.h"

namespace sketchdb {

Mended mend(Parcel& parcel, Span times, const std::vector<Stream>& standing, Lineage lineage) {
  std::map<std::string_view, const Stream*> by_name;
  for (const Stream& stream : standing) by_name[stream.name] = &stream;

  Mended mended;
  bool adds = false;
  std::vector<Range> ranges;
  for (size_t i = 0; i < parcel.ranges.size(); ++i) {
    Range range = parcel.ranges[i];
    const auto found = by_name.find(range.stream);
    const Stream theirs = found == by_name.end() ? Stream{range.stream, {}} : *found->second;
    const uint64_t at = theirs.position.offset;
    if (at > 0 && at != range.from && !same_stream(theirs, {range.stream, range.to}))
      mended.diverged.push_back(i);
    mended.repeated = mended.repeated || at > range.from;
    if (at <= range.from || at < range.to.offset) {
      adds = true;
      range.from = at;
      ranges.push_back(std::move(range));
    } else if (at > range.to.offset && !range.to.family.empty() && lineage == Lineage::kOwn) {
      adds = true;  // Marks are too far apart to prove that a longer file has these very lines.
    }
  }
  if (!mended.diverged.empty()) return {std::move(mended.diverged)};

  parcel.ranges = std::move(ranges);
  if (!mended.repeated) return mended;
  if (!adds) parcel.gaps.clear();
  mended.lost = adds && !parcel.cells.empty();
  parcel.cells.clear();
  if (mended.lost) {
    parcel.gaps.push_back(
        {times, parcel.sender + " read input of which part had been shipped already"});
  }
  return mended;
}

}  // namespace sketchdb
