// The wanted keys of a JSON record, level by level. `a.b` is wanted both as that key and as `b`
// inside `a`, since loggers write either.
#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <string>
#include <vector>

#include "sketches/bytes.h"

namespace sketchdb {

class JsonKeys {
 public:
  struct Level;
  struct Key {
    std::string quoted;   // The name and its closing quote.
    uint64_t prefix = 0;  // Its first bytes, under `mask`.
    uint64_t mask = 0;
    int value = -1;  // Its place among the values, if it is one.
    const Level* inside = nullptr;
    const Key* next = nullptr;  // With the same first byte.
  };
  struct Level {
    std::array<const Key*, 256> by_first_byte{};

    // `text` follows a key's opening quote, and can be read 8 bytes past its closing one.
    const Key* find(const char* text) const {
      const Key* key = by_first_byte[static_cast<uint8_t>(*text)];
      for (; key != nullptr; key = key->next) {
        if ((load<uint64_t>(text) & key->mask) != key->prefix) continue;
        size_t same = sizeof key->prefix;
        while (same < key->quoted.size() && text[same] == key->quoted[same]) ++same;
        if (same >= key->quoted.size()) break;
      }
      return key;
    }
    const Key* find_unescaped(std::string_view name) const;
  };

  explicit JsonKeys(const std::vector<std::string>& paths);
  JsonKeys(const JsonKeys&) = delete;
  JsonKeys& operator=(const JsonKeys&) = delete;

  const Level& top() const { return levels_.front(); }

 private:
  std::deque<Level> levels_;
  std::deque<Key> keys_;
};

}  // namespace sketchdb
