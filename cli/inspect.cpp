#include "agent/inspect.h"

#include <fmt/format.h>

#include "agent/starter_schema.h"
#include "cli/ingest_summary.h"
#include "cli/schema_options.h"
#include "cli/terminal.h"
#include "model/schema_yaml.h"
#include "model/text.h"
#include "query/grid.h"
#include "sources/inputs.h"

namespace sketchdb {
namespace {

struct Arguments {
  std::string input;
  ReadingOptions reading;
  bool yaml = false;
};

std::string field_table(const Inspection& found) {
  Grid grid;
  grid.add({"field", "kind", "present", "distinct", "commonest"});
  grid.align_right(2);
  grid.align_right(3);
  for (const FieldProfile& field : found.fields) {
    const double share =
        static_cast<double>(field.present) / static_cast<double>(found.tally.accepted);
    grid.add({field.name,
              std::string(field.present == 0 ? "-" : field_type_name(likely_type(field))),
              fmt::format("{:.0f}%", 100 * share), with_commas(field.distinct),
              field.present == 0 ? "" : quote(field.example)});
  }
  return grid.text();
}

int run(const Arguments& given) {
  check_inputs({given.input});
  const std::string sample = read_sample(given.input);
  if (trimmed(sample).empty()) throw Error(printable(given.input) + " has no lines");
  const bool told = given.reading.format || given.reading.log_format || given.reading.regex ||
                    given.reading.time_field;
  const std::optional<Guess> guess = told ? std::nullopt : guess_format(sample);
  const Schema reading = given.reading.applied_to(guess ? guess->schema() : Schema());
  const Inspection found = inspect(sample, given.input, reading);

  IngestReport report{found.tally, found.rejections, {}, {}};
  if (found.tally.accepted == 0) {
    for (const std::string& line : remarks(report, reading)) remark(line);
    throw Error(fmt::format(
        "{} reads its lines, which start {}; describe them with --log-format, --regex or --time",
        told ? "nothing given" : "no known format",
        quote(trimmed(sample.substr(0, sample.find('\n'))))));
  }
  if (given.yaml) {
    print(starter_schema(guess, reading, found));
    return 0;
  }
  Grid facts;
  const Calendar utc("UTC");
  facts.add({"format", !guess ? reading.format
                       : guess->preset == "nginx" && guess->format.empty()
                           ? guess->as_flags() + " (combined or a variant; apache reads it too)"
                           : guess->as_flags()});
  facts.add({"sample", headline(found.tally)});
  facts.add({"times", fmt::format("{} to {}", utc.rfc3339(found.times.from),
                                  utc.rfc3339(found.times.to - 1))});
  std::string out = facts.text() + "\n" + field_table(found) + "\n";
  for (const std::string& line : remarks(report, reading)) out += line + "\n";
  const std::string input = printable(given.input);
  out += guess && !guess->preset.empty()
             ? fmt::format("Next: sketchdb ingest site.sk {} {}\n", input, guess->as_flags())
             : fmt::format(
                   "Next: add --yaml and save that as schema.yaml, then: sketchdb ingest app.sk {} "
                   "--schema schema.yaml\n",
                   input);
  print(out);
  return 0;
}

}  // namespace

Run inspect_command(Options& options) {
  const auto given = std::make_shared<Arguments>();
  options.describe("Name a log's format, and show its fields and rejects",
                   "  sketchdb inspect /var/log/nginx/access.log\n"
                   "  sketchdb inspect events.ndjson.gz --yaml > schema.yaml");
  options.required("LOG", given->input,
                   "A plain, gzip or zstd file, or - for stdin; its first 8 MB are read");
  options.flag("--yaml", given->yaml, "Print a schema to start from");
  given->reading.declare(options);
  return [given] { return run(*given); };
}

}  // namespace sketchdb
