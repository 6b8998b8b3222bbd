#include "agent/routes.h"

#include <fmt/format.h>

#include <array>

#include "agent/access.h"
#include "agent/page.h"
#include "agent/page_json.h"
#include "agent/receiver.h"
#include "model/text.h"
#include "query/outputs.h"
#include "query/query.h"
#include "sinks/protocol.h"

namespace sketchdb {
namespace {

constexpr size_t kMostNotesInHeaders = 10;
constexpr Output kDescribed{"described", described_json, "application/json", true};

Admission no_receiver() {
  return {error_reply(
      404,
      "this agent takes no batches; give it the source {type: http}, or run `sketchdb serve`")};
}

Admission no_cells() {
  return {error_reply(404, "this agent keeps no cells; ask the one that it ships to")};
}

HttpReply query_reply(const Result& result, const Output& output) {
  HttpReply reply{200, output.render(result), std::string(output.content_type)};
  if (output.has_notes) return reply;
  const size_t shown = std::min(result.notes.size(), kMostNotesInHeaders);
  for (size_t i = 0; i < shown; ++i)
    reply.headers.emplace_back(kNoteHeader, printable(result.notes[i]));
  if (shown < result.notes.size())
    reply.headers.emplace_back(
        kNoteHeader, fmt::format("and {} more, which JSON has", result.notes.size() - shown));
  return reply;
}

}  // namespace

Admission Routes::health(const HttpRequest& request) {
  if (request.path == "/readyz" && metrics_.store_blocked)
    return {error_reply(503, "commits are failing; see the agent's log")};
  return {{200, "ok\n"}};
}

Admission Routes::metrics(const HttpRequest& request) {
  const std::optional<HttpReply> refusal = refusal_of(request, Right::kRead, config_);
  if (refusal && refusal->status == 401 && !request.header("authorization").empty())
    return {*refusal};
  return {{}, [this, may_read = !refusal](const std::string& /*body*/, Respond respond) {
            scrapes_.answer(std::move(respond), [this, may_read]() -> HttpReply {
              const auto complain = [&](const std::string& message) {
                log_.now_and_then(message, message);
              };
              return {200, metrics_.render(may_read, complain),
                      "text/plain; version=0.0.4; charset=utf-8"};
            });
          }};
}

Admission Routes::read(Reading reading) {
  if (!config_.keeps_cells) return no_cells();
  return {{},
          [this, reading = std::move(reading)](std::string body, Respond respond) {
            queries_.answer(std::move(respond), [this, reading, body = std::move(body)] {
              Snapshot file(config_.database);
              HttpReply reply = reading(file, body);
              reply.headers.emplace_back("Cache-Control", "no-store");
              return reply;
            });
          },
          kLongestSql};
}

Admission Routes::query(const HttpRequest& request) {
  return read([this, form = request.parameter("output")](Snapshot& file, const std::string& sql) {
    const Output& output =
        form == kDescribed.name ? kDescribed : find_output(form.empty() ? "json" : form);
    QueryLimits limits = config_.query_limits;
    limits.cancelled = &leaving_;
    try {
      return query_reply(run_query_within(file, sql, system_time(), kAllTime, limits), output);
    } catch (const PlacedError& error) {
      return json_reply(placed_error_json(error), 400);
    }
  });
}

Admission Routes::file(const HttpRequest& /*request*/) {
  return read([](Snapshot& file, const std::string& /*body*/) {
    return json_reply(file_json(file, system_time()));
  });
}

Admission Routes::timeline(const HttpRequest& request) {
  const RangeWish wish{request.parameter("last"), request.parameter("from"),
                       request.parameter("to"), request.parameter("step")};
  return read([wish](Snapshot& file, const std::string& /*body*/) {
    return json_reply(timeline_json(plan_timeline(file, wish, system_time()), file.calendar()));
  });
}

Admission Routes::page(const HttpRequest& request) {
  if (!config_.keeps_cells) return no_cells();
  return {page_reply(request.path)};
}

Admission Routes::schema(const HttpRequest& request) {
  const std::optional<HttpReply> refusal = refusal_of(request, Right::kRead, config_);
  const std::optional<HttpReply> as_sender =
      receiver_ == nullptr ? refusal : refusal_of(request, Right::kShip, config_);
  if (refusal && as_sender) return {as_sender->status == 401 ? *as_sender : *refusal};
  return {json_reply(schema_json(config_.schema))};
}

Admission Routes::batches(const HttpRequest& request) {
  if (receiver_ == nullptr) return no_receiver();
  return {{},
          [this, epoch = request.header(kEpochHeader)](std::string body, Respond respond) {
            receiver_->take(std::move(body), epoch, std::move(respond));
          },
          kLargestParcel};
}

Admission Routes::positions(const HttpRequest& request) {
  if (receiver_ == nullptr) return no_receiver();
  const StreamFilter filter{request.parameter("prefix"), request.parameter("sender"),
                            request.parameter("after")};
  return {{}, [this, filter](const std::string& /*body*/, Respond respond) {
            receiver_->tell_positions(filter, std::move(respond));
          }};
}

Admission Routes::admit(const HttpRequest& request) {
  struct Route {
    std::string_view path;
    std::string_view method;
    std::optional<Right> right;  // Nothing where the route decides.
    Admission (Routes::*admit)(const HttpRequest&);
  };
  static constexpr std::array kRoutes{
      Route{"/", "GET", std::nullopt, &Routes::page},  // Its files hold no data.
      Route{"/healthz", "GET", Right::kProbe, &Routes::health},
      Route{"/readyz", "GET", Right::kProbe, &Routes::health},
      Route{"/metrics", "GET", Right::kProbe, &Routes::metrics},
      Route{"/v1/query", "POST", Right::kRead, &Routes::query},
      Route{"/v1/file", "GET", Right::kRead, &Routes::file},
      Route{"/v1/timeline", "GET", Right::kRead, &Routes::timeline},
      Route{"/v1/schema", "GET", std::nullopt, &Routes::schema},
      Route{"/v1/batches", "POST", Right::kShip, &Routes::batches},
      Route{"/v1/positions", "GET", Right::kShip, &Routes::positions},
  };
  const std::string_view path =
      request.path.starts_with(kPageFolder) ? std::string_view("/") : request.path;
  const auto* route = std::ranges::find(kRoutes, path, &Route::path);
  if (route == kRoutes.end()) {
    std::vector<std::string> paths;
    paths.reserve(kRoutes.size());
    for (const Route& known : kRoutes) paths.emplace_back(known.path);
    return {error_reply(404, "there is no such path; " + suggest(request.path, paths))};
  }
  if (route->right) {
    if (std::optional<HttpReply> refusal = refusal_of(request, *route->right, config_))
      return {std::move(*refusal)};
  }
  if (request.method != route->method && (request.method != "HEAD" || route->method != "GET")) {
    HttpReply reply = error_reply(405, fmt::format("use {}", route->method));
    reply.headers.emplace_back("Allow", route->method == "GET" ? "GET, HEAD" : "POST");
    return {reply};
  }
  return (this->*route->admit)(request);
}

}  // namespace sketchdb
