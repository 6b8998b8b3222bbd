// A schema's `if` or `where`: a predicate on the fields of one event.
#pragma once

#include <string>
#include <vector>

#include "model/predicate.h"

namespace sketchdb {

class Condition {
 public:
  // Empty text is always true. Throws UsageError, showing the place.
  explicit Condition(const std::string& text);

  const std::vector<std::string>& names() const { return names_; }

  // `values` are those of names(), empty where missing.
  Outcomes test(std::span<const std::string_view> values) const {
    return predicate_.test(values, 0);
  }

 private:
  std::vector<std::string> names_;
  Predicate predicate_;
};

inline std::vector<std::string> names_in(const std::string& condition) {
  return Condition(condition).names();
}

}  // namespace sketchdb
