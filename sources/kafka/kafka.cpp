#include "sources/kafka/kafka.h"

#include "sources/kafka/reader.h"

namespace sketchdb {

Kafka::Kafka(const KafkaOptions& options, const Schema& schema, PrefixLookup lookup, const Say& say,
             const std::atomic<bool>& stop)
    : parts_(new KafkaParts{options,
                            stop,
                            std::move(lookup),
                            say,
                            {schema, options.message_time},
                            {options, fetcher_properties(), {}}}) {}

Kafka::~Kafka() = default;

std::unique_ptr<Source> Kafka::open() {
  if (parts_->opened_at) {
    parts_->fetching.renew();
    parts_->probe.client().renew();
  }
  return std::make_unique<KafkaReader>(*parts_);
}

void Kafka::note_stored(const std::vector<Range>& ranges) {
  Offsets offsets;
  for (const Range& range : ranges)
    offsets[partition_of(range.stream)] = static_cast<int64_t>(range.to.offset);
  parts_->assignment.note_stored(offsets);
}

std::vector<PartitionLag> Kafka::lags() const {
  std::vector<PartitionLag> all;
  for (const auto& [partition, records] : parts_->assignment.lags())
    all.push_back({partition.topic, partition.number, records});
  return all;
}

}  // namespace sketchdb
