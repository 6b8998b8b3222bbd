#include "sinks/upstream.h"

#include <fmt/format.h>

#include "model/text.h"
#include "sinks/protocol.h"

namespace sketchdb {
namespace {

constexpr long kOtherEpoch = 412;
constexpr std::chrono::seconds kPatienceForSchema{5};
constexpr std::chrono::seconds kPatienceForPositions{10};  // A signal may have to wait for this.

}  // namespace

void fail_on_answer(const HttpClient& client, const HttpAnswer& answer) {
  const std::optional<std::string> reason = read_error_json(answer.body);
  const std::string message =
      fmt::format("{} answers {}{}", printable(client.url()), answer.status,
                  reason ? ": " + printable(*reason)
                         : " with " + quote(trimmed(answer.body)) + ", which is not sketchdb's");
  const long status = answer.status;
  if (reason && (status == 401 || status == 403 || status == 404 || status == 422))
    throw Refusal(status, message);
  throw RequestFailed(std::to_string(status), message);
}

template <typename Read>
auto Upstream::exchange(HttpCall call, Read read) {
  try {
    const auto attempt = [&] {
      call.headers = {"Content-Type: application/octet-stream"};
      if (!epoch_.empty()) call.headers.push_back(fmt::format("{}: {}", kEpochHeader, epoch_[0]));
      HttpAnswer answer = client_.call(call);
      std::vector<std::string> epoch = client_.header(kEpochHeader);
      if (!epoch.empty() || answer.status == kOtherEpoch) epoch_ = std::move(epoch);
      return answer;
    };
    HttpAnswer answer = attempt();
    if (answer.status == kOtherEpoch) answer = attempt();
    auto result = answer.status == 200 || answer.status == 409 ? read(answer.body) : std::nullopt;
    if (!result) fail_on_answer(client_, answer);
    figures_.last_contact = system_time();
    return std::move(*result);
  } catch (const RequestFailed&) {
    ++figures_.errors;
    throw;
  }
}

std::string Upstream::life() const {
  return epoch_.empty() ? "" : epoch_[0].substr(0, epoch_[0].find('.'));
}

Schema Upstream::schema() {
  return exchange({"/v1/schema", {}, {}, kPatienceForSchema}, read_schema_json);
}

void Upstream::each_page(const std::string& filter,
                         const std::function<void(std::vector<Stream>)>& take) {
  for (std::string after;;) {
    std::vector<Stream> page = exchange(
        {"/v1/positions?" + filter + "&after=" + url_escaped(after), {}, {}, kPatienceForPositions},
        read_positions_json);
    const bool full = page.size() == kStreamsPerPage;
    if (full) after = page.back().name;
    take(std::move(page));
    if (!full) return;
  }
}

std::vector<Stream> Upstream::streams_named(const std::string& prefix) {
  std::vector<Stream> all;
  each_page("prefix=" + url_escaped(prefix),
            [&](std::vector<Stream> page) { std::ranges::move(page, std::back_inserter(all)); });
  return all;
}

void Upstream::streams_of(const std::string& sender,
                          const std::function<void(std::vector<Stream>)>& take) {
  each_page("sender=" + url_escaped(sender), take);
}

Receipt Upstream::send(const Parcel& parcel, std::chrono::seconds patience) {
  const std::string bytes = parcel.encode();
  Receipt receipt = exchange({"/v1/batches", bytes, {}, patience}, read_receipt_json);
  if (receipt.taken && !parcel.cells.empty()) ++figures_.batches;
  figures_.bytes += bytes.size();
  return receipt;
}

void Upstream::insist_on(const Parcel& parcel) {
  if (!send(parcel).taken)
    throw RequestFailed("409", "another sender is moving the same streams upstream");
}

}  // namespace sketchdb
