#include "agent/inspect.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "agent/worker.h"
#include "model/networks.h"
#include "model/pattern.h"
#include "model/schema_yaml.h"
#include "model/value.h"
#include "sources/formats/lines.h"
#include "sources/stream_reader.h"

namespace sketchdb {
namespace {

constexpr size_t kSampleSize = 8'000'000;
constexpr size_t kGuessSize = 65'536;
constexpr size_t kMostKeys = 100;

ChunkReport read_with(const Schema& schema, std::string_view lines, const std::string& input,
                      const WorkerOptions& options = {}) {
  const std::string padded = std::string(lines).append(kParserPadding, '\n');
  Chunk chunk;
  chunk.lines = {padded.data(), lines.size()};
  chunk.origin = std::make_shared<Origin>(Origin{input, 0, {}, 0});
  const Calendar calendar(schema.timezone);
  CellTable cells(CellMaker(schema, 0, 0));
  return Worker(schema, calendar, options).fold(chunk, cells);
}

// The keys of JSON records, in the order in which they first appear.
std::vector<std::string> json_keys(std::string_view lines, const std::string& envelope) {
  struct Lister final : LineHandler {
    void take(const Records& records) override {
      for (size_t row = 0; row < records.size(); ++row) {
        for (std::string& key : format->keys_in(records.line(row))) {
          const bool usable = key.size() <= 100 && key.find('|') == key.npos &&
                              printable(key) == key && trimmed(key) == key && !key.empty();
          if (usable && keys.size() < kMostKeys && std::ranges::count(keys, key) == 0)
            keys.push_back(std::move(key));
        }
      }
    }
    void reject(std::string_view /*line*/, Reason /*reason*/,
                std::string_view /*detail*/) override {}
    void blank() override {}
    std::unique_ptr<Format> format;
    std::vector<std::string> keys;
  };
  Schema plain;
  plain.envelope = envelope;
  Lister lister;
  lister.format = make_format(plain, {});
  const std::string padded = std::string(lines).append(kParserPadding, '\n');
  lister.format->parse({padded.data(), lines.size()}, lister);
  return lister.keys;
}

bool sounds_like_a_time(const std::string& key) {
  const std::string name = lower_case(key);
  return name == "ts" || name == "t" || name == "msec" || name.find("time") != name.npos ||
         name.find("date") != name.npos;
}

bool is_address(std::string_view text) {
  static const Networks kAll({"::/0"});
  std::string scratch;
  return kAll.contains(canonical_ip(text, scratch));
}

// The more particular come first, and win a tie.
std::vector<Guess> candidates(std::string_view lines) {
  std::vector<Guess> all;
  for (const char* envelope : {"docker", "cri", ""}) {
    for (const char* name :
         {"nginx", "ingress-nginx", "envoy", "caddy", "traefik", "traefik-common"})
      all.push_back({name, envelope, {}, {}});
    all.push_back({"nginx", envelope, "ndjson", {}});
    std::vector<std::string> keys = json_keys(lines, envelope);
    if (std::ranges::count(keys, "log") > 0 && std::ranges::count(keys, "stream") > 0) continue;
    std::ranges::stable_partition(keys, sounds_like_a_time);
    std::ranges::stable_partition(keys, [](const std::string& key) { return key == "ts"; });
    for (const std::string& key : keys) all.push_back({{}, envelope, {}, key});
  }
  return all;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> Guess::settings() const {
  std::vector<std::pair<std::string, std::string>> all{
      {"preset", preset},
      {"format", preset.empty() ? "ndjson" : format},
      {"envelope", envelope},
      {"time", time_field}};
  std::erase_if(all, [](const auto& setting) { return setting.second.empty(); });
  return all;
}

std::string Guess::as_flags() const {
  std::string flags;
  for (const auto& [key, value] : settings()) {
    const bool plain = std::ranges::all_of(value, [](char c) {
      return std::isalnum(static_cast<uint8_t>(c)) != 0 ||
             std::string_view("_-.@").find(c) != std::string_view::npos;
    });
    flags += fmt::format("{}--{} {}", flags.empty() ? "" : " ", key, plain ? value : quote(value));
  }
  return flags;
}

std::string Guess::as_keys() const {
  std::string keys;
  for (const auto& [key, value] : settings())
    keys += fmt::format("{}{}: {}", keys.empty() ? "" : ", ", key, value);
  return "{" + keys + "}";
}

Schema Guess::schema() const {
  Schema schema = preset.empty() ? Schema() : sketchdb::preset(preset);
  if (!format.empty()) schema.set_format(format);
  if (!time_field.empty()) schema.time_field = time_field;
  schema.envelope = envelope;
  return ready_to_read(schema);
}

std::optional<Guess> guess_format(std::string_view lines) {
  lines = lines.substr(0, std::min(lines.find('\n', kGuessSize), lines.size()) + 1);
  std::optional<Guess> best;
  uint64_t most = 0;
  for (const Guess& guess : candidates(lines)) {
    Tally tally = read_with(guess.schema(), lines, {}).tally;
    // JSON with the right time key passes for any preset, so one must also find its own fields.
    const uint64_t fitting =
        guess.preset.empty() ? tally.accepted
                             : std::min(tally.accepted, 2 * std::min(tally.fields["status"].present,
                                                                     tally.fields["path"].present));
    const bool enough = fitting > 0 && fitting * 4 >= tally.rejected();
    if (enough && fitting > (best && guess.preset.empty() ? most * 2 : most)) {
      most = fitting;
      best = guess;
    }
  }
  return best;
}

std::optional<Guess> guess_format(const std::vector<Rejection>& rejections) {
  std::string lines;
  for (const Rejection& one : rejections) lines += one.text + '\n';
  return guess_format(lines);
}

Inspection inspect(std::string_view lines, const std::string& input, const Schema& reading) {
  Schema schema = reading;
  if (schema.fields.empty()) {
    const auto keys = make_format(schema, {})->all_keys();
    for (const std::string& key : keys ? *keys : json_keys(lines, schema.envelope)) {
      if (key != schema.time_field) schema.fields.emplace_back().name = key;
    }
  }
  // A sketch for each field makes the reader fill them all.
  schema.dims.clear();
  schema.sketches.clear();
  for (const Field& field : schema.fields)
    schema.sketches.push_back({field.name, &kinds()[0], kinds()[0].size.least, {}});
  schema.tiers = {{1000 * kWeek, std::nullopt}};
  schema.complete();

  Inspection found;
  std::vector<std::unordered_map<std::string, uint64_t>> values(schema.fields.size());
  WorkerOptions options;
  options.on_events = [&](const Events& events) {
    for (size_t row = 0; row < events.size; ++row) {
      found.times.cover({events.times[row], events.times[row] + 1});
      for (size_t i = 0; i < values.size(); ++i) {
        if (const std::string_view text = events.fields[i][row].text; !text.empty())
          ++values[i][std::string(text)];
      }
    }
  };
  ChunkReport report = read_with(schema, lines, input, options);
  found.tally = std::move(report.tally);
  found.rejections = std::move(report.rejections);

  const Pattern personal(
      R"(\w@\w|\?\S|(^|[^\w./])(\d+\.){3}\d+|[[:xdigit:]]::|([[:xdigit:]]+:){7})");
  for (size_t i = 0; i < values.size(); ++i) {
    FieldProfile& field = found.fields.emplace_back();
    field.name = schema.fields[i].name;
    field.distinct = values[i].size();
    for (const auto& [text, count] : values[i]) {
      field.present += count;
      if (parse_measurement(text, 0).state == Measurement::kPresent) field.numbers += count;
      if (is_address(text.substr(text.rfind(',') + 1))) field.addresses += count;
      field.has_personal_value = field.has_personal_value || personal.found_in(text);
      if (std::tie(count, text) > std::tie(field.commonest, field.example))
        std::tie(field.commonest, field.example) = std::tie(count, text);
    }
  }
  return found;
}

std::string read_sample(const std::string& path) {
  Ledger ledger;
  const std::unique_ptr<Format> format = make_format({}, {});
  StreamReader reader(path == "-" ? File::standard_input() : File(path, O_RDONLY), true, {},
                      *format, ledger);
  std::string sample;
  Chunk chunk;
  for (Poll poll = Poll::kIdle; sample.size() < kSampleSize;) {
    poll = reader.next(chunk);
    if (poll == Poll::kDone && reader.take_last_line(chunk) != StreamReader::LastLine::kTaken)
      break;
    if (poll != Poll::kIdle) sample += chunk.lines;
    if (!sample.empty() && !sample.ends_with('\n')) sample += '\n';
  }
  return sample;
}

}  // namespace sketchdb
