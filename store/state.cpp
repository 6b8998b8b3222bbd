#include "store/state.h"

#include "sketches/bytes.h"

namespace sketchdb {

Span State::extent() const {
  Span both = seen;
  both.cover(imported);
  return both;
}

std::string State::encode() const {
  std::string bytes;
  ByteWriter out(bytes);
  out.varint(marks.size());
  out.put_all<TierMarks>(marks);
  out.put(events);
  out.put(seen);
  out.put(expired_events);
  out.put(expired);
  out.put(imported);
  out.sized(crowded_dimension);
  out.varint(lookalikes.size());
  for (const auto& [field, key] : lookalikes) {
    out.sized(field);
    out.sized(key);
  }
  return bytes;
}

State State::decode(std::string_view bytes) {
  ByteReader in(bytes);
  State state;
  for (uint64_t left = in.varint(); left > 0; --left) state.marks.push_back(in.get<TierMarks>());
  state.events = in.get<uint64_t>();
  state.seen = in.get<Span>();
  state.expired_events = in.get<uint64_t>();
  state.expired = in.get<Span>();
  state.imported = in.get<Span>();
  state.crowded_dimension = in.sized();
  for (uint64_t left = in.varint(); left > 0; --left) {
    const std::string field(in.sized());
    state.lookalikes[field] = in.sized();
  }
  in.finish();
  return state;
}

}  // namespace sketchdb
