// Fills one field's column of a run of events. Each thread has its own.
#pragma once

#include "model/condition.h"
#include "model/networks.h"
#include "sources/formats/field_source.h"
#include "sources/formats/rewriter.h"

namespace sketchdb {

// A condition on the fields of each row.
class RowTest {
 public:
  RowTest(const std::string& text, const Schema& schema);

  Outcomes test(const Events& events, size_t row);

 private:
  Condition condition_;
  std::vector<size_t> fields_;
  std::vector<std::string_view> values_;
};

class FieldReader {
 public:
  // `schema` must outlive it.
  FieldReader(const Schema& schema, size_t place, FieldUse use, const KeyPlacer& place_key);

  // The fields before this one have been read.
  void read(const RunOfRows& run);

  const Field& field() const { return field_; }
  FieldTally take_tally() { return std::exchange(tally_, {}); }

 private:
  Texts gather(const RunOfRows& run);
  std::string_view joined(size_t row, Arena& arena) const;
  std::string_view client_address(size_t row, Arena& arena);
  void convert(Texts texts, const RunOfRows& run);
  // `convert` fills an item, and returns false where the value is not of the field's type.
  template <typename Convert>
  void each(Texts texts, const RunOfRows& run, Convert convert);
  void set_aside(std::string_view raw, Item& item);

  const Field& field_;
  size_t place_;
  FieldUse use_;
  int shift_;
  bool labelled_;
  std::vector<FieldSource> sources_;
  Rewriter rewriter_;
  RowTest condition_;
  Networks proxies_;
  std::vector<Texts> parts_;  // One for each source.
  std::vector<std::string_view> texts_;
  std::string scratch_;
  FieldTally tally_;
};

}  // namespace sketchdb
