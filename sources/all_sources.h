// Several sources as one. They take turns, and it rests when none has anything.
#pragma once

#include <chrono>

#include "sources/source.h"

namespace sketchdb {

class AllSources final : public Source {
 public:
  void add(std::unique_ptr<Source> source);

  // Is done when all of them are.
  Poll next(Chunk& chunk) override;
  std::vector<Range> take_ranges() override;
  std::vector<Gap> take_gaps() override;

 private:
  std::vector<std::unique_ptr<Source>> sources_;
  // One for each source. Those that are idle wait for the next rest.
  std::vector<Poll> last_polls_;
  size_t turn_ = 0;
  std::chrono::steady_clock::time_point wake_at_;
};

}  // namespace sketchdb
