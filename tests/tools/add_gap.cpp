// Records a gap, as a sender that lost events would.
//
// Usage: add_gap FILE FROM TO CAUSE. The times are seconds since 1970, or "open".

#include <cstdio>

#include "store/store.h"

int main(int count, char** arguments) try {
  using namespace sketchdb;
  if (count != 5) throw UsageError("usage: add_gap FILE FROM TO CAUSE");
  const auto time = [](const std::string& text, Time open) {
    return text == "open" ? open : std::stoll(text) * kSecond;
  };
  Batch batch;
  batch.ranges.push_back({new_stream_name("gap"), 0, {1, {}, {}, {}}});
  batch.gaps.push_back(
      {{time(arguments[2], kStartOfTime), time(arguments[3], kEndOfTime)}, arguments[4]});
  return Store(arguments[1], system_time).commit(std::move(batch)).taken ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
