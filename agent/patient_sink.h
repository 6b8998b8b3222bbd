// Tries a batch again until its sink takes it. While it waits, the pipeline fills and stops
// reading, so a full disk costs time and no lines.
#pragma once

#include "agent/log.h"
#include "agent/metrics.h"
#include "sinks/sink.h"

namespace sketchdb {

class PatientSink final : public Sink {
 public:
  // The arguments must outlive it. Once `stop` is set, a failure is thrown.
  PatientSink(Sink& sink, const Schema& schema, Metrics& metrics, Log& log,
              const std::atomic<bool>& stop)
      : sink_(sink), schema_(schema), metrics_(metrics), log_(log), stop_(stop) {}

  std::vector<Stream> streams_like(const std::string& family) override {
    return sink_.streams_like(family);
  }
  Receipt take(Batch batch) override;

 private:
  Sink& sink_;
  const Schema& schema_;
  Metrics& metrics_;
  Log& log_;
  const std::atomic<bool>& stop_;
};

}  // namespace sketchdb
