// Strict reading of YAML: unknown and repeated keys are refused, and every error has its line.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sketches/error.h"

namespace YAML {  // NOLINT(readability-identifier-naming)
class Node;
}

namespace sketchdb {

class Yaml {
 public:
  // `origin` names the text in messages. Throws UsageError, as does everything below.
  static Yaml parse(const std::string& text, std::string origin);

  bool is_map() const;
  bool is_list() const;

  // A map's entries, in order.
  std::vector<std::pair<std::string, Yaml>> entries() const;
  // Refuses a map with any other key, suggesting the nearest.
  void allow_only(const std::vector<std::string>& keys) const;
  std::optional<Yaml> find(std::string_view key) const;
  Yaml get(std::string_view key) const;

  // A list's items. A lone value is a list of one.
  std::vector<Yaml> items() const;
  std::string text() const;
  uint64_t count() const;

  [[noreturn]] void fail(std::string_view message) const;

  // Calls `convert` on the text, and puts this place on its UsageError.
  template <typename Convert>
  auto as(Convert convert) const {
    const std::string value = text();
    try {
      return convert(value);
    } catch (const UsageError& error) {
      fail(error.what());
    }
  }

 private:
  Yaml(const YAML::Node& node, std::string origin, int line);

  std::shared_ptr<const YAML::Node> node_;
  std::string origin_;
  int line_;
};

}  // namespace sketchdb
