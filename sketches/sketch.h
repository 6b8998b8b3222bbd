// The contract of every mergeable summary. No sketch is safe to share between threads.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "sketches/bytes.h"
#include "sketches/measure.h"

namespace sketchdb {

// Keys and dimension values past this size are kept as their start and a hash of the whole.
constexpr size_t kLongestKey = 4096;

// One value, in the forms that the kinds take. The views last only for the call.
struct Item {
  std::string_view text;      // What a key is listed as; padded. Empty when the value is missing.
  std::string_view identity;  // What is hashed.
  double number = std::numeric_limits<double>::quiet_NaN();  // Finite, or NaN when missing.
};

struct SketchParams {
  int size = 0;            // The kind's own measure: p, k or scale.
  uint64_t hash_seed = 0;  // The same for all sketches that will be merged.
  uint64_t coin_seed = 0;  // Different for each sketch, so that random errors cancel.
  bool rolled_up = false;  // Such sketches are few, and may keep more.
  size_t expected = 0;     // How many items are likely to come. Only speed depends on it.
  bool pooled = false;     // It is for one query and will not be stored, so may keep more still.
};

class Sketch {
 public:
  virtual ~Sketch() = default;

  // Only kinds that take a weight field look at `weight`.
  virtual void add(const Item& item, double weight) = 0;

  // Takes in a sketch of the same kind and size. Adds no error, and so may grow until trim().
  virtual void merge(const Sketch& other) = 0;

  // Shrinks to the size that is stored.
  virtual void trim() {}

  // Writes a trimmed sketch. read() fills a new one, or throws Error on impossible bytes.
  virtual void write(ByteWriter& out) const = 0;
  virtual void read(ByteReader& in) = 0;

  // The same in the bytes of the kind's system, if it has one. An import may have another size,
  // where it can be brought to this one, and is left to be trimmed.
  virtual void export_to(ByteWriter& out) const { write(out); }
  virtual void import_from(ByteReader& in) { read(in); }

  // Answers over all of this sketch's items and an unknown subset of those in `maybe`, which is
  // expected to be about `share` of them. One of the two sketches must hold an item.
  virtual Answer ask(const Question& question, const Sketch& maybe, double share) const = 0;

  virtual bool empty() const = 0;

  // How many items it says that it took, or 0 if it does not count them. Whoever takes in foreign
  // bytes limits this, so that no later merge can overflow.
  virtual uint64_t counted() const { return 0; }

  // Bytes of memory held.
  virtual size_t memory() const = 0;
};

}  // namespace sketchdb
