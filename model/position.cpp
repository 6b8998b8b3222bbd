#include "model/position.h"

#include <fmt/format.h>

#include <algorithm>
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

std::string_view sender_of(std::string_view stream) {
  const size_t slash = stream.rfind("/file:");
  return stream.substr(0, slash == stream.npos ? 0 : slash);
}

bool is_local_file(std::string_view stream) {
  return stream.starts_with("file:") && sender_of(stream).empty();
}

bool is_outbox(std::string_view stream) {
  return stream.substr(0, stream.rfind(':')).ends_with(kOutboxInfix);
}

bool stands_at_ends(const std::vector<Range>& ranges, const std::vector<Stream>& standing) {
  return std::ranges::equal(ranges, standing, [](const Range& range, const Stream& stream) {
    return range.to.offset == stream.position.offset;
  });
}

}  // namespace sketchdb
