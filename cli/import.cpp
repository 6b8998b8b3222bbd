#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/exchange.h"
#include "cli/terminal.h"
#include "model/file.h"
#include "model/insist.h"
#include "model/text.h"
#include "model/time_parser.h"
#include "model/value.h"
#include "sketches/foreign.h"
#include "store/snapshot.h"
#include "store/store.h"

namespace sketchdb {
namespace {

constexpr uint64_t kMostValues = 100'000'000'000'000;
constexpr size_t kLargestInput = 64'000'000;

struct Arguments {
  std::string file;
  std::vector<std::string> inputs;
  std::vector<std::string> sketches;
  std::optional<std::string> system;
  std::string at;
  std::optional<std::string> tier;
  std::vector<std::string> dims;
};

// A date names its day, and a time the finest cell.
size_t chosen_tier(const Arguments& given, const Schema& schema) {
  const std::string_view at = trimmed(given.at);
  const bool date = at.size() <= 10 && at.find_first_of("-/") != at.npos;
  const Duration finest = schema.tiers[0].width;
  const Duration width = given.tier ? parse_duration(*given.tier, "--tier")
                         : date     ? std::max(kDay, finest)
                                    : finest;
  const auto tier = std::ranges::find(schema.tiers, width, &Tier::width);
  insist(tier != schema.tiers.end(),
         "the file has no {} cells; give --tier one of the widths in {}", width_name(width),
         schema.tiers_text());
  return static_cast<size_t>(tier - schema.tiers.begin());
}

Span chosen_bucket(const Arguments& given, const Calendar& calendar, const Tier& tier) {
  const ParsedTime at = TimeParser(calendar, {}).parse(given.at);
  insist(at.fault == TimeFault::kNone,
         "--at {} is not a time such as 2026-06-01 or '2026-06-01 12:00'", quote(given.at));
  insist(at.time <= system_time() + kDay,
         "--at {} is more than a day ahead of this machine's clock", quote(given.at));
  return calendar.bucket(at.time, tier.period());
}

// With no value given, the sketch may hold any tuple's events, as an overflow cell does.
std::string chosen_tuple(const Arguments& given, const Schema& schema) {
  if (given.dims.empty() && !schema.dims.empty()) return std::string(kOverflowTuple);
  std::map<std::string, std::string> values;
  for (const std::string& pair : given.dims) {
    const size_t equals = pair.find('=');
    insist(equals != pair.npos, "--dim {} is not NAME=VALUE", quote(pair));
    const std::string name = pair.substr(0, equals);
    insist(std::ranges::count(schema.dims, name) > 0, "{} is no dimension; {}", quote(name),
           schema.dims.empty() ? "the file has none" : suggest(name, schema.dims));
    insist(values.emplace(name, pair.substr(equals + 1)).second, "--dim names {} twice",
           quote(name));
  }
  std::string tuple;
  for (const std::string& dim : schema.dims) {
    insist(values.contains(dim),
           "--dim lacks {}; give every dimension, with no value for NULL, or give none",
           quote(dim));
    const FieldType type = schema.find_field(dim)->type.value_or(FieldType::kText);
    const std::optional<CanonicalValue> value = canonical_value(type, values[dim]);
    insist(value || is_missing(values[dim]), "--dim {}: {} is not of type {}", printable(dim),
           quote(values[dim]), field_type_name(type));
    ByteWriter(tuple).sized(value ? value->text : "");
  }
  return tuple;
}

std::string read_all(const File& file) {
  std::string bytes;
  std::vector<char> block(65'536);
  while (const size_t size = file.read(block.data(), block.size())) {
    bytes.append(block.data(), size);
    require(bytes.size() <= kLargestInput, "it is over 64 MB");
  }
  return bytes;
}

void load(const std::string& input, const Schema& schema, const SketchSpec& spec, Sketch& sketch) {
  const File file = input == "-" ? File::standard_input() : File(input, O_RDONLY);
  try {
    const std::string bytes = as_bytes(read_all(file));
    const std::optional<ForeignSketch> found = recognise_sketch(bytes);
    require(found.has_value(), "it is no sketch of DataSketches, Redis or PostgreSQL");
    if (found->kind != spec.kind->name) {
      throw Error(fmt::format("it is {}, which {}", found->what,
                              found->kind.empty()
                                  ? "no column can take"
                                  : fmt::format("goes into a {} column", found->kind)));
    }
    exchanged_sketch(schema, spec.name(), std::string(found->system));
    ByteReader in(bytes);
    sketch.import_from(in);
    in.finish();
    require(sketch.counted() <= kMostValues, "it claims to hold over 10^14 values");
  } catch (const Error& error) {
    throw Error(fmt::format("cannot import {} into {}: {}", printable(file.name()),
                            quote(spec.name()), error.what()));
  }
}

int run(Arguments given) {
  if (given.inputs.empty()) given.inputs = {"-"};
  insist(!given.sketches.empty(), "name the column with --sketch FIELD:KIND");
  insist(given.sketches.size() == given.inputs.size(),
         "give one input for each --sketch, in the same order");
  // The writer's lock is not held while a pipe is awaited.
  const Schema schema = Snapshot(given.file).schema();
  const Calendar calendar(schema.timezone);
  const size_t tier = chosen_tier(given, schema);
  const Span bucket = chosen_bucket(given, calendar, schema.tiers[tier]);
  Cell cell = CellMaker(schema, tier, xxh3(new_stream_name("import")))
                  .imported(bucket, chosen_tuple(given, schema));

  std::vector<std::string> taken;
  for (size_t i = 0; i < given.sketches.size(); ++i) {
    const size_t index = exchanged_sketch(schema, given.sketches[i], given.system);
    taken.push_back(schema.sketches[index].name());
    insist(std::exchange(cell.slots[index].without, 0) != 0, "--sketch names {} twice",
           quote(taken.back()));
    load(given.inputs[i], schema, schema.sketches[index], *cell.slots[index].sketch);
  }
  if (std::ranges::all_of(cell.slots, [](const Slot& slot) { return slot.sketch->empty(); })) {
    print("the sketch is empty, so nothing was imported\n");
    return 0;
  }

  std::vector<std::string> lacking;
  for (size_t i = 0; i < cell.slots.size(); ++i) {
    if (cell.slots[i].without > 0) lacking.push_back(schema.sketches[i].name());
  }
  Store store(given.file, system_time);
  require(store.schema().sketches.size() == schema.sketches.size(),
          "the file was altered meanwhile; try again");
  store.import(tier, std::move(cell));
  print(
      printable(fmt::format("imported {} into the {} cell of {}", fmt::join(taken, ", "),
                            width_name(schema.tiers[tier].width), calendar.literal(bucket.from))) +
      "\n");
  print("its events are not counted, so count(*) there has no upper end\n");
  if (!lacking.empty())
    print(printable(fmt::format("now NULL there: {}", fmt::join(lacking, ", "))) + "\n");
  return 0;
}

}  // namespace

Run import_command(Options& options) {
  const auto given = std::make_shared<Arguments>();
  options.describe(
      "Add a sketch from DataSketches, Redis or PostgreSQL to one cell",
      "  redis-cli GET visitors | sketchdb import traffic.sk --sketch ip:distinct --at 2026-06-01\n"
      "  sketchdb import traffic.sk users.theta wait.kll --sketch user:set --sketch wait:quantile "
      "\\\n"
      "      --at '2026-06-01 12:00' --tier 1h --dim service=web");
  options.required("FILE", given->file, "The database");
  options.repeated("INPUT", "", given->inputs,
                   "One for each --sketch: raw, hex or base64; - or none for stdin");
  options.repeated("--sketch", "FIELD:KIND", given->sketches,
                   "The column; give all sketches of the same events in one run");
  options.optional("--as", "SYSTEM", given->system,
                   "datasketches, redis or postgres (default: whose hash the column has)");
  options.required("--at", given->at, "A date, or a time within the cell");
  options.optional("--tier", "WIDTH", given->tier,
                   "How much time the sketch covers (default: 1d for a date, else the finest)");
  options.repeated("--dim", "NAME=VALUE", given->dims,
                   "One for each dimension, or none if they are not known");
  return [given] { return run(*given); };
}

}  // namespace sketchdb
