// Knows where a file's streams stand, and stores nothing.
#pragma once

#include <filesystem>

#include "sinks/sink.h"
#include "store/snapshot.h"

namespace sketchdb {

class DrySink final : public Sink {
 public:
  // The file need not exist.
  explicit DrySink(std::string path) : path_(std::move(path)) {}

  std::vector<Stream> streams_like(const std::string& family) override {
    if (!std::filesystem::exists(path_)) return {};
    return Snapshot(path_).tables().streams_like(family);
  }

  Receipt take(Batch /*batch*/) override {
    Receipt receipt;
    receipt.taken = true;
    return receipt;
  }

 private:
  std::string path_;
};

}  // namespace sketchdb
