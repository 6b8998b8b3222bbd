#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/schema_options.h"
#include "cli/terminal.h"
#include "model/insist.h"
#include "model/schema_yaml.h"
#include "model/text.h"
#include "store/store.h"

namespace sketchdb {
namespace {

struct Arguments {
  std::string file;
  std::vector<std::string> fields;
  std::vector<std::string> sketches;
  std::optional<std::string> tiers;
  std::optional<std::string> max_tuples;
};

// Each flag may hold a list, as --sketch may.
std::vector<std::string> sketch_texts(const Arguments& given) {
  if (given.sketches.empty()) return {};
  return split(fmt::format("{}", fmt::join(given.sketches, ",")), ',');
}

void add_fields(const std::string& text, Schema& schema) {
  for (Field& field :
       read_schema(Yaml::parse("fields: {" + text + "}", "--add-field").verbatim()).fields) {
    insist(!schema.find_field(field.name), "the file has the field {} already", quote(field.name));
    schema.define(std::move(field));
  }
}

int run(const Arguments& given) {
  insist(given.fields.empty() || !given.sketches.empty(),
         "--add-field goes with an --add-sketch that uses it");
  if (given.sketches.empty() && !given.tiers && !given.max_tuples) {
    throw UsageError("say what to change: --add-sketch, --tiers or --max-tuples");
  }
  Store store(given.file, system_time);
  Schema schema = store.schema();
  std::string done;
  for (const std::string& text : given.fields) add_fields(text, schema);
  for (const std::string& text : sketch_texts(given)) {
    const SketchSpec sketch = SketchSpec::parse(text);
    if (schema.find_sketch(sketch.name())) {
      throw UsageError(
          fmt::format("the file has {} already, and a sketch's size cannot change, nor its hash",
                      quote(sketch.name())));
    }
    schema.sketches.push_back(sketch);
    done += fmt::format("added {}; it is NULL for events stored before now\n",
                        printable(sketch.text()));
  }
  if (given.tiers) {
    schema.tiers = parse_tiers(*given.tiers);
    if (!std::ranges::equal(schema.tiers, store.schema().tiers, {}, &Tier::width, &Tier::width)) {
      throw UsageError(fmt::format("only retention can change; keep the widths of {}",
                                   store.schema().tiers_text()));
    }
    done +=
        fmt::format("tiers are {}; the next ingest or compact applies them\n", schema.tiers_text());
  }
  if (given.max_tuples) {
    schema.max_tuples = parse_count("--max-tuples", *given.max_tuples, kMostTuples);
    done += fmt::format("a bucket takes at most {}\n", counted(schema.max_tuples, "tuple"));
  }
  schema.complete();
  store.alter(schema);
  print(done);
  return 0;
}

}  // namespace

Run alter_command(Options& options) {
  const auto given = std::make_shared<Arguments>();
  options.describe("Add a sketch, or change retention or the tuple cap",
                   "  sketchdb alter traffic.sk --add-sketch bytes:stats\n"
                   "  sketchdb alter traffic.sk --tiers 1m:7d,1h:1y,1d:forever --max-tuples 50000");
  options.required("FILE", given->file, "The database");
  options.repeated("--add-sketch", "FIELD:KIND[:SIZE]", given->sketches,
                   "It covers only events ingested from now on");
  options.repeated("--add-field", "YAML", given->fields,
                   "A new field for it, such as 'wait: {from: took, unit: s}'");
  options.optional("--tiers", "LIST", given->tiers, "The same widths, with other retention");
  options.optional("--max-tuples", "N", given->max_tuples, "Dimension tuples in one bucket");
  return [given] { return run(*given); };
}

}  // namespace sketchdb
