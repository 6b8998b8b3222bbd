// Asking a file questions. Any thread may call these at any time, even while the file is written.
// Each call reads the last commit, changes nothing, and returns values that own their memory.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "error.h"

namespace sketchdb {

struct TopKey {
  std::string key;
  double value = 0;
  double lower = 0;
  double upper = 0;
};

// An aggregate's answer. The exact one lies from `lower` to `upper`, as surely as `bound` says. An
// end that is not known is infinite. Yes is 1 and no is 0.
struct Estimate {
  std::optional<double> value;  // Nothing for NULL, and for a list of keys.
  double lower = 0;
  double upper = 0;
  std::string bound;   // "exact", "certain", "95%" and so on.
  std::string reason;  // Why it is NULL. Empty otherwise.

  std::vector<TopKey> keys;   // Of top(), heaviest first.
  double unlisted_upper = 0;  // No key outside them weighs more.

  std::optional<double> false_positive_rate;  // Of a yes from might_contain().
};

struct Table {
  // A dimension that the events lacked.
  struct Null {};
  // Stands for each dimension in the row of the events past the tuple cap.
  struct Overflow {};
  // The string is a dimension's value, and the time is the start of a bucket.
  using Item =
      std::variant<Estimate, std::string, std::chrono::system_clock::time_point, Null, Overflow>;

  std::vector<std::string> columns;
  std::vector<std::vector<Item>> rows;
  std::vector<std::string> notes;  // Such as why an interval is wider than usual.
};

// Throws UsageError on SQL that is wrong or refused, and Error on a missing or damaged file.
Table query(const std::string& path, std::string_view sql);

// The same, as `sketchdb query --output FORM` prints it: "table", "json", "csv" or "chart".
std::string query_text(const std::string& path, std::string_view sql,
                       std::string_view form = "table");

}  // namespace sketchdb
