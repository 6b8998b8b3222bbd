#include "sinks/heritage.h"

#include <algorithm>

namespace sketchdb {

bool notice_other_states(FileSink& file, Upstream& upstream) {
  const OutboxState state = file.outbox_state();
  if (!state.owns_stream()) return false;
  const auto is_news = [&](const Stream& theirs) {
    const std::vector<Stream> ours = file.streams({theirs.name, "", ""}, 1);
    return theirs.name != state.stream &&
           theirs.position.offset > (ours.empty() ? 0 : ours[0].position.offset);
  };
  if (std::ranges::none_of(upstream.streams_named(state.sender + std::string(kOutboxInfix)),
                           is_news))
    return false;
  file.use_outbox([](Outbox& outbox) { outbox.state.doubted = OutboxState::kEveryEntry; });
  return true;
}

void learn_positions(FileSink& file, Upstream& upstream, bool take_over) {
  const std::string sender = file.outbox_state().sender;
  upstream.streams_of(sender, [&](std::vector<Stream> page) {
    if (!take_over)
      std::erase_if(page, [&](const Stream& one) { return !one.name.starts_with(sender + "/"); });
    file.use_outbox([&](Outbox& outbox) {
      if (take_over) outbox.take_over(page);
      outbox.adopt(page);
    });
  });
  if (!take_over) return;
  file.use_outbox([](Outbox& outbox) {
    outbox.state.knows_upstream = true;
    outbox.state.doubted = std::min(outbox.state.doubted, outbox.state.added);
  });
}

void vouch_for_earlier_streams(FileSink& file, Upstream& upstream, const Parcel& empty) {
  std::vector<Stream> earlier;
  file.use_outbox([&](Outbox& outbox) { earlier = outbox.earlier_streams(); });
  if (earlier.empty()) return;
  Parcel question = empty;
  for (const auto& [name, position] : earlier)
    question.ranges.push_back({name, position.offset, position});

  Parcel gaps = empty;
  for (const Stream& theirs : upstream.send(question).standing) {
    const auto ours = std::ranges::find(earlier, theirs.name, &Stream::name);
    if (ours == earlier.end() || ours->position.offset <= theirs.position.offset) continue;
    gaps.ranges.push_back({ours->name, theirs.position.offset, ours->position});
    if (const Span times = Stamp::decode(ours->position.digest).times; !times.empty()) {
      gaps.gaps.push_back({times, "this file lost or never had batches of an earlier state of " +
                                      ours->name.substr(0, ours->name.find('/'))});
    }
  }
  if (!gaps.ranges.empty()) upstream.insist_on(gaps);
}

}  // namespace sketchdb
