// An RE2 regular expression: its time is linear in the text. Copies share one compiled form.
#pragma once

#include <map>
#include <memory>
#include <span>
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

  // Fills `groups` with the first match and then its groups, of which it has at least that many.
  bool find(std::string_view text, std::span<std::string_view> groups) const;
  size_t group_count() const;
  std::map<std::string, int> named_groups() const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace sketchdb
