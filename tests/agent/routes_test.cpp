#include "agent/routes.h"

#include <doctest/doctest.h>

#include <future>

#include "store/store.h"

namespace sketchdb {
namespace {

const std::string kToken = "sixteen-or-more-bytes";

// The routes of an agent that would listen at `address`. No socket is opened.
class Served {
 public:
  Served(const std::string& address, const std::string& token) {
    Schema schema;
    schema.complete();
    config_.database = folder_.path("f.sk");
    Store::create(config_.database, schema);
    config_.listen = Endpoint::parse(address);
    config_.read_token = token;
    // It fails, which shows in the scrape whenever it is run.
    config_.metrics.push_back({"hidden", "", "SELECT sum(absent)", kMinute});
  }

  HttpReply get(const std::string& path, const std::string& authorization = "",
                const std::string& host = "localhost:9464", const std::string& origin = "") {
    Routes routes(config_, metrics_, nullptr, log_);
    const Admission admission = routes.admit(
        {"GET", path, {}, {{"host", host}, {"origin", origin}, {"authorization", authorization}}});
    if (!admission.work) return admission.reply;
    std::promise<HttpReply> reply;
    admission.work("", [&](HttpReply made) { reply.set_value(std::move(made)); });
    return reply.get_future().get();
  }

  bool runs_queries_for(const std::string& authorization) {
    const HttpReply reply = get("/metrics", authorization);
    CHECK(reply.status == 200);
    CHECK(reply.body.find("sketchdb_lines_total") != std::string::npos);
    return reply.body.find("\nsketchdb_failed_queries 1") != std::string::npos;
  }

 private:
  TemporaryFolder folder_;
  AgentConfig config_;
  Metrics metrics_{config_};
  Log log_{[](std::string_view /*line*/) {}};
};

TEST_CASE("beyond loopback, standing queries are off without a token") {
  for (const char* address : {"0.0.0.0:9464", "[::]:9464", "192.0.2.7:9464"}) {
    Served served(address, "");
    CHECK_FALSE(served.runs_queries_for(""));
    CHECK_FALSE(served.runs_queries_for("Bearer "));
    CHECK(served.get("/healthz", "", "agent.example").status == 200);
    CHECK(served.get("/readyz", "", "agent.example").status == 200);
  }
  CHECK(Served("127.0.0.1:9464", "").runs_queries_for(""));
  CHECK(Served("[::1]:9464", "").runs_queries_for(""));
}

TEST_CASE("a token guards standing queries on any address") {
  for (const char* address : {"0.0.0.0:9464", "127.0.0.1:9464"}) {
    Served served(address, kToken);
    CHECK_FALSE(served.runs_queries_for(""));
    CHECK(served.runs_queries_for("Bearer " + kToken));
    CHECK(served.runs_queries_for("bearer  " + kToken));
    for (const std::string& wrong :
         {"Bearer " + kToken + "x", "Bearer " + kToken.substr(1), "Basic " + kToken, kToken})
      CHECK(served.get("/metrics", wrong).status == 401);
  }
}

TEST_CASE("on loopback, what a foreign page could send is refused") {
  Served served("127.0.0.1:9464", "");
  for (const char* host : {"", "localhost", "LOCALHOST:9464", "127.0.0.1:9464", "[::1]:9464"})
    CHECK(served.get("/healthz", "", host).status == 200);
  for (const char* host : {"page.example", "127.0.0.1.page.example:9464", "localhost.page.example"})
    CHECK(served.get("/healthz", "", host).status == 403);
  CHECK(served.get("/healthz", "", "localhost:9464", "http://localhost:9464").status == 200);
  for (const char* origin : {"null", "http://page.example", "http://localhost:8080"})
    CHECK(served.get("/healthz", "", "localhost:9464", origin).status == 403);
}

}  // namespace
}  // namespace sketchdb
