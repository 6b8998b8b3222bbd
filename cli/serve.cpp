#include <filesystem>

#include "agent/agent.h"
#include "cli/file_schema.h"
#include "cli/terminal.h"
#include "model/insist.h"
#include "model/text.h"

namespace sketchdb {
namespace {

struct Arguments {
  std::string file;
  std::optional<std::string> listen;
  std::optional<std::string> ship_token_file;
  std::optional<std::string> read_token_file;
  std::optional<std::string> tls_cert;
  std::optional<std::string> tls_key;
  std::optional<std::string> query_timeout;
  std::optional<std::string> query_memory;
  bool read_only = false;
  SchemaOptions schema;
};

Schema schema_of(const Arguments& given) {
  if (!given.read_only && !std::filesystem::exists(given.file))
    return schema_for_new_file(given.file, given.schema);
  Schema stored = Snapshot(given.file).schema();
  if (given.schema.given()) schema_for_existing_file(given.file, stored, given.schema);
  return stored;
}

AgentConfig config_of(const Arguments& given) {
  AgentConfig config;
  config.database = given.file;
  config.keeps_cells = true;
  config.read_only = given.read_only;
  config.receives = !given.read_only;
  config.listen = Endpoint::parse(given.listen.value_or("9465"));
  if (given.ship_token_file) config.ship_token = read_token(*given.ship_token_file);
  if (given.read_token_file) config.read_token = read_token(*given.read_token_file);
  insist(given.tls_cert.has_value() == given.tls_key.has_value(),
         "give both --tls-cert and --tls-key");
  if (given.tls_cert && given.tls_key) config.tls = {*given.tls_cert, *given.tls_key};
  if (given.query_timeout)
    config.query_limits.time =
        std::chrono::milliseconds(parse_duration(*given.query_timeout, "--query-timeout") / 1000);
  if (given.query_memory) config.query_limits.memory = parse_byte_size(*given.query_memory);
  config.check_listener();
  config.schema = schema_of(given);
  return config;
}

}  // namespace

Run serve_command(Options& options) {
  const auto given = std::make_shared<Arguments>();
  options.describe(
      "Take agents' batches into a file, and serve queries and the page at / over HTTP",
      "  sketchdb serve central.sk --preset nginx\n"
      "  sketchdb serve central.sk --listen 0.0.0.0:9465 --tls-cert cert.pem --tls-key key.pem \\\n"
      "      --ship-token-file ship.token --read-token-file read.token");
  options.required("FILE", given->file, "The database; made if schema flags are given");
  options.optional("--listen", "ADDRESS", given->listen, "Default: 127.0.0.1:9465");
  options.optional("--ship-token-file", "PATH", given->ship_token_file,
                   "The token that senders need; without one, only loopback can ship");
  options.optional("--read-token-file", "PATH", given->read_token_file,
                   "The token that readers need; without one, only loopback can read");
  options.optional("--tls-cert", "PATH", given->tls_cert, "Serve HTTPS with this PEM certificate");
  options.optional("--tls-key", "PATH", given->tls_key, "Its PEM key");
  options.optional("--query-timeout", "TIME", given->query_timeout,
                   "The most for one query (default: 30s)");
  options.optional("--query-memory", "SIZE", given->query_memory,
                   "The most for one query (default: 256MB)");
  options.flag("--read-only", given->read_only,
               "Only answer queries, so that another process can write the file");
  given->schema.declare(options);
  return [given] {
    const std::atomic<bool>& stop = prepare_to_keep_running();
    Log log(complain);
    run_agent(config_of(*given), log, stop);
    log.say("stopped");
    return 0;
  };
}

}  // namespace sketchdb
