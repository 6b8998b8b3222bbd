#include "agent/access.h"

#include <doctest/doctest.h>

namespace sketchdb {
namespace {

TEST_CASE("beyond loopback, shipping and reading are each off until they have their own token") {
  AgentConfig config;
  config.listen = Endpoint::parse("192.0.2.7:9465");  // No socket is opened.
  const auto status = [&](Right right, const std::string& token) {
    const HttpRequest request{"POST", "/", {}, {{"authorization", "Bearer " + token}}};
    return refusal_of(request, right, config).value_or(HttpReply()).status;
  };
  CHECK(status(Right::kProbe, "") == 200);
  CHECK(status(Right::kShip, "") == 403);
  CHECK(status(Right::kRead, "") == 403);
  config.ship_token = "the-token-for-shipping";
  CHECK(status(Right::kShip, config.ship_token) == 200);
  CHECK(status(Right::kRead, config.ship_token) == 403);
  for (const std::string wrong : {"", "the-token-for-shippin", "the-token-for-shippingg"})
    CHECK(status(Right::kShip, wrong) == 401);
}

}  // namespace
}  // namespace sketchdb
