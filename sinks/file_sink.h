// Commits batches to a local .sk file.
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

  Receipt take(Batch batch) override {
    const std::scoped_lock lock(mutex_);
    return store_.commit(std::move(batch));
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
  std::mutex mutex_;
  Store store_;
};

}  // namespace sketchdb
