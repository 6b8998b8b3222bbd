#include "sources/kafka/bookmark.h"

#include <fmt/format.h>

#include "model/text.h"
#include "model/value.h"
#include "sketches/hash.h"

namespace sketchdb {
namespace {

// Topic, partition and generation. Only a cluster's id might hold a colon.
std::vector<std::string> last_parts(std::string_view stream) {
  std::vector<std::string> parts = split(stream, ':');
  require(parts.size() >= 5, "a Kafka stream's name is impossible");
  parts.erase(parts.begin(), parts.end() - 3);
  return parts;
}

}  // namespace

Time time_of(const rd_kafka_message_t& message) {
  const int64_t milliseconds = rd_kafka_message_timestamp(&message, nullptr);
  return milliseconds <= 0 ? kStartOfTime : std::min(milliseconds, kEndOfTime / 1000) * 1000;
}

std::string_view value_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.payload), message.len};
}

Record Record::of(const rd_kafka_message_t& message) {
  return {message.offset, time_of(message),
          std::string(std::string_view(static_cast<const char*>(message.key), message.key_len)),
          std::string(value_of(message))};
}

Anchor Anchor::of(const Record& record) {
  return {record.offset, xxh3(record.value, xxh3(record.key, static_cast<uint64_t>(record.time))),
          record.time};
}

Position Bookmark::position() const {
  Position at{static_cast<uint64_t>(next), {}, {}, {}};
  ByteWriter out(at.digest);
  out.put(last);
  out.put(first);
  out.put(event_time);
  out.put(static_cast<uint8_t>(vanished));
  return at;
}

std::string stream_prefix(const std::string& cluster, const std::string& topic) {
  return fmt::format("kafka:{}:{}:", cluster, topic);
}

std::string stream_name(const std::string& cluster, const Partition& partition,
                        uint64_t generation) {
  return fmt::format("{}{}:{}", stream_prefix(cluster, partition.topic), partition.number,
                     generation);
}

Partition partition_of(std::string_view stream) {
  const std::vector<std::string> parts = last_parts(stream);
  return {parts[0], static_cast<int32_t>(parse_int(parts[1]).value_or(-1))};
}

std::map<Partition, Bookmark> bookmarks_in(const std::vector<Stream>& streams) {
  std::map<Partition, Bookmark> bookmarks;
  for (const Stream& stream : streams) {
    ByteReader in(stream.position.digest);
    const Bookmark read{static_cast<uint64_t>(parse_int(last_parts(stream.name)[2]).value_or(0)),
                        static_cast<int64_t>(stream.position.offset),
                        in.get<Anchor>(),
                        in.get<Anchor>(),
                        in.get<Time>(),
                        in.get<uint8_t>() != 0};
    Bookmark& latest = bookmarks[partition_of(stream.name)];
    if (read.generation >= latest.generation) latest = read;
  }
  return bookmarks;
}

}  // namespace sketchdb
