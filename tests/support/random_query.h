// Random queries, each with its meaning written out as plain code over single events.
#pragma once

#include <random>

#include "tests/support/sample_file.h"

namespace sketchdb::sample {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}
  int64_t below(int64_t limit) { return static_cast<int64_t>(engine_() >> 1U) % limit; }
  bool one_in(int64_t odds) { return below(odds) == 0; }
  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[engine_() % choices.size()];
  }

 private:
  std::mt19937_64 engine_;
};

struct Condition {
  std::string sql = "true";
  // Nothing stands for NULL.
  std::function<std::optional<bool>(const Event&)> test = [](const Event&) { return true; };
  std::vector<Time> cuts{};
  bool uses_dimensions = false;

  bool passes(const Event& event) const { return test(event).value_or(false); }
};

using Events = std::vector<const Event*>;

struct Asked {
  std::string sql;  // With {0} where each FILTER clause goes.
  // Nothing stands for NULL. A ranking has no such function.
  std::function<std::optional<double>(const Events&)> truth;
  std::string field{};       // The one it reads.
  bool can_be_exact = true;  // Its sketch adds no error.
  Condition filter{};
};

struct RandomQuery {
  Condition where;
  bool by_service = false;
  bool by_status = false;
  std::optional<Period> period;
  std::vector<Asked> items;
  std::string sql;  // Selects the time, the service and the status if grouped by, then the items.
};

// Its times are near `times`, and often on the edges of the schema's tiers.
RandomQuery random_query(Dice& dice, const Schema& schema, const Calendar& calendar,
                         const std::vector<Time>& times);

}  // namespace sketchdb::sample
