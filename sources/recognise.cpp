#include "sources/recognise.h"

#include <algorithm>

#include "sketches/count_bytes.h"

namespace sketchdb {
namespace {

constexpr size_t kBlockSize = 131'072;

std::string family_of(Content& content, std::span<char> block) {
  Fingerprint start;
  while (start.marks().empty() && start.offset() < kBlockSize) {
    const size_t size = content.read(block.first(4096)).value_or(0);
    if (size == 0) break;
    start.feed({block.data(), size});
  }
  content.seek(0);
  return start.position().family;
}

}  // namespace

Recognition recognise(Content& content, const StreamLookup& lookup) {
  std::vector<char> block(kBlockSize);
  std::vector<Stream> ahead = lookup(family_of(content, block));
  std::ranges::sort(ahead, std::greater(),
                    [](const Stream& stream) { return stream.position.offset; });

  Recognition best;
  Fingerprint print;
  uint64_t newlines = 0;
  const auto so_far = [&](const Stream& stream, bool covered) {
    return Recognition{stream.name, print, newlines + (print.mid_line() ? 1 : 0), covered};
  };
  while (!ahead.empty()) {
    const uint64_t left = ahead.back().position.offset - print.offset();
    if (left == 0) {
      if (ahead.back().position.digest == print.position().digest)
        best = so_far(ahead.back(), false);
      ahead.pop_back();
      continue;
    }
    const size_t size =
        content.read(std::span(block).first(std::min<uint64_t>(left, kBlockSize))).value_or(0);
    if (size == 0) {
      const Stream file{{}, print.position()};
      const auto longer = std::ranges::find_if(
          ahead, [&](const Stream& known) { return same_stream(file, known); });
      if (longer != ahead.end()) return so_far(*longer, true);
      break;
    }
    print.feed({block.data(), size});
    newlines += count_bytes({block.data(), size}, '\n');
    std::erase_if(ahead, [&](const Stream& known) {
      return !known.position.marks.starts_with(print.marks());
    });
  }
  content.seek(best.counted.offset());
  return best;
}

}  // namespace sketchdb
