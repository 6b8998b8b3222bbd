// Takes other agents' batches into a file. All that have arrived go into one commit, so the busier
// it is, the less each costs. Safe to share between threads.
//
// A sender that has lost its state asks where its streams stand, and a batch of its earlier life
// must not be taken after that. So asking begins a new epoch for its name, and a batch that names
// an older one is turned back; a living sender just sends it again.
//
// A relay that knows less of a stream than its sender does asks its own upstream first, since the
// sender may have shipped by another way before.
#pragma once

#include "agent/lane.h"
#include "agent/log.h"
#include "agent/metrics.h"
#include "sinks/shipper.h"

namespace sketchdb {

class Receiver {
 public:
  // The arguments must outlive it. `shipper` is null unless it is a relay.
  Receiver(const Schema& schema, FileSink& file, Shipper* shipper, Metrics& metrics, Log& log);

  // `epoch` is empty if the sender named none.
  void take(std::string parcel, std::string epoch, Respond respond);
  void tell_positions(StreamFilter filter, Respond respond);

 private:
  struct Delivery {
    std::string parcel;
    std::string epoch;
    Respond respond;
  };
  struct Opened {
    Respond respond;
    ParcelReader::Read read;
    std::string sender;
    size_t cells = 0;
    std::map<std::string, uint64_t> starts = {};  // Of its streams.
  };

  void drain();
  std::optional<Delivery> next_delivery();
  std::optional<Opened> open(Delivery delivery);
  void commit(std::vector<Opened> group);
  void answer(Opened& one, Receipt receipt);
  void catch_up(const std::map<std::string, uint64_t>& starts, std::vector<Stream>& standing);
  void ask_upstream(const std::string& prefix, bool must_know);
  HttpReply positions(const StreamFilter& filter);
  HttpReply with_epoch(HttpReply reply, const std::string& sender);
  std::string epoch_of(const std::string& sender);

  FileSink& file_;
  Shipper* shipper_;
  Metrics& metrics_;
  Log& log_;

  std::mutex waiting_mutex_;
  std::deque<Delivery> waiting_;

  std::mutex commit_mutex_;  // Held from the check of an epoch to the commit.
  ParcelReader reader_;
  std::string life_ = new_stream_name("e");
  std::map<std::string, uint64_t> epochs_;

  Lane lookups_{1, 2048};
  Lane commits_{1, 1};  // Posts to the other, and so ends first.
};

}  // namespace sketchdb
