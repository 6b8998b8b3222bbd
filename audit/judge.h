// Holds answers against the exact rows, and keeps each aggregate's score.
#pragma once

#include "audit/questions.h"

namespace sketchdb {

struct Score {
  std::string aggregate;
  Bound bound = Bound::kExact;  // The weakest that any answer claimed.
  double may_miss = 0;          // The largest share that any claim allowed.
  uint64_t asked = 0;
  uint64_t held = 0;
  uint64_t broken = 0;         // Misses by answers that left no room for chance.
  uint64_t estimated = 0;      // Answers that were not a single, right value.
  std::vector<double> widths;  // Half of each interval, or else the error, over the exact value.
  std::string first_miss;

  // A certain bound must always hold. A likely one may miss as often as chance explains, given that
  // there were only about `independent` separate draws behind the questions.
  bool passes(uint64_t independent) const;
  double width_at(double quantile) const;
};

// Judges the answers about one scope, working each exact value out once.
class Judge {
 public:
  Judge(ExactRows& rows, const Inquiry& inquiry) : rows_(rows), inquiry_(inquiry) {}

  // `sql` is the question, for the record of a miss.
  void judge(const Probe& probe, const Answer& answer, std::string_view sql, Score& score);

 private:
  struct Verdict {
    bool held = false;
    std::optional<double> exact;
    Interval interval;
  };

  Verdict of_number(const Probe& probe, const Answer& answer);
  Verdict of_ranking(const Probe& probe, const Answer& answer);
  const ExactValues& values(const SketchSpec& sketch, Span times);

  ExactRows& rows_;
  const Inquiry& inquiry_;
  std::map<std::tuple<std::string, std::string, bool, Time, Time>, ExactValues> values_;
};

}  // namespace sketchdb
