// Strict reading of YAML: unknown and repeated keys are refused, and every error has its line.
#pragma once

#include <cstdint>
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

  // The same, with ${NAME} and ${NAME:-default} in its values taken from the environment. That
  // happens after parsing, so a variable's content is never read as YAML.
  Yaml expanding() const;
  // The same without that, for values in which $ has a meaning of its own.
  Yaml verbatim() const;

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
  bool truth() const;

  [[noreturn]] void fail(std::string_view message) const;

  // Runs `work`, and puts this place on its Error.
  template <typename Work>
  auto placed(Work work) const {
    try {
      return work();
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  template <typename Convert>
  auto as(Convert convert) const {
    const std::string value = text();
    return placed([&] { return convert(value); });
  }

 private:
  Yaml() = default;
  Yaml at(const YAML::Node& node, int line) const;
  std::string expand(std::string_view text) const;

  std::shared_ptr<const YAML::Node> node_;
  std::string origin_;
  int line_ = 0;
  bool expands_ = false;
};

}  // namespace sketchdb
