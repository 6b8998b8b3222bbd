// What a running agent says. Safe to share between threads.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "model/trouble.h"

namespace sketchdb {

class Log {
 public:
  explicit Log(std::function<void(std::string_view line)> write) : write_(std::move(write)) {}

  void say(std::string_view line);

  Say voice() {
    return [this](const std::string& line) { say(line); };
  }

  // Says it unless something was said on this topic in the last five minutes.
  void now_and_then(const std::string& topic, std::string_view line);

 private:
  std::function<void(std::string_view)> write_;
  std::mutex mutex_;
  std::map<std::string, std::chrono::steady_clock::time_point> quiet_until_;
};

}  // namespace sketchdb
