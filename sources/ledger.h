// Where a source's streams stand in this run, which may be ahead of the store.
#pragma once

#include <map>
#include <set>

#include "sources/source.h"

namespace sketchdb {

class Ledger {
 public:
  explicit Ledger(StreamLookup stored = {}) : stored_(std::move(stored)) {}

  std::vector<Stream> streams_like(const std::string& family) const;

  // Whether another file with the same content has taken the stream past `offset`.
  bool has_moved_on(const std::string& stream, uint64_t offset) const;
  void advance(const std::string& stream, uint64_t from, Position to);
  std::vector<Range> take_ranges();

  // Drops the streams that the store has caught up with, so that years of rotation cost no memory.
  void forget_all_but(const std::set<std::string>& in_use);

 private:
  StreamLookup stored_;
  std::map<std::string, Position> reached_;
  std::map<std::string, uint64_t> range_starts_;
};

}  // namespace sketchdb
