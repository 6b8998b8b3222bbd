// Every event as a row of a scratch SQLite table: the exact answers that sketches are held against.
#pragma once

#include <map>

#include "sources/formats/event_reader.h"
#include "store/sqlite.h"

namespace sketchdb {

// Some of the events: a range of time, and values that some dimensions must have.
struct Scope {
  Span times;
  std::map<std::string, std::string> dims;  // An empty value is NULL.
};

class ExactRows {
 public:
  // `schema` must outlive it.
  ExactRows(const std::string& path, const Schema& schema);

  void add(const Events& events);
  // Call once, after the last add().
  void finish();

  uint64_t size() const { return size_; }
  // The instant and dimensions of one event, from 0.
  Scope event(uint64_t index);

  // The value that a field has in one event, from 0. Empty if it is missing.
  std::string text(uint64_t index, const std::string& field);

  uint64_t count(const Scope& scope);
  // What the sketch would have taken in.
  ExactValues values(const Scope& scope, const SketchSpec& sketch);

 private:
  Rows select(const std::string& what, const Scope& scope, const std::string& rest);
  std::string text_column(const std::string& field) const;
  std::string number_column(const std::string& field) const;

  const Schema& schema_;
  Database database_;
  std::string insert_;
  uint64_t size_ = 0;
};

}  // namespace sketchdb
