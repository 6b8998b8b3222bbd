#include "agent/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "agent/pipeline.h"
#include "model/insist.h"
#include "model/presets.h"
#include "model/schema_yaml.h"
#include "model/text.h"
#include "sources/formats/event_reader.h"
#include "store/snapshot.h"

namespace sketchdb {
namespace {

constexpr size_t kMostSources = 64;
constexpr size_t kShortestToken = 16;

const std::vector<std::string> kSourceTypes{"file", "stdin", "syslog"};

size_t read_type(const Yaml& map, const std::vector<std::string>& types) {
  const Yaml type = map.get("type");
  const auto found = std::ranges::find(types, type.text());
  if (found == types.end())
    type.fail(fmt::format("unknown type {}; {}", quote(type.text()), suggest(type.text(), types)));
  return static_cast<size_t>(found - types.begin());
}

std::string read_database(const Yaml& sinks) {
  const std::vector<Yaml> items = sinks.items();
  if (items.size() != 1) sinks.fail("give one sink; two files could not be committed as one");
  read_type(items[0], {"file"});
  items[0].allow_only({"type", "path"});
  return items[0].get("path").as([](const std::string& path) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    std::error_code absent;
    insist(!path.empty() && (folder.empty() || std::filesystem::is_directory(folder, absent)),
           "there is no folder for {}", quote(path));
    return path;
  });
}

SourceConfig read_source(const Yaml& map) {
  SourceConfig source;
  source.type = static_cast<SourceConfig::Type>(read_type(map, kSourceTypes));
  std::vector<std::string> keys{"type", "name", "labels", "preset"};
  keys.insert(keys.end(), kReadingKeys.begin(), kReadingKeys.end());
  if (source.type == SourceConfig::kFile) keys.emplace_back("paths");
  if (source.type == SourceConfig::kSyslog) keys.emplace_back("listen");
  map.allow_only(keys);

  source.name = "stdin";
  if (source.type == SourceConfig::kFile) {
    for (const Yaml& path : map.get("paths").items()) {
      source.paths.push_back(path.text());
      if (path.text().empty()) path.fail("this path is empty");
      std::error_code absent;
      if (std::filesystem::is_directory(path.text(), absent))
        path.fail("this is a folder; add /*.log or the like");
      if (std::filesystem::is_other(path.text(), absent))
        path.fail("this is a pipe or a device, which cannot be followed; use a stdin source");
    }
    if (source.paths.empty()) map.get("paths").fail("name at least one file or glob");
    source.name = source.paths[0];
  } else if (source.type == SourceConfig::kSyslog) {
    source.listen = map.get("listen").as(Endpoint::parse);
    source.name = source.listen.text();
  }
  if (const std::optional<Yaml> name = map.find("name")) source.name = name->text();
  return source;
}

bool share_input(const SourceConfig& a, const SourceConfig& b) {
  if (a.type != b.type) return false;
  if (a.type == SourceConfig::kFile)
    return std::ranges::find_first_of(a.paths, b.paths) != a.paths.end();
  return a.type == SourceConfig::kStdin || a.listen.text() == b.listen.text();
}

// A preset's `where` picks out its own server's requests, and is not for another server's lines.
std::string without_presets_conditions(std::string where) {
  for (const auto& [name, text] : preset_texts()) {
    const std::string theirs = where.empty() ? "" : preset(std::string(name)).where;
    const size_t at = where.find_first_not_of('(');
    if (!theirs.empty() && where.compare(at, theirs.size(), theirs) == 0)
      where.replace(at, theirs.size(), "TRUE");
  }
  return where;
}

// `kept` is what the file keeps, and `usual` how the config's schema reads lines.
Schema read_source_reading(const Yaml& map, const Schema& kept, Schema usual, const Salt& salt) {
  if (const std::optional<Yaml> name = map.find("preset")) {
    const std::string own = without_presets_conditions(usual.where);
    usual.read_like(name->as(preset));
    if (!own.empty())
      usual.where = usual.where.empty() ? own : fmt::format("({}\n) AND ({}\n)", usual.where, own);
  }
  read_reading(map, usual);
  if (const std::optional<Yaml> labels = map.find("labels")) {
    for (const auto& [field, value] : labels->entries()) usual.labels[field] = value.text();
  }
  return map.placed([&] {
    Schema reading = adopt_reading(kept, ready_to_read(usual));
    salt.unlock(reading);
    return reading;
  });
}

void read_sources(const Yaml& root, const Salt& salt, AgentConfig& config) {
  const std::optional<Yaml> block = root.find("schema");
  std::optional<Schema> wanted;
  if (block) {
    wanted = read_schema(*block);
    wanted->salt_fingerprint = salt.fingerprint;
    wanted = block->placed([&] { return ready_to_read(*wanted); });
  }
  std::error_code unreachable;
  if (!std::filesystem::exists(config.database, unreachable) && !unreachable) {
    if (!wanted)
      root.fail(quote(config.database) + " does not exist; add a `schema:` block to make it with");
    config.new_schema = wanted;
  }
  const Schema kept = config.new_schema ? *config.new_schema : root.get("sinks").placed([&] {
    return Snapshot(config.database).schema();
  });
  if (block) block->placed([&] { return adopt_reading(kept, *wanted); });

  const std::vector<Yaml> items = root.get("sources").items();
  if (items.empty() || items.size() > kMostSources)
    root.get("sources").fail(fmt::format("give 1 to {} sources", kMostSources));
  for (const Yaml& item : items) {
    const SourceConfig source = read_source(item);
    for (const SourceConfig& earlier : config.sources) {
      if (share_input(earlier, source)) item.fail("an earlier source reads the same input");
      if (earlier.name == source.name)
        item.fail("an earlier source has the name " + quote(source.name));
    }
    config.sources.push_back(source);
    config.readings.push_back(read_source_reading(item, kept, wanted.value_or(kept), salt));
  }
}

std::string read_token(const std::string& path) {
  std::string token(trimmed(read_small_file(path)));
  insist(token.size() >= kShortestToken, "the token in {} is under {} bytes", quote(path),
         kShortestToken);
  return token;
}

Duration duration_of(const Yaml& value, std::string_view what) {
  return value.as([&](const std::string& text) { return parse_duration(text, what); });
}

void read_metrics(const Yaml& list, AgentConfig& config) {
  std::vector<std::string> taken;
  for (const Yaml& item : list.items()) {
    item.allow_only({"name", "window", "sql", "help"});
    const std::optional<Yaml> help = item.find("help");
    const StandingQuery query{item.get("name").text(), help ? help->text() : "",
                              item.get("sql").text(),
                              duration_of(item.get("window"), "the window")};
    item.placed([&] { query.check(config.readings[0]); });
    for (const char* suffix : {"", "_lower", "_upper"}) {
      if (std::ranges::count(taken, query.name + suffix) > 0)
        item.fail("another metric has the name " + quote(query.name + suffix));
      taken.push_back(query.name + suffix);
    }
    config.metrics.push_back(query);
  }
}

}  // namespace

AgentConfig read_config(const std::string& path) {
  const Yaml root = Yaml::parse(read_small_file(path), path).expanding();
  root.allow_only({"schema", "sources", "sinks", "flush_interval", "threads", "listen", "metrics",
                   "salt_file", "read_token_file"});
  AgentConfig config;
  config.database = read_database(root.get("sinks"));
  const std::optional<Yaml> salt_file = root.find("salt_file");
  read_sources(root, salt_file ? salt_file->as(Salt::from_file) : Salt(), config);
  if (const auto interval = root.find("flush_interval"))
    config.flush_interval = duration_of(*interval, "flush_interval");
  if (const auto threads = root.find("threads")) {
    config.threads = threads->count();
    if (config.threads < 1 || config.threads > kMostThreads)
      threads->fail(fmt::format("threads is from 1 to {}", kMostThreads));
  }
  if (const auto listen = root.find("listen")) {
    config.listen = listen->as(Endpoint::parse);
    if (!config.listen->path.empty()) listen->fail("HTTP needs an address and port");
  }
  if (const auto token_file = root.find("read_token_file"))
    config.read_token = token_file->as(read_token);
  if (const auto metrics = root.find("metrics")) {
    read_metrics(*metrics, config);
    if (!config.metrics.empty() && !config.listen)
      metrics->fail("these would be served nowhere; add `listen: 127.0.0.1:9464`");
  }
  return config;
}

}  // namespace sketchdb
