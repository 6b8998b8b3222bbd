#include "sources/all_sources.h"

#include <algorithm>
#include <thread>

namespace sketchdb {
namespace {

constexpr std::chrono::milliseconds kRest{250};

}  // namespace

void AllSources::add(std::unique_ptr<Source> source) {
  sources_.push_back(std::move(source));
  last_polls_.push_back(Poll::kReady);
}

Poll AllSources::next(Chunk& chunk) {
  if (std::ranges::count(last_polls_, Poll::kReady) == 0) std::this_thread::sleep_until(wake_at_);
  if (const auto now = std::chrono::steady_clock::now(); now >= wake_at_) {
    wake_at_ = now + kRest;
    std::ranges::replace(last_polls_, Poll::kIdle, Poll::kReady);
  }
  for (size_t tries = 0; tries < sources_.size(); ++tries) {
    turn_ = (turn_ + 1) % sources_.size();
    Poll& poll = last_polls_[turn_];
    if (poll == Poll::kReady) poll = sources_[turn_]->next(chunk);
    if (poll == Poll::kReady) return poll;
  }
  return std::ranges::count(last_polls_, Poll::kIdle) > 0 ? Poll::kIdle : Poll::kDone;
}

std::vector<Range> AllSources::take_ranges() {
  std::vector<Range> all;
  for (const auto& source : sources_)
    std::ranges::move(source->take_ranges(), std::back_inserter(all));
  return all;
}

std::vector<Gap> AllSources::take_gaps() {
  std::vector<Gap> all;
  for (const auto& source : sources_)
    std::ranges::move(source->take_gaps(), std::back_inserter(all));
  return all;
}

}  // namespace sketchdb
