#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/text.h"
#include "model/value.h"
#include "query/render.h"
#include "query/rounding.h"

namespace sketchdb {
namespace {

using Line = std::vector<std::string>;

std::string text_field(std::string_view text) {
  std::string shown = printable(text);
  // A spreadsheet would run these as a formula.
  if (trimmed(shown).find_first_of("=+-@") == 0 && !parse_number(shown)) shown.insert(0, "'");
  return shown.find_first_of(",\";") == std::string::npos ? shown : enclosed(shown, '"');
}

void add_headings(const Column& column, Line& line) {
  const auto add = [&](std::initializer_list<const char*> suffixes) {
    for (const char* suffix : suffixes) line.push_back(text_field(column.name + suffix));
  };
  add({""});
  if (column.shape == Column::kRanking) add({"_value"});
  if (column.shape >= Column::kInterval) add({"_lower", "_upper"});
  if (column.shape == Column::kRanking) add({"_unlisted_upper"});
  if (column.yes_or_no) add({"_false_positive_rate"});
  if (column.shape >= Column::kInterval) add({"_bound", "_reason"});
}

void add_answer(const Answer& answer, const Column& column, size_t rank, Line& line) {
  const Ranking* ranking = answer.ranking ? &*answer.ranking : nullptr;
  const RankedKey* ranked = ranking && rank < ranking->keys.size() ? &ranking->keys[rank] : nullptr;
  const Interval* interval = ranked                        ? &ranked->weight
                             : ranking || answer.is_null() ? nullptr
                                                           : &answer.interval;
  if (column.shape == Column::kRanking) line.push_back(ranked ? text_field(ranked->key) : "");
  const auto spell = column.yes_or_no ? yes_or_no : all_digits;
  for (const auto end : {&Interval::value, &Interval::lower, &Interval::upper}) {
    line.push_back(interval ? spell(interval->*end) : "");
  }
  if (column.shape == Column::kRanking)
    line.push_back(ranking ? all_digits(ranking->unlisted_upper) : "");
  if (column.yes_or_no)
    line.push_back(answer.false_positive_rate ? all_digits(*answer.false_positive_rate) : "");
  line.emplace_back(answer.is_null() ? "" : bound_name(answer.bound));
  line.push_back(text_field(answer.reason));
}

std::string key_field(const Datum& datum, const Calendar& calendar) {
  if (const auto* time = std::get_if<Time>(&datum)) return calendar.rfc3339(*time);
  const auto* text = std::get_if<std::string>(&datum);
  return text ? text_field(*text) : "(overflow)";
}

}  // namespace

std::string render_csv(const Result& result) {
  Line line;
  for (const Column& column : result.columns) add_headings(column, line);
  std::string out = fmt::format("{}\n", fmt::join(line, ","));
  for (const Row& row : result.rows) {
    for (size_t rank = 0, height = 1; rank < height; ++rank) {
      line.clear();
      for (size_t i = 0; i < row.size(); ++i) {
        if (const auto* answer = std::get_if<Answer>(&row[i])) {
          add_answer(*answer, result.columns[i], rank, line);
          if (answer->ranking) height = std::max(height, answer->ranking->keys.size());
        } else {
          line.push_back(key_field(row[i], result.calendar));
        }
      }
      if (line == Line{""}) line = {"\"\""};  // Readers skip a blank line.
      out += fmt::format("{}\n", fmt::join(line, ","));
    }
  }
  return out;
}

}  // namespace sketchdb
