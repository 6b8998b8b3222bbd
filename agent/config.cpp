#include "agent/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "agent/config_parts.h"
#include "agent/pipeline.h"
#include "model/insist.h"
#include "model/schema_yaml.h"
#include "model/text.h"
#include "sources/formats/event_reader.h"
#include "sources/formats/lines.h"
#include "store/snapshot.h"

namespace sketchdb {
namespace {

constexpr size_t kShortestToken = 16;
constexpr size_t kLongestToken = 4096;

Duration duration_of(const Yaml& value, std::string_view what) {
  return value.as([&](const std::string& text) { return parse_duration(text, what); });
}

void read_listener(const Yaml& root, AgentConfig& config) {
  if (const auto token_file = root.find("read_token_file"))
    config.read_token = token_file->as(read_token);
  if (const auto timeout = root.find("query_timeout"))
    config.query_limits.time =
        std::chrono::milliseconds(duration_of(*timeout, "query_timeout") / 1000);
  if (const auto memory = root.find("query_memory"))
    config.query_limits.memory = memory->as(parse_byte_size);
  const std::optional<Yaml> tls = root.find("tls");
  if (tls) {
    tls->allow_only({"cert_file", "key_file"});
    config.tls = {tls->get("cert_file").text(), tls->get("key_file").text()};
  }
  if (const auto listen = root.find("listen")) {
    config.listen = listen->as(Endpoint::parse);
    listen->placed([&] { config.check_listener(); });
  } else if (tls || config.receives) {
    tls.value_or(root.get("sources")).fail("this needs a listener; add `listen: 127.0.0.1:9465`");
  }
}

// An existing file sink has the last word on what is kept, then the block, then upstream. Returns
// how lines are read.
std::optional<Schema> settle_schema(const Yaml& root, const Salt& salt, const SchemaFetcher& fetch,
                                    AgentConfig& config) {
  const std::optional<Yaml> block = root.find("schema");
  std::optional<Schema> wanted;
  if (block) {
    wanted = read_schema(*block);
    wanted->salt_fingerprint = salt.fingerprint;
    wanted = block->placed([&] { return ready_to_read(*wanted); });
  }
  std::error_code unreachable;
  if (config.keeps_cells &&
      (std::filesystem::exists(config.database, unreachable) || unreachable)) {
    try {
      config.schema = Snapshot(config.database).schema();
    } catch (const ForeignFile& error) {  // Any other failure is not the config's.
      root.get("sinks").fail(error.what());
    }
    if (block) block->placed([&] { return adopt_reading(config.schema, *wanted); });
    return wanted.value_or(config.schema);
  }
  if (!block && !config.upstream)
    root.fail(quote(config.database) + " does not exist; add a `schema:` block to make it with");
  if (!block) wanted = fetch(config);
  if (wanted) config.schema = *wanted;
  return wanted;
}

void read_metrics(const Yaml& list, bool has_schema, AgentConfig& config) {
  std::vector<std::string> taken;
  for (const Yaml& item : list.items()) {
    item.allow_only({"name", "window", "sql", "help"});
    const std::optional<Yaml> help = item.find("help");
    const StandingQuery query{item.get("name").text(), help ? help->text() : "",
                              item.get("sql").text(),
                              duration_of(item.get("window"), "the window")};
    if (has_schema) item.placed([&] { query.check(config.schema); });
    for (const char* suffix : {"", "_lower", "_upper"}) {
      if (std::ranges::count(taken, query.name + suffix) > 0)
        item.fail("another metric has the name " + quote(query.name + suffix));
      taken.push_back(query.name + suffix);
    }
    config.metrics.push_back(query);
  }
  if (config.metrics.empty()) return;
  if (!config.listen) list.fail("these would be served nowhere; add `listen: 127.0.0.1:9464`");
  if (!config.keeps_cells) list.fail("these need a file sink; put them in the central config");
}

}  // namespace

size_t read_type(const Yaml& map, const std::vector<std::string>& types) {
  const Yaml type = map.get("type");
  const auto found = std::ranges::find(types, type.text());
  if (found == types.end())
    type.fail(fmt::format("unknown type {}; {}", quote(type.text()), suggest(type.text(), types)));
  return static_cast<size_t>(found - types.begin());
}

std::string read_token(const std::string& path) {
  const std::string content = read_small_file(path);
  std::string token(content_of(content));
  insist(token.size() >= kShortestToken, "the token in {} is under {} bytes", quote(path),
         kShortestToken);
  insist(token.size() <= kLongestToken &&
             std::ranges::all_of(token, [](char c) { return c >= ' ' && c <= '~'; }),
         "the token in {} is not one line of at most {} ASCII characters; make one with: openssl "
         "rand -hex 32",
         quote(path), kLongestToken);
  return token;
}

bool AgentConfig::has_stdin() const {
  return std::ranges::count(sources, SourceConfig::kStdin, &SourceConfig::type) > 0;
}

void AgentConfig::check_listener() const {
  if (!listen) return;
  insist(listen->path.empty(), "HTTP needs an address and port");
  insist(read_token.empty() || read_token != ship_token,
         "the tokens for reading and shipping are the same, so each could do both; make two");
  if (tls) const Certificate checks_the_files(*tls);
}

AgentConfig read_config(const std::string& path, const SchemaFetcher& fetch) {
  const Yaml root = Yaml::parse(read_small_file(path), path).expanding();
  root.allow_only({"schema", "sources", "sinks", "name", "state_dir", "flush_interval", "threads",
                   "listen", "tls", "metrics", "salt_file", "read_token_file", "query_timeout",
                   "query_memory", "drain_timeout"});
  AgentConfig config;
  read_sources(root.get("sources"), config);
  read_sinks(root, config);
  if (const auto interval = root.find("flush_interval"))
    config.flush_interval = duration_of(*interval, "flush_interval");
  if (const auto timeout = root.find("drain_timeout"))
    config.drain_timeout = duration_of(*timeout, "drain_timeout");
  if (const auto threads = root.find("threads")) {
    config.threads = threads->count();
    if (config.threads < 1 || config.threads > kMostThreads)
      threads->fail(fmt::format("threads is from 1 to {}", kMostThreads));
  }
  read_listener(root, config);
  const std::optional<Yaml> salt_file = root.find("salt_file");
  const Salt salt = salt_file ? salt_file->as(Salt::from_file) : Salt();
  const std::optional<Schema> usual = settle_schema(root, salt, fetch, config);
  if (usual) read_readings(root.get("sources"), *usual, salt, config);
  if (const auto metrics = root.find("metrics")) read_metrics(*metrics, usual.has_value(), config);
  return config;
}

}  // namespace sketchdb
