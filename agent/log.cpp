#include "agent/log.h"

namespace sketchdb {

void Log::say(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  write_(line);
}

void Log::now_and_then(const std::string& topic, std::string_view line) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(quiet_until_, [&](const auto& entry) { return entry.second <= now; });
  if (quiet_until_.try_emplace(topic, now + std::chrono::minutes(5)).second) write_(line);
}

}  // namespace sketchdb
