#include "sources/formats/json_keys.h"

#include <algorithm>
#include <map>
#include <utility>

namespace sketchdb {

const JsonKeys::Level JsonKeys::kNothing;

const JsonKeys::Key* JsonKeys::Level::find_unescaped(std::string_view name) const {
  const std::string quoted = std::string(name) + '"';
  const Key* key = by_first_byte[static_cast<uint8_t>(quoted[0])];
  while (key != nullptr && key->quoted != quoted) key = key->next;
  return key;
}

JsonKeys::JsonKeys(const std::vector<std::string>& paths) : size_(paths.size()) {
  std::map<std::string, Level*> levels;  // By the path that leads to each.
  const auto level_at = [&](const std::string& path) {
    Level*& level = levels[path];
    if (level == nullptr) level = &levels_.emplace_back();
    return level;
  };
  std::map<std::pair<Level*, std::string>, Key*> known;
  const auto key_in = [&](Level* level, const std::string& name) {
    Key*& key = known[{level, name}];
    if (key != nullptr) return key;
    key = &keys_.emplace_back();
    key->quoted = name + '"';
    const size_t size =
        key->quoted.copy(reinterpret_cast<char*>(key->start.data()), sizeof key->start);
    std::memset(key->mask.data(), 0xff, size);
    // Such a name is written with escapes, so only find_unescaped() may match it.
    if (name.find_first_of("\"\\") != name.npos) key->mask = {};
    key->value = paths.size();
    key->next = std::exchange(level->by_first_byte[static_cast<uint8_t>(key->quoted[0])], key);
    return key;
  };

  level_at("");
  for (size_t value = 0; value < paths.size(); ++value) {
    const std::string& path = paths[value];
    size_t start = 0;
    do {
      Level* level = level_at(path.substr(0, start));
      key_in(level, path.substr(start))->value = value;
      for (size_t dot = path.find('.', start); dot != path.npos; dot = path.find('.', dot + 1)) {
        key_in(level, path.substr(start, dot - start))->inside = level_at(path.substr(0, dot + 1));
      }
      start = path.find('.', start) + 1;
    } while (start != 0);
  }
}

}  // namespace sketchdb
