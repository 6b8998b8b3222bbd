// HAVING, ORDER BY and LIMIT, all of which go by the estimate.
#pragma once

#include "query/result.h"

namespace sketchdb {

// A row with a value for each of the plan's formulas, and its place in the default order.
struct GroupRow {
  Time start = 0;
  bool overflow = false;
  Row values;
};

bool passes_having(const Plan& plan, const GroupRow& row);

// `rows` come by time and then by dimensions. Overflow rows qualify all the others of their time,
// so they outlast HAVING and LIMIT.
std::vector<Row> arrange(const Plan& plan, std::vector<GroupRow> rows);

}  // namespace sketchdb
