// An RE2 regular expression: its time is linear in the text. Copies share one compiled form.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace sketchdb {

class Pattern {
 public:
  // Throws UsageError.
  explicit Pattern(const std::string& regex);

  bool found_in(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace sketchdb
