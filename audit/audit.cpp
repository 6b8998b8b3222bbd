#include "audit/audit.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "sinks/file_sink.h"

namespace sketchdb {
namespace {

constexpr size_t kReplaysPerRound = 10;
constexpr size_t kMostRounds = 6;

void check_running(const std::atomic<bool>& stop) {
  if (stop) throw Error("the audit was interrupted");
}

// A pipe can be read only once, so it is copied to a file.
std::string rereadable(const std::string& input, const std::string& copy,
                       const std::atomic<bool>& stop) {
  if (input != "-" && !std::filesystem::is_other(input)) return input;
  Content content(input == "-" ? File::standard_input() : File(input, O_RDONLY));
  const File out(copy, O_WRONLY | O_CREAT);
  std::vector<char> block(65'536);
  for (std::optional<size_t> size; size != 0; check_running(stop)) {
    size = content.read(block);
    out.write({block.data(), size.value_or(0)});
  }
  return copy;
}

IngestReport replay(const Schema& schema, const std::string& path, const IngestOptions& options,
                    const std::atomic<bool>& stop) {
  std::filesystem::remove(path);
  Store::create(path, schema);
  FileSink sink(path, options.pipeline.worker.clock);
  IngestReport report = ingest(schema, sink, options, stop);
  if (!report.inputs.failures.empty()) throw Error(report.inputs.failures[0]);
  check_running(stop);
  sink.settle();
  return report;
}

// Only a new seed is sure to be a new draw, so a 95% bound fails only once all have been tried.
bool needs_another_replay(const AuditReport& report, size_t per_round) {
  if (report.replays == 0 || report.replays % per_round != 0) return true;
  return report.replays < report.most_replays && !report.passed() &&
         std::ranges::none_of(report.scores, [](const Score& score) { return score.broken > 0; });
}

}  // namespace

bool AuditReport::passes(const Score& score) const { return score.passes(most_replays); }

bool AuditReport::passed() const {
  return !scores.empty() &&
         std::ranges::all_of(scores, [&](const Score& score) { return passes(score); });
}

AuditReport audit(const Schema& schema, const AuditOptions& options,
                  const std::atomic<bool>& stop) {
  const TemporaryFolder scratch;
  const std::string store_path = scratch.path("store.sk");
  IngestOptions plain = options.ingest;
  const Time now = plain.pipeline.worker.clock();
  plain.pipeline.worker.clock = [now] { return now; };
  for (size_t i = 0; i < plain.inputs.size(); ++i) {
    plain.inputs[i] =
        rereadable(plain.inputs[i], scratch.path(fmt::format("input-{}", i + 1)), stop);
  }

  ExactRows rows(scratch.path("rows.db"), schema);
  IngestOptions recorded = plain;
  recorded.pipeline.threads = 1;
  recorded.pipeline.worker.on_events = [&](const Events& events) { rows.add(events); };
  AuditReport report{replay(schema, store_path, recorded, stop), 0, 0, {}};
  rows.finish();
  if (rows.size() == 0) return report;

  const std::vector<Probe> probes = make_probes(schema);
  size_t per_round = 1;
  for (const Probe& probe : probes) {
    report.scores.emplace_back().aggregate = probe.sql;
    if (probe.sketch && miss_rate(probe.sketch->kind->bound) > 0)
      per_round = std::min(kReplaysPerRound, options.scopes);
  }
  report.most_replays = per_round * kMostRounds;
  std::mt19937_64 random(options.seed);
  Schema reseeded = schema;
  for (size_t turn = 0; needs_another_replay(report, per_round);) {
    const size_t run = report.replays++;
    reseeded.hash_seed = random();
    if (run > 0 && replay(reseeded, store_path, plain, stop).tally.accepted != rows.size()) {
      throw Error("the input changed during the audit; audit a copy of a live log");
    }
    Snapshot file(store_path);
    for (; turn < options.scopes * (run + 1) / per_round; ++turn) {
      check_running(stop);
      if (options.on_progress)
        options.on_progress(static_cast<double>(turn % options.scopes) /
                            static_cast<double>(options.scopes));
      const Inquiry inquiry = make_inquiry(turn, file, rows, random);
      const bool grouped = random() % 2 == 0 && rows.count(inquiry.scope) > 0;
      const std::string sql = make_sql(probes, inquiry, grouped, file.calendar());
      const Row answers = options.ask(file, sql, now).rows.at(0);
      Judge judge(rows, inquiry);
      for (size_t i = 0; i < probes.size(); ++i)
        judge.judge(probes[i], std::get<Answer>(answers[i]), sql, report.scores[i]);
    }
  }
  return report;
}

}  // namespace sketchdb
