#include "model/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {

Yaml::Yaml(const YAML::Node& node, std::string origin, int line)
    : node_(std::make_shared<const YAML::Node>(node)), origin_(std::move(origin)), line_(line) {}

Yaml Yaml::parse(const std::string& text, std::string origin) {
  try {
    // Not LoadAll, which never returns on a stray comma in yaml-cpp 0.7.
    return {YAML::Load(text), std::move(origin), 0};
  } catch (const YAML::Exception& error) {
    Yaml({}, origin, std::max(error.mark.line, 0))
        .fail(fmt::format("not valid YAML: {}; values with @, ?, : or ${{}} may need quotes",
                          printable(error.msg)));
  }
}

bool Yaml::is_map() const { return node_->IsMap(); }
bool Yaml::is_list() const { return node_->IsSequence(); }

std::vector<std::pair<std::string, Yaml>> Yaml::entries() const {
  if (!is_map() && !node_->IsNull()) fail("expected `key: value` pairs here");
  std::vector<std::pair<std::string, Yaml>> found;
  std::set<std::string> seen;
  for (const auto& entry : *node_) {
    const int line = entry.first.Mark().line;
    const Yaml key(entry.first, origin_, line);
    if (!seen.insert(key.text()).second) key.fail("the key " + quote(key.text()) + " is repeated");
    found.emplace_back(key.text(), Yaml(entry.second, origin_, line));
  }
  return found;
}

void Yaml::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : entries()) {
    if (std::ranges::count(keys, key) == 0) {
      value.fail(fmt::format("unknown key {}; {}", quote(key), suggest(key, keys)));
    }
  }
}

std::optional<Yaml> Yaml::find(std::string_view key) const {
  for (const auto& [name, value] : entries()) {
    if (name == key) return value;
  }
  return std::nullopt;
}

Yaml Yaml::get(std::string_view key) const {
  const std::optional<Yaml> value = find(key);
  if (!value) fail("the key " + quote(key) + " is needed here");
  return *value;
}

std::vector<Yaml> Yaml::items() const {
  if (node_->IsNull()) return {};
  if (!is_list()) return {*this};
  std::vector<Yaml> found;
  for (const auto& item : *node_) found.push_back({item, origin_, item.Mark().line});
  return found;
}

std::string Yaml::text() const {
  if (!node_->IsScalar()) {
    fail(is_map() ? "expected one value here; a space after a colon makes a key, so remove it or "
                    "use quotes"
                  : "expected one value here");
  }
  return node_->Scalar();
}

uint64_t Yaml::count() const {
  const std::optional<int64_t> value = parse_int(text());
  if (!value || *value < 0) fail(quote(text()) + " is not a whole number");
  return static_cast<uint64_t>(*value);
}

void Yaml::fail(std::string_view message) const {
  throw UsageError(fmt::format("{}:{}: {}", printable(origin_), line_ + 1, message));
}

}  // namespace sketchdb
