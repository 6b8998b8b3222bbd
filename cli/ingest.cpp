#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "agent/inspect.h"
#include "cli/file_schema.h"
#include "cli/ingest_summary.h"
#include "cli/terminal.h"
#include "model/text.h"
#include "sinks/dry_sink.h"
#include "sinks/file_sink.h"

namespace sketchdb {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  std::string file;
  std::vector<std::string> inputs;
  SchemaOptions schema;
  std::optional<std::string> threads;
  std::optional<std::string> flush_interval;
  std::optional<std::string> rejects;
  bool dry_run = false;
  bool json = false;
};

IngestOptions ingest_options(const Arguments& given) {
  IngestOptions options;
  options.inputs = given.inputs.empty() ? std::vector<std::string>{"-"} : given.inputs;
  options.rejects_path = given.rejects.value_or("");
  options.pipeline.threads =
      given.threads ? parse_count("--threads", *given.threads, kMostThreads) : usual_thread_count();
  if (given.flush_interval) {
    options.pipeline.flush_interval =
        std::chrono::milliseconds(parse_duration(*given.flush_interval, "--flush-interval") / 1000);
  }
  const auto same = [](const std::string& a, const std::string& b) {
    std::error_code absent;
    return a == b || fs::equivalent(a, b, absent);
  };
  for (const std::string& input : options.inputs) {
    if (same(input, given.file) || same(input, options.rejects_path)) {
      throw UsageError(quote(input) +
                       " is both read and written; name the database first, then the logs");
    }
  }
  if (same(given.file, options.rejects_path)) throw UsageError("--rejects names the database");
  return options;
}

std::string likely_format(const std::string& input, const IngestReport& report) try {
  const std::optional<Guess> guess =
      fs::is_regular_file(input) ? guess_format(read_sample(input)) : guess_format(report.examples);
  return guess ? "; the input looks like " + guess->as_flags()
               : "; see what `sketchdb inspect` makes of it";
} catch (const Error&) {  // The ingest has reported it already.
  return {};
}

int run(const Arguments& given) {
  IngestOptions options = ingest_options(given);
  check_inputs(options.inputs);
  const bool exists = fs::exists(given.file);
  Schema schema = exists ? Schema() : schema_for_new_file(given.file, given.schema);
  DrySink dry(given.file);
  std::optional<FileSink> file;
  if (!given.dry_run) {
    if (!exists) Store::create(given.file, schema);
    file.emplace(given.file, system_time);
  }
  if (exists)
    schema = schema_for_existing_file(
        given.file, file ? file->schema() : Snapshot(given.file).schema(), given.schema);
  if (given.inputs.empty() && isatty(STDIN_FILENO) != 0)
    remark("reading lines from the keyboard; end with Ctrl-D");

  IngestReport report;
  {
    ProgressLine progress;
    options.on_progress = [&](uint64_t lines, std::optional<double> share) {
      const auto rate = static_cast<uint64_t>(static_cast<double>(lines) / progress.seconds());
      progress.show(share,
                    fmt::format("{}, {} a second", counted(lines, "line"), with_commas(rate)));
    };
    report = ingest(schema, file ? static_cast<Sink&>(*file) : dry, options, stop_on_signal());
  }
  std::vector<std::string>& failures = report.inputs.failures;
  try {
    if (file) report.add(file->settle());
  } catch (const Error& error) {
    if (std::ranges::count(failures, error.what()) == 0) failures.emplace_back(error.what());
  }
  file.reset();

  print(given.json
            ? summary_json(report)
            : headline(report.tally) + (given.dry_run ? " (dry run, nothing stored)\n" : "\n"));
  for (const std::string& line : remarks(report, schema)) remark(line);
  if (report.inputs.interrupted)
    failures.emplace_back("interrupted; run the same command to go on");
  if (report.tally.has_only_failures()) {
    const std::string filtered =
        report.tally.filtered == 0
            ? ""
            : "; the schema's `where` skipped " + counted(report.tally.filtered, "line");
    failures.push_back("no line was accepted, so nothing was stored or marked as read" + filtered +
                       likely_format(options.inputs[0], report));
  }
  // Otherwise the next try would find a file that was made for the wrong format.
  if (!exists && !given.dry_run && !failures.empty() && Snapshot(given.file).state().events == 0)
    fs::remove(given.file);
  for (const std::string& failure : failures) complain(failure);
  return failures.empty() ? 0 : 1;
}

}  // namespace

Run ingest_command(Options& options) {
  const auto given = std::make_shared<Arguments>();
  options.describe(
      "Fold lines into a file. A line already counted is never counted again",
      "  sketchdb ingest site.sk /var/log/nginx/access.log* --preset nginx\n"
      "  sketchdb ingest traffic.sk events.ndjson events.ndjson.1.gz\n"
      "  kubectl logs -f web | sketchdb ingest traffic.sk\n"
      "  sketchdb ingest new.sk events.ndjson --schema app.yaml --dry-run --rejects bad.ndjson");
  options.required("FILE", given->file, "The database; made if schema flags are given");
  options.repeated("INPUT", "", given->inputs, "Plain, gzip or zstd files; - or none for stdin");
  options.optional("--rejects", "PATH", given->rejects,
                   "Append each rejected line here, with its number and reason");
  options.flag("--dry-run", given->dry_run, "Read and report, but store nothing");
  options.flag("--json", given->json, "Print the summary as JSON");
  options.optional("--threads", "N", given->threads,
                   "Parsing threads (default: one for each core, up to 8)");
  options.optional("--flush-interval", "TIME", given->flush_interval,
                   "Store what has been read this often (default: 2s)");
  given->schema.declare(options);
  return [given] { return run(*given); };
}

}  // namespace sketchdb
