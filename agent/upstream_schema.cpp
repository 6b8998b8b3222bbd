#include "agent/upstream_schema.h"

#include <fmt/format.h>

#include <filesystem>

#include "agent/http_server.h"
#include "model/schema_yaml.h"
#include "sinks/backoff.h"
#include "sinks/upstream.h"
#include "store/outbox.h"
#include "store/snapshot.h"

namespace sketchdb {
namespace {

std::optional<Schema> last_schema(const std::string& state_file) {
  if (!std::filesystem::exists(state_file)) return std::nullopt;
  Snapshot file(state_file);
  const Outbox outbox(file.database(), file.tables());
  return outbox.exists() ? std::optional(read_header(outbox.header())) : std::nullopt;
}

Admission while_waiting(const HttpRequest& request) {
  if (request.path == "/healthz") return {{200, "ok\n"}};
  return {error_reply(503, "this agent waits for its upstream's schema")};
}

}  // namespace

std::optional<Schema> upstream_schema(const AgentConfig& config, Log& log,
                                      const std::atomic<bool>& stop) {
  const auto stopping = [&] { return stop.load(); };
  ShippingFigures unseen;
  Upstream upstream(config.upstream.value_or(Server()), unseen, stopping);
  Trouble trouble(log.voice());
  std::optional<HttpServer> server;
  for (Backoff backoff; !stop; backoff.wait(stopping)) {
    try {
      return upstream.schema();
    } catch (const RequestFailed& failure) {
      if (std::optional<Schema> last = last_schema(config.database)) return last;
      if (config.has_stdin() && dynamic_cast<const Refusal*>(&failure) != nullptr) throw;
      if (!stop)
        trouble.report(failure.kind, fmt::format("{}; waiting for its schema", failure.what()));
    }
    if (config.listen && !server) server.emplace(*config.listen, config.tls).start(while_waiting);
  }
  return std::nullopt;
}

}  // namespace sketchdb
