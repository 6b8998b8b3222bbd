#include "model/position.h"

#include <fmt/format.h>

#include <random>

namespace sketchdb {

bool same_stream(const Stream& a, const Stream& b) {
  const Position& left = a.position;
  const Position& right = b.position;
  if (left.family.empty() || right.family.empty()) return a.name == b.name;
  if (left.family != right.family) return false;
  if (left.offset == right.offset) return left.digest == right.digest;
  return left.offset < right.offset ? right.marks.starts_with(left.marks)
                                    : left.marks.starts_with(right.marks);
}

std::string new_stream_name(std::string_view kind) {
  std::random_device random;
  return fmt::format("{}:{:08x}{:08x}{:08x}", kind, random(), random(), random());
}

}  // namespace sketchdb
