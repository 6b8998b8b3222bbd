#include "sources/ledger.h"

#include <algorithm>
#include <utility>

#include "sketches/error.h"

namespace sketchdb {

std::vector<Stream> Ledger::streams_like(const std::string& family) const {
  std::vector<Stream> streams = stored_(family);
  std::erase_if(streams, [&](const Stream& stream) {
    return reached_.contains(stream.name) || !sender_of(stream.name).empty();
  });
  for (const auto& [name, position] : reached_) {
    const bool in_first_line = position.marks.empty() && !position.family.empty();
    if (position.family == family || in_first_line) streams.push_back({name, position});
  }
  return streams;
}

bool Ledger::has_moved_on(const std::string& stream, uint64_t offset) const {
  const auto found = reached_.find(stream);
  return found != reached_.end() && found->second.offset != offset;
}

void Ledger::advance(const std::string& stream, uint64_t from, Position to) {
  if (to.offset == from) return;
  range_starts_.try_emplace(stream, from);
  reached_[stream] = std::move(to);
}

std::vector<Range> Ledger::take_ranges() {
  std::vector<Range> ranges;
  for (const auto& [stream, from] : std::exchange(range_starts_, {}))
    ranges.push_back({stream, from, reached_[stream]});
  return ranges;
}

void Ledger::forget_all_but(const std::set<std::string>& in_use) try {
  std::erase_if(reached_, [&](const auto& entry) {
    return !in_use.contains(entry.first) &&
           std::ranges::any_of(stored_(entry.second.family), [&](const Stream& stored) {
             return stored.name == entry.first && stored.position.offset == entry.second.offset;
           });
  });
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call drops them.
}

}  // namespace sketchdb
