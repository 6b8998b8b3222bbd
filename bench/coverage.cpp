// Prints how often each sketch's intervals held, and fails if one is too narrow or padded.
// Usage: coverage [KIND SIZE MOST_ITEMS [TRIALS]], which shows one sketch size by size. A hash
// profile goes by its own name.

#include "bench/coverage.h"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace sketchdb::coverage {
namespace {

constexpr uint64_t kTrials = 1'000;

// Each kind at its usual size, after the sizes at which its mathematics is most strained.
constexpr std::array<Subject, 18> kSubjects{{{"distinct", 7, 100'000},
                                             {"distinct", 8, 100'000},
                                             {"distinct", 12, 1'000'000},
                                             {"distinct", 14, 10'000'000},
                                             {"distinct", 14, 1'000'000, "redis"},
                                             {"distinct", 11, 1'000'000, "postgres"},
                                             {"set", 16, 100'000},
                                             {"set", 4096, 1'000'000},
                                             {"frequency", 0, 1'000'000},
                                             {"bloom", 1'000, 100'000},
                                             {"bloom", 100'000, 1'000'000},
                                             {"quantile", 8, 100'000},
                                             {"quantile", 200, 10'000'000},
                                             {"histogram", 0, 100'000},
                                             {"histogram", 5, 10'000'000},
                                             {"topk", 1, 100'000},
                                             {"topk", 100, 10'000'000},
                                             {"stats", 0, 10'000'000}}};

bool report(const Subject& subject, uint64_t trials, bool each_size) {
  bool passed = true;
  for (const auto& [name, sizes] : measure(subject, trials)) {
    const Verdict verdict = judge(subject, sizes);
    fmt::print("{:<9} {:>6} {:>9}  {:<8} {:<9} {:<9} {:>6.1f}% {:>9.1f}% {:>7.2f}  {}\n",
               subject.hash.empty() ? subject.kind : subject.hash, subject.size, subject.most_items,
               name.first, name.second, bound_name(verdict.bound), 100 * verdict.share,
               100 * verdict.worst_share, verdict.worst_padding, verdict.passed ? "ok" : "FAILED");
    passed = passed && verdict.passed;
    if (verdict.passed && !each_size) continue;
    for (const auto& [size, tally] : sizes)
      fmt::print("{:>26} {:>37.1f}% {:>18.2f}\n", size, 100 * tally.share(), tally.padding());
  }
  std::fflush(stdout);
  return passed;
}

int run(std::span<char*> arguments) {
  const auto number = [&](size_t i) { return std::strtoull(arguments[i], nullptr, 10); };
  std::vector<Subject> subjects(kSubjects.begin(), kSubjects.end());
  const uint64_t trials = arguments.size() == 4 ? number(3) : kTrials;
  if (!arguments.empty()) {
    const auto kind = std::ranges::find(kinds(), arguments[0], [](const Kind& one) {
      return one.hash.empty() ? one.name : one.hash;
    });
    if (arguments.size() < 3 || arguments.size() > 4 || kind == kinds().end() || trials == 0 ||
        std::cmp_less(number(1), kind->size.least) ||
        std::cmp_greater(number(1), kind->size.most) || number(2) == 0) {
      std::fputs("usage: coverage [KIND SIZE MOST_ITEMS [TRIALS]]\n", stderr);
      return 2;
    }
    subjects = {{kind->name, static_cast<int>(number(1)), number(2), kind->hash}};
  }
  std::puts("kind        size     items  question form      bound        held worst size padding");
  bool passed = true;
  for (const Subject& subject : subjects)
    passed = report(subject, trials, !arguments.empty()) && passed;
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace sketchdb::coverage

int main(int argc, char** argv) { return sketchdb::coverage::run({argv + 1, argv + argc}); }
