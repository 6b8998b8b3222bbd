#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "agent/config_parts.h"
#include "model/presets.h"
#include "model/schema_yaml.h"
#include "model/text.h"
#include "sources/formats/event_reader.h"

namespace sketchdb {
namespace {

constexpr size_t kMostSources = 64;

// Those of lines come first, in the order of SourceConfig::Type.
const std::vector<std::string> kSourceTypes{"file", "stdin", "syslog", "kafka", "http"};

bool is_http(const Yaml& map) { return kSourceTypes[read_type(map, kSourceTypes)] == "http"; }

void allow_keys(const Yaml& map, std::vector<std::string> keys) {
  keys.insert(keys.end(), {"type", "name", "labels", "preset"});
  keys.insert(keys.end(), kReadingKeys.begin(), kReadingKeys.end());
  map.allow_only(keys);
}

void read_paths(const Yaml& list, SourceConfig& source) {
  for (const Yaml& path : list.items()) {
    source.paths.push_back(path.text());
    if (path.text().empty()) path.fail("this path is empty");
    std::error_code absent;
    if (std::filesystem::is_directory(path.text(), absent))
      path.fail("this is a folder; add /*.log or the like");
    if (std::filesystem::is_other(path.text(), absent))
      path.fail("this is a pipe or a device, which cannot be followed; use a stdin source");
  }
  if (source.paths.empty()) list.fail("name at least one file or glob");
}

// `[a, b]` or `a,b`.
std::vector<std::string> names_of(const Yaml& list) {
  std::vector<std::string> names;
  for (const Yaml& item : list.items()) {
    for (const std::string& part : split(item.text(), ',')) names.emplace_back(trimmed(part));
  }
  if (names.empty() || std::ranges::count(names, "") > 0) list.fail("a name is missing here");
  return names;
}

KafkaOptions read_kafka(const Yaml& map) {
  KafkaOptions kafka;
  kafka.brokers = fmt::format("{}", fmt::join(names_of(map.get("brokers")), ","));
  const Yaml topics = map.get("topics");
  kafka.topics = names_of(topics);
  for (const std::string& topic : kafka.topics) {
    topics.placed([&] { check_topic_name(topic); });
    if (std::ranges::count(kafka.topics, topic) > 1) topics.fail(quote(topic) + " is named twice");
  }
  if (const auto group = map.find("group")) {
    kafka.group = group->text();
    if (kafka.group.empty()) group->fail("this is empty; name the group, or leave the key out");
  }
  if (const auto message_time = map.find("message_time"))
    kafka.message_time = message_time->truth();
  if (const auto properties = map.find("properties")) {
    for (const auto& entry : properties->entries()) {
      kafka.properties[entry.first] = entry.second.text();
      entry.second.placed([&] { check_kafka_property(entry.first, entry.second.text()); });
    }
  }
  return kafka;
}

SourceConfig read_source(const Yaml& map) {
  SourceConfig source;
  source.type = static_cast<SourceConfig::Type>(read_type(map, kSourceTypes));
  switch (source.type) {
    case SourceConfig::kFile:
      allow_keys(map, {"paths"});
      read_paths(map.get("paths"), source);
      source.name = source.paths[0];
      break;
    case SourceConfig::kStdin:
      allow_keys(map, {});
      source.name = "stdin";
      break;
    case SourceConfig::kSyslog:
      allow_keys(map, {"listen"});
      source.listen = map.get("listen").as(Endpoint::parse);
      source.name = source.listen.text();
      break;
    case SourceConfig::kKafka:
      allow_keys(map, {"brokers", "topics", "group", "properties", "message_time"});
      source.kafka = read_kafka(map);
      source.name = source.kafka.topics[0];
      break;
  }
  if (const std::optional<Yaml> name = map.find("name")) source.name = name->text();
  return source;
}

bool share_input(const SourceConfig& a, const SourceConfig& b) {
  const auto overlap = [](const auto& left, const auto& right) {
    return std::ranges::find_first_of(left, right) != left.end();
  };
  if (a.type != b.type) return false;
  if (a.type == SourceConfig::kFile) return overlap(a.paths, b.paths);
  if (a.type == SourceConfig::kKafka)
    return a.kafka.brokers == b.kafka.brokers && overlap(a.kafka.topics, b.kafka.topics);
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

}  // namespace

void read_sources(const Yaml& list, AgentConfig& config) {
  const std::vector<Yaml> items = list.items();
  if (items.empty() || items.size() > kMostSources)
    list.fail(fmt::format("give 1 to {} sources", kMostSources));
  for (const Yaml& item : items) {
    if (is_http(item)) {
      item.allow_only({"type", "token_file"});
      if (std::exchange(config.receives, true)) item.fail("give one http source");
      if (const auto token_file = item.find("token_file"))
        config.ship_token = token_file->as(read_token);
      continue;
    }
    const SourceConfig source = read_source(item);
    for (const SourceConfig& earlier : config.sources) {
      if (share_input(earlier, source)) item.fail("an earlier source reads the same input");
      if (earlier.name == source.name)
        item.fail("an earlier source has the name " + quote(source.name));
    }
    config.sources.push_back(source);
  }
}

void read_readings(const Yaml& list, const Schema& usual, const Salt& salt, AgentConfig& config) {
  for (const Yaml& item : list.items()) {
    if (is_http(item)) continue;
    const bool kafka = config.sources[config.readings.size()].type == SourceConfig::kKafka;
    const Schema& reading =
        config.readings.emplace_back(read_source_reading(item, config.schema, usual, salt));
    if (kafka && !reading.envelope.empty())
      item.fail(
          "the pieces of a container's line could lie in several partitions; have the producer "
          "join them, and set `envelope: \"\"`");
  }
}

}  // namespace sketchdb
