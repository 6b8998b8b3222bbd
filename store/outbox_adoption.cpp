// The part of Outbox that learns from upstream's positions.
#include <algorithm>

#include "store/outbox.h"

namespace sketchdb {
namespace {

const std::string kEarlier = "earlier:";

}  // namespace

void Outbox::begin_stream() {
  remember({state.stream, state.position_after(state.delivered, 0, {})});
  state.begin_stream();
}

void Outbox::remember(const Stream& earlier) {
  if (earlier.position.offset > 0) move_up({kEarlier + earlier.name, earlier.position});
}

std::vector<Stream> Outbox::earlier_streams() {
  std::vector<Stream> streams = tables_.streams({kEarlier, "", ""}, SIZE_MAX);
  for (Stream& stream : streams) stream.name.erase(0, kEarlier.size());
  return streams;
}

bool Outbox::move_up(const Stream& theirs) {
  if (const std::optional<Stream> ours = tables_.stream(theirs.name)) {
    if (ours->position.offset >= theirs.position.offset || !same_stream(*ours, theirs))
      return false;
    // Another host may have taken a copy of the log on from here. The content will tell.
    if (is_local_file(ours->name)) tables_.save_stream({new_stream_name("file"), ours->position});
  }
  tables_.save_stream(theirs);
  return true;
}

void Outbox::adopt(const std::vector<Stream>& streams) {
  for (const Stream& theirs : streams) {
    if (theirs.name != state.stream && move_up(theirs) && is_outbox(theirs.name)) remember(theirs);
  }
}

void Outbox::take_over(std::vector<Stream> streams) {
  const std::string own = state.sender + "/";
  const auto offset_of = [&](const std::string& name) {
    return tables_.stream(name).value_or(Stream()).position.offset;
  };
  // Otherwise the other state may be that of another host with this name.
  const bool is_old_copy = !state.knows_upstream && state.doubted == OutboxState::kEveryEntry;
  bool missed = false;
  for (Stream& theirs : streams) {
    const bool is_own = theirs.name.starts_with(own);
    if (is_outbox(theirs.name)) {
      const Time since = Stamp::decode(theirs.position.digest).followed_since;
      if (is_own) state.followed_since = std::min(state.followed_since, since);
      continue;
    }
    const uint64_t adopted = offset_of(theirs.name);
    if (is_own) theirs.name.erase(0, own.size());
    const bool was_read_here = offset_of(theirs.name) > adopted;
    if (move_up(theirs) && (is_old_copy || was_read_here)) missed = true;
  }
  const Span seen = tables_.state().seen;
  if (!missed || seen.empty()) return;
  tables_.add_gap({{seen.to - 1, std::max(seen.to, system_time())},
                   "this file is an old copy, and only upstream has them"});
}

void Outbox::alias_if_shipped(const Range& range) {
  const std::string name = state.sender + "/" + range.stream;
  if (range.from > 0 || !is_local_file(range.stream) || state.aliases.contains(name) ||
      tables_.stream(name))
    return;
  for (const Stream& known : tables_.streams_like(range.to.family)) {
    if (sender_of(known.name) == state.sender && same_stream(known, {name, range.to}))
      state.aliases[name] = known.name;
  }
}

}  // namespace sketchdb
