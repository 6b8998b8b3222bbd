// A batch: cells of the finest tier, with the input that they came from. A store takes all of it or
// none, and only if every range starts where its stream had stopped.
#pragma once

#include <map>
#include <vector>

#include "model/cell.h"
#include "model/position.h"

namespace sketchdb {

struct Batch {
  std::vector<Cell> cells;  // In order of bucket, then tuple, with no key twice.
  std::vector<Range> ranges;
  std::vector<Gap> gaps;
  // For a field that the events lacked, the similar key that they did have.
  std::map<std::string, std::string> lookalikes;
  std::string sender = {};  // The agent that shipped it, if one did.
};

// For another try: a store uses up the cells that it is given, whether or not it succeeds.
Batch copy_of(const Batch& batch, const Schema& schema);

// From their first event to just after their last.
Span times_of(const std::vector<Cell>& cells);

// Makes one batch of several, with one range for each stream.
class BatchJoiner {
 public:
  bool is_continued_by(const std::vector<Range>& ranges) const;
  // Its ranges continue those so far.
  void add(Batch batch);
  Batch finish(const Schema& schema) &&;

 private:
  Batch joined_;
  std::map<std::string, Range> ranges_;
  std::vector<std::vector<Cell>> cells_;
};

struct Receipt {
  bool taken = false;
  std::vector<Stream> standing;  // When refused: where each of the batch's streams stands.
  uint64_t overflowed = 0;       // Events that went to an overflow cell.
  std::string crowded_dimension;
  uint64_t expired = 0;  // Events older than any tier keeps.
};

}  // namespace sketchdb
