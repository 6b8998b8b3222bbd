// Something that is retried until it works. Each kind of failure is told once, and so is the end.
#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>

namespace sketchdb {

using Say = std::function<void(const std::string& line)>;

// Safe to share between threads.
class Trouble {
 public:
  explicit Trouble(Say say) : say_(std::move(say)) {}

  void report(const std::string& kind, const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (kinds_.insert(kind).second) say_(line);
  }

  // Says the line only if there was trouble.
  void end(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (!kinds_.empty()) say_(line);
    kinds_.clear();
  }

 private:
  Say say_;
  std::mutex mutex_;
  std::set<std::string> kinds_;
};

}  // namespace sketchdb
