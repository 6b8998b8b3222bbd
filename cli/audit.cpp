#include "audit/audit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/ingest_summary.h"
#include "cli/schema_options.h"
#include "cli/terminal.h"
#include "model/text.h"
#include "model/value.h"
#include "query/grid.h"

namespace sketchdb {
namespace {

struct Arguments {
  std::string file;
  std::vector<std::string> inputs;
  ReadingOptions reading;
  std::optional<std::string> questions;
  std::optional<std::string> seed;
  bool json = false;
};

std::string as_table(const AuditReport& report) {
  Grid grid;
  grid.add({"aggregate", "bound", "asked", "held", "median width", "90th percentile", "verdict"});
  for (size_t column = 2; column <= 5; ++column) grid.align_right(column);
  std::string misses;
  uint64_t asked = 0;
  for (const Score& score : report.scores) {
    const auto width = [&](double quantile) {
      const double percent = 100 * score.width_at(quantile);
      if (score.bound == Bound::kOneSided) return std::string();
      return score.bound == Bound::kNone ? fmt::format("off by {:.2f}%", percent)
                                         : fmt::format("±{:.2f}%", percent);
    };
    grid.add({score.aggregate, std::string(bound_name(score.bound)), with_commas(score.asked),
              score.bound == Bound::kNone
                  ? ""
                  : fmt::format("{:.1f}%", 100.0 * static_cast<double>(score.held) /
                                               static_cast<double>(score.asked)),
              width(0.5), width(0.9), report.passes(score) ? "ok" : "FAILED"});
    if (!report.passes(score))
      misses += printable(score.aggregate + ": " + score.first_miss) + "\n";
    asked += score.asked;
  }
  return fmt::format("{}{}{}: {} about {}, over {}\n", grid.text(), misses,
                     report.passed() ? "passed" : "FAILED", counted(asked, "question"),
                     counted(report.ingest.tally.accepted, "event"),
                     counted(report.replays, "replay"));
}

std::string as_json(const AuditReport& report) {
  std::vector<std::string> scores;
  scores.reserve(report.scores.size());
  for (const Score& score : report.scores) {
    scores.push_back(fmt::format(
        R"({{"aggregate": {}, "bound": "{}", "asked": {}, "held": {}, "median_width": {}, "passed": {}}})",
        json_string(score.aggregate), bound_name(score.bound), score.asked, score.held,
        std::min(score.width_at(0.5), 1e300), report.passes(score)));
  }
  return fmt::format("{{\"passed\": {}, \"events\": {}, \"aggregates\": [\n  {}]}}\n",
                     report.passed(), report.ingest.tally.accepted, fmt::join(scores, ",\n  "));
}

int run(const Arguments& given) {
  const Schema schema = given.reading.applied_to(Snapshot(given.file).schema());
  AuditOptions options;
  options.ingest.inputs = given.inputs.empty() ? std::vector<std::string>{"-"} : given.inputs;
  options.ingest.pipeline.threads = usual_thread_count();
  if (given.questions) options.scopes = parse_count("--questions", *given.questions, 1'000'000);
  if (given.seed) {
    const std::optional<int64_t> seed = parse_int(*given.seed);
    if (!seed) throw UsageError("--seed " + quote(*given.seed) + " is not a whole number");
    options.seed = static_cast<uint64_t>(*seed);
  }
  AuditReport report;
  {
    ProgressLine progress;
    options.ingest.on_progress = [&](uint64_t /*lines*/, std::optional<double> share) {
      progress.show(share, "replaying");
    };
    options.on_progress = [&](double share) { progress.show(share, "asking"); };
    report = audit(schema, options, stop_on_signal());
  }
  for (const std::string& line : remarks(report.ingest, schema)) remark(line);
  if (report.scores.empty()) throw Error("no line was accepted, so there is nothing to audit");
  print(given.json ? as_json(report) : as_table(report));
  return report.passed() ? 0 : 1;
}

}  // namespace

Run audit_command(Options& options) {
  const auto given = std::make_shared<Arguments>();
  options.describe("Check the intervals against exact answers, on your own input",
                   "  sketchdb audit traffic.sk events.ndjson.gz\n"
                   "  head -n 1000000 events.ndjson | sketchdb audit traffic.sk --questions 500");
  options.required("FILE", given->file, "The database whose schema is audited; it is not changed");
  options.repeated("INPUT", "", given->inputs, "Plain, gzip or zstd files; - or none for stdin");
  options.optional("--questions", "N", given->questions,
                   "How many to ask of each aggregate (default: 200)");
  options.optional("--seed", "N", given->seed, "Picks other questions (default: 1)");
  options.flag("--json", given->json, "Print the report as JSON");
  given->reading.declare(options);
  return [given] { return run(*given); };
}

}  // namespace sketchdb
