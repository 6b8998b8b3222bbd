// Pauses between tries. They are random, so that a fleet does not return all at once.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <random>
#include <thread>
#include <utility>

namespace sketchdb {

class Backoff {
 public:
  using Pause = std::chrono::milliseconds;

  Pause next() {
    const Pause::rep longest = std::exchange(longest_, std::min(2 * longest_, kLast)).count();
    return Pause(std::uniform_int_distribution(longest / 2, longest)(random_));
  }

  // Sleeps for the next pause, or until `wake`.
  void wait(const std::function<bool()>& wake) {
    const auto end = std::chrono::steady_clock::now() + next();
    do {
      std::this_thread::sleep_for(kFirst / 2);
    } while (std::chrono::steady_clock::now() < end && !wake());
  }

  void reset() { longest_ = kFirst; }

 private:
  static constexpr Pause kFirst{100};
  static constexpr Pause kLast{5000};

  Pause longest_ = kFirst;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace sketchdb
