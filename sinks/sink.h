// A sink takes batches, and says where each stream stands. Safe to call from several threads.
#pragma once

#include "model/batch.h"

namespace sketchdb {

class Sink {
 public:
  virtual ~Sink() = default;

  virtual std::vector<Stream> streams_like(const std::string& family) = 0;

  // Takes all of the batch or none. After an Error, none.
  virtual Receipt take(Batch batch) = 0;
};

}  // namespace sketchdb
