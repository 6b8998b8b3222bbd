#include "store/outbox_state.h"

#include <algorithm>
#include <limits>

#include "model/position.h"
#include "sketches/bytes.h"

namespace sketchdb {
namespace {

constexpr size_t kMostSteps = 128;

// In their stored order.
template <typename State>
auto texts_of(State& state) {
  return std::array{&state.sender, &state.header, &state.stream};
}
template <typename State>
auto numbers_of(State& state) {
  return std::array{&state.limit, &state.stream_start, &state.delivered, &state.removed,
                    &state.added, &state.bytes,        &state.dropped};
}

}  // namespace

void OutboxState::begin_stream() {
  stream = new_stream_name("outbox:" + sender);
  stream_start = delivered;
}

bool OutboxState::owns_stream() const {
  return stream.substr(0, stream.rfind(':')) == "outbox:" + sender;
}

void OutboxState::note_removal(Span times) {
  ++removed;
  if (times.empty()) return;
  latest_ = std::max(latest_, times.to);
  while (!steps_.empty() && steps_.back().earliest >= times.from) steps_.pop_back();
  steps_.push_back({removed, times.from});
  if (steps_.size() > kMostSteps) thin_steps();
}

// Joining two steps can only widen a gap. The pair that goes is the narrowest for its age.
void OutboxState::thin_steps() {
  size_t best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i + 2 < steps_.size(); ++i) {
    if (steps_[i].entry <= delivered && delivered < steps_[i + 1].entry) continue;
    const auto width = static_cast<double>(steps_[i + 2].earliest - steps_[i].earliest);
    const auto age = static_cast<double>(steps_.back().earliest - steps_[i + 1].earliest);
    if (width / age >= least) continue;
    least = width / age;
    best = i;
  }
  steps_[best].entry = steps_[best + 1].entry;
  steps_.erase(steps_.begin() + static_cast<ptrdiff_t>(best) + 1);
}

Span OutboxState::times_removed_after(uint64_t entry) const {
  const auto step =
      std::ranges::upper_bound(steps_, std::max(entry, stream_start), {}, &Step::entry);
  return step == steps_.end() ? Span() : Span{step->earliest, latest_};
}

std::string OutboxState::encode() const {
  std::string encoded;
  ByteWriter out(encoded);
  for (const std::string* text : texts_of(*this)) out.sized(*text);
  for (const uint64_t* number : numbers_of(*this)) out.varint(*number);
  out.put(knows_upstream);
  out.varint(aliases.size());
  for (const auto& [name, alias] : aliases) {
    out.sized(name);
    out.sized(alias);
  }
  out.put(latest_);
  out.put_all<Step>(steps_);
  return encoded;
}

OutboxState OutboxState::decode(std::string_view bytes) {
  ByteReader in(bytes);
  OutboxState state;
  for (std::string* text : texts_of(state)) *text = in.sized();
  for (uint64_t* number : numbers_of(state)) *number = in.varint();
  state.knows_upstream = in.get<uint8_t>() != 0;
  for (uint64_t left = in.varint(); left > 0; --left) {
    const std::string name(in.sized());
    state.aliases[name] = in.sized();
  }
  state.latest_ = in.get<Time>();
  while (in.remaining() > 0) state.steps_.push_back(in.get<Step>());
  return state;
}

}  // namespace sketchdb
