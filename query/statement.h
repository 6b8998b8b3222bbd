// The syntax of a SELECT.
#pragma once

#include <optional>
#include <vector>

#include "model/expression.h"

namespace sketchdb {

struct SelectItem {
  Expression expression;
  std::string name;  // Its alias, or its text.
  bool aliased = false;
};

struct SortKey {
  Expression expression;
  bool descending = false;
  bool nulls_first = false;
};

struct Statement {
  std::vector<SelectItem> items;
  std::optional<Expression> where;
  std::vector<Expression> group_by;
  bool group_by_all = false;
  std::optional<Expression> having;
  std::vector<SortKey> order_by;
  std::optional<size_t> limit;
  size_t offset = 0;
};

// The result points into `sql`. Throws SqlError.
Statement parse_statement(std::string_view sql);

}  // namespace sketchdb
