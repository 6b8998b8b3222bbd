#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "agent/config_parts.h"
#include "model/insist.h"
#include "model/parcel.h"
#include "model/text.h"

namespace sketchdb {
namespace {

namespace fs = std::filesystem;

void read_file_sink(const Yaml& map, AgentConfig& config) {
  if (config.keeps_cells) map.fail("give one file sink; two files could not be committed as one");
  map.allow_only({"type", "path"});
  config.keeps_cells = true;
  config.database = map.get("path").as([](const std::string& path) {
    const fs::path folder = fs::path(path).parent_path();
    std::error_code absent;
    insist(!path.empty() && (folder.empty() || fs::is_directory(folder, absent)),
           "there is no folder for {}", quote(path));
    return path;
  });
  config.rejected_folder = (fs::path(config.database).parent_path() / "rejected").string();
}

void read_http_sink(const Yaml& map, AgentConfig& config) {
  if (config.upstream) map.fail("give one http sink; each would need an outbox of its own");
  map.allow_only(
      {"type", "url", "token_file", "ca_file", "tls_verify", "plain_http", "outbox_limit"});
  Server& server = config.upstream.emplace();
  server.url = map.get("url").text();
  if (const auto token_file = map.find("token_file")) server.token = token_file->as(read_token);
  if (const auto ca_file = map.find("ca_file")) server.ca_file = ca_file->text();
  if (const auto verify = map.find("tls_verify")) server.verify = verify->truth();
  if (const auto plain = map.find("plain_http")) server.plain_http = plain->truth();
  if (const auto limit = map.find("outbox_limit")) config.outbox_limit = limit->as(parse_byte_size);
  map.placed([&] { server.complete(); });
}

std::string checked_name(const std::string& name) {
  check_sender_name(name);
  return name;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

void read_state_dir(const Yaml& value, AgentConfig& config) {
  const fs::path folder = value.text();
  std::error_code absent;
  if (folder.empty() || (fs::exists(folder, absent) && !fs::is_directory(folder, absent)))
    value.fail("this is not a folder");
  config.rejected_folder = (folder / "rejected").string();
  // With a file sink, positions have to be in the transaction that has the cells.
  if (!config.keeps_cells) config.database = (folder / "state.sk").string();
}

}  // namespace

void read_sinks(const Yaml& root, AgentConfig& config) {
  const Yaml sinks = root.get("sinks");
  for (const Yaml& item : sinks.items())
    (read_type(item, {"file", "http"}) == 0 ? read_file_sink : read_http_sink)(item, config);
  if (!config.keeps_cells && !config.upstream) sinks.fail("give a file sink, an http sink or both");
  const std::optional<Yaml> state_dir = root.find("state_dir");
  if (state_dir) read_state_dir(*state_dir, config);
  const std::optional<Yaml> name = root.find("name");
  if (name) config.name = name->as(checked_name);
  if (!name && config.upstream) config.name = root.placed([] { return checked_name(host_name()); });

  const auto in_group = [](const SourceConfig& source) { return !source.kafka.group.empty(); };
  if (std::ranges::none_of(config.sources, in_group)) {
    if (config.database.empty()) {
      sinks.fail(
          "an http sink needs a disk for its positions and outbox; add `state_dir: FOLDER`, or "
          "give every Kafka source a `group`");
    }
  } else if (config.receives || !std::ranges::all_of(config.sources, in_group)) {
    root.get("sources").fail(
        "a member of a consumer group has only Kafka sources, each with a `group`, since it has no "
        "disk for the others");
  } else if (!config.database.empty()) {
    (config.keeps_cells ? sinks : *state_dir)
        .fail(
            "partitions move within a consumer group, so its positions cannot be on a member's "
            "disk; keep only an http sink, or leave out `group`");
  }
}

}  // namespace sketchdb
