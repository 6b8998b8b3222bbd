// A receiver, as its senders see it. One thread at a time.
#pragma once

#include <atomic>

#include "model/parcel.h"
#include "sinks/http_client.h"

namespace sketchdb {

// It understood the request and said no, as to a token or a schema, so someone has to step in.
class Refusal : public RequestFailed {
 public:
  Refusal(long http_status, const std::string& message)
      : RequestFailed(message, message), status(http_status) {}

  bool is_mismatch() const { return status == 422; }

  long status;
};

// Throws the Refusal or RequestFailed that an unwanted answer stands for.
[[noreturn]] void fail_on_answer(const HttpClient& client, const HttpAnswer& answer);

struct ShippingFigures {
  std::atomic<uint64_t> batches = 0;
  std::atomic<uint64_t> bytes = 0;
  std::atomic<uint64_t> errors = 0;
  std::atomic<Time> last_contact = 0;
};

class Upstream {
 public:
  // `figures` must outlive it.
  Upstream(Server server, ShippingFigures& figures, std::function<bool()> give_up)
      : client_(std::move(server), std::move(give_up)), figures_(figures) {}

  const std::string& url() const { return client_.url(); }

  // Changes whenever upstream has been started again.
  std::string life() const;

  // All of these throw RequestFailed.
  Schema schema();
  std::vector<Stream> streams_named(const std::string& prefix);
  // Also ends the sender's epoch, so that no batch of its earlier life can arrive after this.
  void streams_of(const std::string& sender, const std::function<void(std::vector<Stream>)>& take);
  // After a failure, the parcel may or may not have been taken.
  Receipt send(const Parcel& parcel, std::chrono::seconds patience = HttpCall().patience);
  // For a parcel that was made to fit where upstream has just said it stands.
  void insist_on(const Parcel& parcel);

 private:
  template <typename Read>
  auto exchange(HttpCall call, Read read);
  void each_page(const std::string& filter, const std::function<void(std::vector<Stream>)>& take);

  HttpClient client_;
  ShippingFigures& figures_;
  std::vector<std::string> epoch_;  // One or none.
};

}  // namespace sketchdb
