#include "agent/routes.h"

#include <openssl/crypto.h>

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

// A web page can point its own name at 127.0.0.1, or call across origins; both show in the headers.
bool could_be_a_foreign_page(const HttpRequest& request) {
  std::string scratch;
  if (!request.host.empty() && !is_loopback(canonical_ip(request.host, scratch))) return true;
  return !request.origin.empty() && request.origin != "http://" + request.host;
}

bool has_token(const HttpRequest& request, const std::string& token) {
  const std::string_view header = request.authorization;
  if (token.empty() || !lower_case(header).starts_with("bearer ")) return false;
  const std::string_view given = trimmed(header.substr(header.find(' ')));
  return given.size() == token.size() &&
         CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

}  // namespace

HttpServer::Handler agent_routes(const AgentConfig& config, const Metrics& metrics, Log& log) {
  const bool local = is_loopback(config.listen->host);
  return [&config, &metrics, &log, local](const HttpRequest& request) -> HttpReply {
    if (local && could_be_a_foreign_page(request))
      return {403, "ask for this machine by a loopback name, and not from a web page\n"};
    if (request.path != "/healthz" && request.path != "/readyz" && request.path != "/metrics") {
      return {404, "there are /metrics, /healthz and /readyz\n"};
    }
    if (request.method != "GET" && request.method != "HEAD") return {405, "use GET\n"};
    if (request.path == "/readyz" && metrics.store_blocked)
      return {503, "commits are failing; see the agent's log\n"};
    if (request.path != "/metrics") return {200, "ok\n"};

    const bool may_read =
        has_token(request, config.read_token) || (local && config.read_token.empty());
    if (!may_read && !config.read_token.empty() && !request.authorization.empty())
      return {401, "wrong token\n"};
    HttpReply reply;
    reply.later = [&metrics, &log, may_read]() -> HttpReply {
      const auto complain = [&](const std::string& message) { log.now_and_then(message, message); };
      return {200, metrics.render(may_read, complain), "text/plain; version=0.0.4; charset=utf-8"};
    };
    return reply;
  };
}

}  // namespace sketchdb
