#include "store/outbox_state.h"

#include <algorithm>
#include <limits>

#include "sketches/bytes.h"

namespace sketchdb {
namespace {

constexpr size_t kMostRuns = 128;

// In their stored order.
template <typename State>
auto texts_of(State& state) {
  return std::array{&state.sender, &state.header, &state.stream};
}
template <typename State>
auto numbers_of(State& state) {
  return std::array{&state.limit,   &state.doubted, &state.stream_start, &state.delivered,
                    &state.removed, &state.added,   &state.bytes,        &state.dropped};
}

}  // namespace

std::string Stamp::encode() const {
  std::string bytes;
  ByteWriter(bytes).put(*this);
  return bytes;
}

Stamp Stamp::decode(std::string_view bytes) {
  if (bytes.size() != sizeof(Stamp)) return {};
  auto stamp = load<Stamp>(bytes.data());
  stamp.times = stamp.times.overlap({kStartOfTime, kEndOfTime});
  return stamp;
}

void OutboxState::begin_stream() {
  stream = new_stream_name(sender + std::string(kOutboxInfix));
  stream_start = delivered;
  std::erase_if(runs_, [&](const Run& run) { return run.last <= delivered; });
}

bool OutboxState::owns_stream() const { return stream.starts_with(sender + "/"); }

Position OutboxState::position_after(uint64_t last, uint64_t entry_hash, Span times) const {
  times.cover(times_removed_after(stream_start));
  return {last - stream_start, {}, Stamp{entry_hash, followed_since, times}.encode(), {}};
}

void OutboxState::note_removal(Span times) {
  ++removed;
  if (times.empty()) return;
  runs_.push_back({removed, times});
  if (runs_.size() > kMostRuns) thin_runs();
}

// Joining two runs can only widen a gap. The pair that goes is the shortest for its age, and never
// that around the last delivery, where the gap of a full outbox begins.
void OutboxState::thin_runs() {
  size_t best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i + 2 < runs_.size(); ++i) {
    if (runs_[i].last <= delivered && delivered < runs_[i + 1].last) continue;
    const uint64_t length = runs_[i + 1].last - (i == 0 ? stream_start : runs_[i - 1].last);
    const double share =
        static_cast<double>(length) / static_cast<double>(removed - runs_[i + 1].last);
    if (share >= least) continue;
    least = share;
    best = i;
  }
  runs_[best + 1].times.cover(runs_[best].times);
  runs_.erase(runs_.begin() + static_cast<ptrdiff_t>(best));
}

Span OutboxState::times_removed_after(uint64_t entry) const {
  Span times;
  for (const Run& run : runs_) {
    if (run.last > entry) times.cover(run.times);
  }
  return times;
}

std::string OutboxState::encode() const {
  std::string encoded;
  ByteWriter out(encoded);
  for (const std::string* text : texts_of(*this)) out.sized(*text);
  for (const uint64_t* number : numbers_of(*this)) out.varint(*number);
  out.put(knows_upstream);
  out.put(followed_since);
  out.put(newest);
  out.varint(aliases.size());
  for (const auto& [name, alias] : aliases) {
    out.sized(name);
    out.sized(alias);
  }
  out.put_all<Run>(runs_);
  return encoded;
}

OutboxState OutboxState::decode(std::string_view bytes) {
  ByteReader in(bytes);
  OutboxState state;
  for (std::string* text : texts_of(state)) *text = in.sized();
  for (uint64_t* number : numbers_of(state)) *number = in.varint();
  state.knows_upstream = in.get<uint8_t>() != 0;
  state.followed_since = in.get<Time>();
  state.newest = in.get<Time>();
  for (uint64_t left = in.varint(); left > 0; --left) {
    const std::string name(in.sized());
    state.aliases[name] = in.sized();
  }
  while (in.remaining() > 0) state.runs_.push_back(in.get<Run>());
  return state;
}

}  // namespace sketchdb
