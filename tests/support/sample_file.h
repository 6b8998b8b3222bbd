// A file of a few made-up events, with a clock that the test sets. Events have the dimensions
// service and status, the key user, and the numbers wait_ms and size.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/file.h"
#include "query/query.h"
#include "store/store.h"

namespace sketchdb::sample {

struct Event {
  Time time = 0;
  std::string service = "web";  // Empty text is missing.
  std::string status = "200";
  std::string user{};
  std::optional<double> wait_ms{};
  std::optional<double> size{};
};

// A time as SQL writes it, in UTC unless it has an offset.
Time at(std::string_view text);

struct Shape {
  std::string tiers = "1m:2d,1h:90d,1d:forever";
  std::string zone = "UTC";
  std::string sketches = "user:distinct,user:topk:10,wait_ms:histogram,wait_ms:stats";
  uint64_t max_tuples = 10'000;

  Schema schema() const;
};

// With no ranges.
Batch batch_of(const Schema& schema, const std::vector<Event>& events);

// The message of the Error that `action` throws, or an empty string.
std::string failure_of(const std::function<void()>& action);

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

class Sample {
 public:
  explicit Sample(const Schema& schema);
  explicit Sample(const Shape& shape = {}) : Sample(shape.schema()) {}

  // Opens the writer if it is closed.
  Store& store();
  void close() { store_.reset(); }

  // Commits the events as the next range of this file's own stream.
  Receipt add(const std::vector<Event>& events);
  void add_gap(Span times);

  Result query(std::string_view sql) const;
  // The first value of `SELECT rest`.
  Answer answer(const std::string& rest) const;
  // Throws unless the answer is one certain number.
  double exact(const std::string& rest) const;

  State state() const { return Snapshot(path).state(); }
  std::vector<std::string> faults() const;
  // Every row of every table.
  std::string contents() const;

  const TemporaryFolder folder;
  const std::string path = folder.path("sample.sk");
  Time now = at("2026-06-10");

 private:
  Receipt commit(Batch batch);

  std::optional<Store> store_;
  std::string stream_ = new_stream_name("sample");
  uint64_t offset_ = 0;
};

}  // namespace sketchdb::sample
