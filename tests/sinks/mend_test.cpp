#include "sinks/mend.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <utility>

namespace sketchdb {
namespace {

constexpr Span kTimes{100, 200};
constexpr uint64_t kFrom = 2;
constexpr uint64_t kTo = 4;

// A file with a mark at each byte, or with no `content` a pipe.
Position position_in(const std::string& content, uint64_t offset) {
  if (content.empty()) return {offset, {}, {}, {}};
  return {offset, "family", content.substr(0, offset), content.substr(0, offset)};
}

Parcel parcel_of(const std::string& content) {
  const Position to = position_in(content, kTo);
  return {"edge", "", {{"a", kFrom, to}, {"b", kFrom, to}}, {{{1, 2}, "own"}}, {}, "cells"};
}

void check_mending(const std::string& content, std::array<uint64_t, 2> offsets, Lineage lineage) {
  CAPTURE(offsets[0]);
  CAPTURE(offsets[1]);
  Parcel parcel = parcel_of(content);
  const Mended mended = mend(
      parcel, kTimes,
      {{"a", position_in(content, offsets[0])}, {"b", position_in(content, offsets[1])}}, lineage);
  REQUIRE(mended.diverged.empty());

  // It now fits, and leaves no stream short of its end.
  std::array<uint64_t, 2> after = offsets;
  for (const Range& range : parcel.ranges) {
    uint64_t& offset = after.at(range.stream == "a" ? 0 : 1);
    CHECK(range.from == std::exchange(offset, range.to.offset));
  }
  for (size_t i = 0; i < 2; ++i) CHECK(after[i] == std::max(offsets[i], kTo));

  // Nothing counts twice, and cells are left out without a gap only if upstream has them all.
  const auto [least, most] = std::ranges::minmax(offsets);
  const bool proven = most == kTo || content.empty() || lineage == Lineage::kInherited;
  const bool has_none = most <= kFrom;
  const bool has_all = least >= kTo && proven;
  CHECK(parcel.cells.empty() == !has_none);
  CHECK(mended.lost == (!has_none && !has_all));
  CHECK(parcel.gaps.size() == (has_all ? 0 : has_none ? 1 : 2));
  if (mended.lost) CHECK(parcel.gaps.back().times == kTimes);
}

TEST_CASE("wherever upstream stands, a mended parcel fits, repeats nothing and hides no loss") {
  for (const std::string content : {"", "abcdef"}) {
    for (uint64_t i = 0; i < 49; ++i) {
      for (const Lineage lineage : {Lineage::kInherited, Lineage::kOwn})
        check_mending(content, {i / 7, i % 7}, lineage);
    }
  }
}

TEST_CASE("other content under a stream's name is reported, and nothing is changed") {
  for (const uint64_t offset : {3, 4, 6}) {
    Parcel parcel = parcel_of("abcdef");
    const Mended mended =
        mend(parcel, kTimes, {{"b", position_in("abXYZW", offset)}}, Lineage::kOwn);
    CHECK(mended.diverged == std::vector<size_t>{1});
    CHECK(parcel.encode() == parcel_of("abcdef").encode());
  }
}

}  // namespace
}  // namespace sketchdb
