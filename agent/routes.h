// What the agent serves.
#pragma once

#include "agent/lane.h"
#include "agent/log.h"
#include "agent/metrics.h"

namespace sketchdb {

class Receiver;
class Snapshot;

class Routes {
 public:
  // The arguments must outlive it. `receiver` may be null.
  Routes(const AgentConfig& config, const Metrics& metrics, Receiver* receiver, Log& log)
      : config_(config), metrics_(metrics), receiver_(receiver), log_(log) {}
  Routes(const Routes&) = delete;
  Routes& operator=(const Routes&) = delete;
  ~Routes() { leaving_ = true; }

  Admission admit(const HttpRequest& request);

 private:
  Admission page(const HttpRequest& request);
  Admission health(const HttpRequest& request);
  Admission metrics(const HttpRequest& request);
  Admission query(const HttpRequest& request);
  Admission file(const HttpRequest& request);
  Admission timeline(const HttpRequest& request);
  Admission schema(const HttpRequest& request);
  Admission batches(const HttpRequest& request);
  Admission positions(const HttpRequest& request);

  // Answers from a snapshot of the file, off the server's thread.
  using Reading = std::function<HttpReply(Snapshot& file, const std::string& body)>;
  Admission read(Reading reading);

  const AgentConfig& config_;
  const Metrics& metrics_;
  Receiver* receiver_;
  Log& log_;
  std::atomic<bool> leaving_ = false;
  Lane scrapes_{1, 16, 5};
  Lane queries_{2, 64, 10};
};

}  // namespace sketchdb
