#include "model/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {

Yaml Yaml::at(const YAML::Node& node, int line) const {
  Yaml part = *this;
  part.node_ = std::make_shared<const YAML::Node>(node);
  part.line_ = std::max(line, 0);
  return part;
}

Yaml Yaml::parse(const std::string& text, std::string origin) {
  Yaml file;
  file.origin_ = std::move(origin);
  try {
    // LoadAll would find a second document, but never returns on a stray comma in yaml-cpp 0.7.
    const YAML::Node root = YAML::Load(text);
    const size_t marker = text.find("\n---", static_cast<size_t>(std::max(root.Mark().pos, 0)));
    if (marker != std::string::npos && !YAML::Load(text.substr(marker)).IsNull()) {
      file.at({}, static_cast<int>(std::ranges::count(text.substr(0, marker + 1), '\n')))
          .fail("a second YAML document starts here; keep to one");
    }
    return file.at(root, 0);
  } catch (const YAML::Exception& error) {
    const bool odd_space =
        text.find("\n\t") != std::string::npos || text.find("\xc2\xa0") != std::string::npos;
    file.at({}, error.mark.line)
        .fail(fmt::format("not valid YAML: {}; {}", printable(error.msg),
                          odd_space
                              ? "the file has tabs or no-break spaces where YAML needs plain spaces"
                              : "values with @, ?, : or ${} may need quotes"));
  }
}

Yaml Yaml::expanding() const {
  Yaml same = *this;
  same.expands_ = true;
  return same;
}

Yaml Yaml::verbatim() const {
  Yaml same = *this;
  same.expands_ = false;
  return same;
}

std::string Yaml::expand(std::string_view text) const {
  std::string out;
  for (size_t start = text.find("${"); start != text.npos; start = text.find("${")) {
    const size_t end = text.find('}', start);
    if (end == text.npos) fail("this ${ is never closed");
    const std::string_view inside = text.substr(start + 2, end - start - 2);
    const size_t fallback = inside.find(":-");
    const char* value = std::getenv(std::string(inside.substr(0, fallback)).c_str());
    if (value == nullptr && fallback == inside.npos)
      fail("the environment has no variable " + quote(inside));
    out += text.substr(0, start);
    out += fallback != inside.npos && (value == nullptr || *value == 0)
               ? inside.substr(fallback + 2)
               : value;
    text.remove_prefix(end + 1);
  }
  return out + std::string(text);
}

bool Yaml::is_map() const { return node_->IsMap(); }
bool Yaml::is_list() const { return node_->IsSequence(); }

std::vector<std::pair<std::string, Yaml>> Yaml::entries() const {
  if (!is_map() && !node_->IsNull()) fail("expected `key: value` pairs here");
  std::vector<std::pair<std::string, Yaml>> found;
  std::set<std::string> seen;
  for (const auto& entry : *node_) {
    const int line = entry.first.Mark().line;
    const Yaml key = verbatim().at(entry.first, line);
    if (!seen.insert(key.text()).second) key.fail("the key " + quote(key.text()) + " is repeated");
    found.emplace_back(key.text(), at(entry.second, line));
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
  for (const auto& item : *node_) found.push_back(at(item, item.Mark().line));
  return found;
}

std::string Yaml::text() const {
  if (!node_->IsScalar()) {
    fail(is_map() ? "expected one value here; a space after a colon makes a key, so remove it or "
                    "use quotes"
                  : "expected one value here");
  }
  return expands_ ? expand(node_->Scalar()) : node_->Scalar();
}

bool Yaml::truth() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(text()), value)) fail("expected true or false");
  return value;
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
