#include "sources/formats/regex.h"

#include "model/insist.h"
#include "model/pattern.h"
#include "sources/formats/text_format.h"

namespace sketchdb {
namespace {

class Regex final : public TextFormat {
 public:
  Regex(const std::string& regex, const std::vector<std::string>& keys)
      : TextFormat(keys.size()), pattern_(regex), named_(pattern_.named_groups()) {
    insist(!named_.empty(),
           "the pattern has no named group, such as (?P<ts>\\S+); give one with --regex");
    for (const std::string& key : keys) {
      places_.push_back(static_cast<size_t>(named_.at(key)));
      groups_.resize(std::max(groups_.size(), places_.back() + 1));
    }
  }

  std::optional<std::vector<std::string>> all_keys() const override {
    std::vector<std::string> keys;
    keys.reserve(named_.size());
    for (const auto& [name, group] : named_) keys.push_back(name);
    return keys;
  }

 private:
  bool read(std::string_view text, std::span<std::string_view> values, Arena& /*arena*/) override {
    if (!pattern_.find(text, groups_)) return false;
    for (size_t i = 0; i < values.size(); ++i) values[i] = groups_[places_[i]];
    return true;
  }

  std::string explain(std::string_view /*text*/) const override {
    return "the pattern does not match it";
  }

  Pattern pattern_;
  std::map<std::string, int> named_;
  std::vector<size_t> places_;  // The group of each key.
  std::vector<std::string_view> groups_;
};

}  // namespace

std::unique_ptr<Format> make_regex(const Schema& schema, const std::vector<std::string>& keys) {
  return std::make_unique<Regex>(schema.regex, keys);
}

}  // namespace sketchdb
