// Adds a column of items to sketches of one kind, in a loop with that kind's add() inlined.
#pragma once

#include <cmath>
#include <span>

#include "sketches/sketch.h"

namespace sketchdb {

// What a kind reads of an Item. A salt keys the hash of kIdentity, but not that of kLookup: a query
// must find the key again, and has no salt.
enum class Reads : uint8_t { kIdentity, kLookup, kText, kNumber };

// Row i goes to targets[i], unless its item or weight is missing. Each item's text is padded.
struct Feed {
  std::span<Sketch* const> targets;
  const Item* items = nullptr;
  const Item* weights = nullptr;  // Null where every row weighs 1.
};

// Each kind instantiates this beside its add().
template <typename T>
[[gnu::flatten]] void fold(const Feed& feed) {
  const Item* const items = feed.items;
  const Item* const weights = T::kTakesWeight ? feed.weights : nullptr;
  for (size_t row = 0; Sketch * target : feed.targets) {
    const Item& item = items[row];
    const double weight = weights != nullptr ? weights[row].number : 1;
    const bool missing = T::kReads == Reads::kNumber ? std::isnan(item.number) : item.text.empty();
    if (!missing && !std::isnan(weight)) static_cast<T*>(target)->T::add(item, weight);
    ++row;
  }
}

}  // namespace sketchdb
