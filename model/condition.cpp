#include "model/condition.h"

#include <algorithm>

namespace sketchdb {

Condition::Condition(const std::string& text) try {
  if (text.empty()) return;
  const auto place_of = [&](const Expression& name) -> std::optional<size_t> {
    if (name.kind != Expression::kName) name.fail("expected the name of a field");
    if (name.text == "ts") name.fail("a schema cannot test the time; a query can");
    if (std::ranges::count(names_, name.text) == 0) names_.push_back(name.text);
    return std::ranges::find(names_, name.text) - names_.begin();
  };
  predicate_ = Predicate(parse_condition(text), {place_of, {}});
} catch (const SqlError& error) {
  throw error.shown_in(text);
}

}  // namespace sketchdb
