#include <fmt/format.h>

#include "model/text.h"
#include "query/render.h"
#include "query/rounding.h"

namespace sketchdb {
namespace {

std::string number(double value, std::string (*spell)(double) = all_digits) {
  const std::string digits = spell(value);
  return digits.empty() ? "null" : digits;
}

std::string members(const Interval& interval, std::string (*spell)(double) = all_digits) {
  return fmt::format(R"("value": {}, "lower": {}, "upper": {})", number(interval.value, spell),
                     number(interval.lower, spell), number(interval.upper, spell));
}

std::string object(const Answer& answer, const Column& column) {
  if (answer.is_null())
    return fmt::format(R"({{"value": null, "reason": {}}})", json_string(answer.reason));
  std::string body;
  if (answer.ranking) {
    const std::string keys = json_list(answer.ranking->keys, ", ", [](const RankedKey& ranked) {
      return fmt::format(R"({{"key": {}, {}}})", json_string(ranked.key), members(ranked.weight));
    });
    body = fmt::format(R"("value": {}, "unlisted_upper": {})", keys,
                       number(answer.ranking->unlisted_upper));
  } else if (column.yes_or_no) {
    const std::optional<double> rate = answer.false_positive_rate;
    body = fmt::format(R"({}, "false_positive_rate": {})", members(answer.interval, yes_or_no),
                       rate ? number(*rate) : "null");
  } else {
    body = members(answer.interval);
  }
  return fmt::format(R"({{{}, "bound": "{}"}})", body, bound_name(answer.bound));
}

std::string value(const Datum& datum, const Column& column, const Calendar& calendar) {
  if (const auto* answer = std::get_if<Answer>(&datum)) return object(*answer, column);
  if (const auto* time = std::get_if<Time>(&datum)) return json_string(calendar.rfc3339(*time));
  const auto* text = std::get_if<std::string>(&datum);
  if (!text) return R"({"overflow": true})";
  return text->empty() ? "null" : column.shape == Column::kNumber ? *text : json_string(*text);
}

}  // namespace

std::string render_json(const Result& result) {
  const std::string columns = json_list(
      result.columns, ", ", [](const Column& column) { return json_string(column.name); });
  const std::string rows = json_list(result.rows, ",\n  ", [&](const Row& row) {
    auto column = result.columns.begin();
    return json_list(row, ", ",
                     [&](const Datum& datum) { return value(datum, *column++, result.calendar); });
  });
  return fmt::format(
      "{{\"columns\": {},\n \"rows\": {},\n \"notes\": {}, \"read\": {{\"cells\": {}, \"bytes\": "
      "{}}}}}\n",
      columns, rows, json_list(result.notes, ", ", json_string), result.cells_read(),
      result.bytes_read);
}

}  // namespace sketchdb
