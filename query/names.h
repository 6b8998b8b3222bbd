// What the names and time expressions of a query mean in one file. Throws SqlError throughout.
#pragma once

#include "model/calendar.h"
#include "model/predicate.h"
#include "model/schema.h"

namespace sketchdb {

class Names {
 public:
  Names(const Schema& schema, const Calendar& calendar, Time now)
      : schema_(schema), calendar_(calendar), now_(now) {}

  // Case is ignored unless it tells two fields apart.
  const Field* find_field(const Expression& name) const;
  const Field& field(const Expression& name) const;
  std::optional<size_t> find_dimension(const Expression& name) const;
  // `use` completes "cannot ...", as in "filter by".
  size_t dimension(const Expression& name, std::string_view use) const;

  bool is_time(const Expression& name) const;
  // The period of `hour`, `date_trunc('hour', ts)` or `time_bucket('5m', ts)`.
  std::optional<Period> time_unit(const Expression& expression) const;
  // A date literal, now(), or either moved by intervals or truncated.
  Time instant(const Expression& expression) const;

  // A condition on dimensions and time.
  Predicate predicate(const Expression& condition) const;

 private:
  const Schema& schema_;
  const Calendar& calendar_;
  Time now_;
};

}  // namespace sketchdb
