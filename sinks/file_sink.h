// Commits batches to a local .sk file: its Store, made safe to share between threads.
#pragma once

#include <mutex>

#include "sinks/sink.h"
#include "store/store.h"

namespace sketchdb {

class FileSink final : public Sink {
 public:
  FileSink(const std::string& path, Clock clock) : store_(path, std::move(clock)) {}

  const Schema& schema() const { return store_.schema(); }

  std::vector<Stream> streams_like(const std::string& family) override {
    const std::scoped_lock lock(mutex_);
    return store_.streams_like(family);
  }

  std::vector<Stream> streams(const StreamFilter& filter, size_t most = SIZE_MAX) {
    const std::scoped_lock lock(mutex_);
    return store_.streams(filter, most);
  }

  Receipt take(Batch batch) override {
    const std::scoped_lock lock(mutex_);
    return told(store_.commit(std::move(batch)));
  }

  std::vector<Receipt> take_each(std::vector<Batch> batches) {
    const std::scoped_lock lock(mutex_);
    return told(store_.commit_each(std::move(batches)));
  }

  // `listener` is called after each commit, and must not use the sink.
  void on_commit(std::function<void()> listener) {
    const std::scoped_lock lock(mutex_);
    listener_ = std::move(listener);
  }

  void use_outbox(const std::function<void(Outbox&)>& use) {
    const std::scoped_lock lock(mutex_);
    store_.use_outbox(use);
  }

  OutboxState outbox_state() {
    OutboxState state;
    use_outbox([&](const Outbox& outbox) { state = outbox.state; });
    return state;
  }

  State state() {
    const std::scoped_lock lock(mutex_);
    return store_.state();
  }

  Receipt settle() {
    const std::scoped_lock lock(mutex_);
    return store_.settle();
  }

 private:
  template <typename Outcome>
  Outcome told(Outcome outcome) {
    if (listener_) listener_();
    return outcome;
  }

  std::mutex mutex_;
  Store store_;
  std::function<void()> listener_;
};

}  // namespace sketchdb
