// A field's `extract`, `match` and `else`. Logs repeat their agents and paths, so each text's
// result is remembered; a pattern costs twenty times as much as the look-up. Each thread has its
// own.
#pragma once

#include "model/arena.h"
#include "model/field.h"
#include "model/pattern.h"

namespace sketchdb {

class Rewriter {
 public:
  explicit Rewriter(const Field& field);

  bool is_idle() const { return memory_.empty(); }

  // Both are padded. A missing text is tested as an empty one, but never takes the `else`.
  std::string_view rewrite(std::string_view text);

 private:
  struct Outcome {
    uint64_t hash = 0;
    uint32_t size_plus_one = 0;  // Of the text; zero for a vacant place.
    int32_t value = -1;          // A place in `values_`, or else the result is part of the text.
    uint32_t start = 0;
    uint32_t size = 0;
  };

  void work_out(std::string_view text, Outcome& outcome) const;

  std::optional<Pattern> extract_;
  std::vector<Pattern> patterns_;
  Arena arena_;
  std::vector<std::string_view> values_;  // One for each pattern, then the `else`.
  std::vector<Outcome> memory_;
};

}  // namespace sketchdb
