// An agent's sources of lines, each group of them run through a pipeline on a thread of its own.
// Files, syslog and stdin share one. Each Kafka source has its own, since it may have to drop what
// it has read and start over, which the others could not.
#pragma once

#include <future>
#include <list>

#include "agent/log.h"
#include "agent/metrics.h"
#include "agent/patient_sink.h"
#include "agent/pipeline.h"
#include "sinks/http_sink.h"
#include "sinks/shipper.h"
#include "sources/all_sources.h"
#include "sources/inputs.h"
#include "sources/kafka/kafka.h"

namespace sketchdb {

class Feeds {
 public:
  // The arguments must outlive it. `file` is null for a member of a consumer group, and `shipper`
  // unless the file ships. Throws Error if a source cannot be opened.
  Feeds(const AgentConfig& config, FileSink* file, Shipper* shipper, Metrics& metrics, Log& log);
  Feeds(const Feeds&) = delete;
  Feeds& operator=(const Feeds&) = delete;
  ~Feeds();

  void start();
  // Waits a moment. True once a pipeline has failed, or the last has come to its input's end.
  bool have_ended();
  // Flushes what was read. Throws the first failure.
  void finish();

 private:
  struct KafkaFeed {
    size_t source = 0;
    std::optional<HttpSink> upstream;
    std::optional<Kafka> kafka;
  };

  void add_local_sources();
  void add_kafka(size_t source);
  std::vector<Stream> streams_like(const std::string& family);
  void run(std::span<const Schema> readings, Source& source, Sink& sink,
           const std::function<void(const std::vector<Range>&)>& on_stored = {});
  void run_local();
  void run_kafka(KafkaFeed& feed);

  const AgentConfig& config_;
  FileSink* file_;
  Shipper* shipper_;
  Metrics& metrics_;
  Log& log_;
  std::atomic<bool> stop_ = false;
  std::optional<PatientSink> disk_;
  AllSources local_;
  const Inputs* stdin_ = nullptr;
  std::list<KafkaFeed> kafkas_;
  std::vector<std::future<void>> running_;
};

}  // namespace sketchdb
