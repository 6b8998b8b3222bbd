#include "agent/access.h"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

// A web page can point its own name at 127.0.0.1, or call across origins; both show in the headers.
bool could_be_a_foreign_page(const HttpRequest& request, bool tls) {
  const std::string host = request.header("host");
  const std::string origin = request.header("origin");
  std::string scratch;
  if (!host.empty() && !is_loopback(canonical_ip(host, scratch))) return true;
  return !origin.empty() && origin != (tls ? "https://" : "http://") + host;
}

bool has_token(const HttpRequest& request, const std::string& token) {
  const std::string header = request.header("authorization");
  if (token.empty() || !lower_case(header).starts_with("bearer ")) return false;
  const std::string_view given = trimmed(std::string_view(header).substr(header.find(' ')));
  return given.size() == token.size() &&
         CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

}  // namespace

std::optional<HttpReply> refusal_of(const HttpRequest& request, Right right,
                                    const AgentConfig& config) {
  const bool shipping = right == Right::kShip;
  const std::string& token = shipping ? config.ship_token : config.read_token;
  // No foreign page has a token, and a proxy in front may pass on any host's name.
  if (has_token(request, token)) return std::nullopt;
  const bool local = config.listen && is_loopback(config.listen->host);
  if (local && could_be_a_foreign_page(request, config.tls.has_value()))
    return error_reply(
        403, "ask for this machine by a loopback name and not from a web page, or give a token");
  if (right == Right::kProbe || (local && token.empty())) return std::nullopt;

  const std::string_view use = shipping ? "shipping" : "reading";
  if (token.empty())
    return error_reply(
        403, fmt::format("{} is off: beyond loopback the server needs a token for it", use));
  HttpReply reply = error_reply(401, request.header("authorization").empty()
                                         ? fmt::format("this needs the token for {}", use)
                                         : fmt::format("that is not the token for {}", use));
  reply.headers.emplace_back("WWW-Authenticate", "Bearer");
  return reply;
}

}  // namespace sketchdb
