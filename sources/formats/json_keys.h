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
    std::array<uint64_t, 2> start{};  // The first bytes of `quoted`, under `mask`.
    std::array<uint64_t, 2> mask{};
    const Key* next = nullptr;  // With the same first byte.
    size_t value = 0;  // Its place among the values; one past them if it only leads to others.
    const Level* inside = nullptr;
    std::string quoted;  // The name and its closing quote.
  };
  struct Level {
    std::array<const Key*, 256> by_first_byte{};

    // `text` follows a key's opening quote, and is padded.
    const Key* find(const char* text) const {
      const Key* key = by_first_byte[static_cast<uint8_t>(*text)];
      for (; key != nullptr; key = key->next) {
        if ((load<uint64_t>(text) & key->mask[0]) != key->start[0] ||
            (load<uint64_t>(text + 8) & key->mask[1]) != key->start[1])
          continue;
        if (key->quoted.size() <= sizeof key->start ||
            std::strncmp(text, key->quoted.c_str(), key->quoted.size()) == 0)
          break;
      }
      return key;
    }
    const Key* find_unescaped(std::string_view name) const;
  };

  static const Level kNothing;

  explicit JsonKeys(const std::vector<std::string>& paths);
  JsonKeys(const JsonKeys&) = delete;
  JsonKeys& operator=(const JsonKeys&) = delete;

  size_t size() const { return size_; }
  const Level& top() const { return levels_.front(); }

 private:
  size_t size_;
  std::deque<Level> levels_;
  std::deque<Key> keys_;
};

}  // namespace sketchdb
