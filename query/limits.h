// What one query may take. A server sets these, so that one reader cannot starve the others.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "sketches/error.h"

namespace sketchdb {

struct QueryLimits {
  std::optional<std::chrono::milliseconds> time;
  std::optional<size_t> memory;  // Bytes of pooled sketches and rows.
  const std::atomic<bool>* cancelled = nullptr;
};

// Holds one query to its limits. Throws UsageError once it passes one.
class QueryBudget {
 public:
  explicit QueryBudget(const QueryLimits& limits)
      : limits_(limits), start_(std::chrono::steady_clock::now()) {}

  // Books something that has gone from `before` bytes to `after`.
  void spend(size_t before, size_t after);

 private:
  QueryLimits limits_;
  std::chrono::steady_clock::time_point start_;
  size_t held_ = 0;
};

}  // namespace sketchdb
