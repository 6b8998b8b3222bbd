#include "query/statement.h"

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

constexpr size_t kMostItems = 256;

template <typename ReadOne>
void read_list(Tokens& tokens, ReadOne read_one) {
  size_t count = 0;
  do {
    if (++count > kMostItems) throw SqlError(tokens.peek().source, "a list has at most 256 items");
    read_one();
  } while (tokens.accept(","));
}

bool at_name(const Tokens& tokens) {
  const Token& token = tokens.peek();
  return token.kind == Token::kQuotedName || (token.kind == Token::kWord && !is_reserved(token));
}

std::string take_name(Tokens& tokens) {
  if (!at_name(tokens) && tokens.peek().kind != Token::kString) tokens.fail_expecting("a name");
  const Token& token = tokens.take();
  return token.kind == Token::kWord ? std::string(token.source) : token.value;
}

std::string on_one_line(std::string_view source) {
  std::string text;
  for (const std::string& line : split(source, '\n')) {
    if (!line.empty()) text += (text.empty() ? "" : " ") + line;
  }
  return text;
}

SelectItem read_item(Tokens& tokens) {
  SelectItem item{parse_expression(tokens), {}, false};
  // Without AS, a name before a bracket or another name is likelier a missing comma or keyword.
  const bool bare = at_name(tokens) && (tokens.at(",", 1) || is_reserved(tokens.peek(1)) ||
                                        tokens.peek(1).kind == Token::kEnd || tokens.at(";", 1));
  item.aliased = tokens.accept("as") || (bare && item.expression.kind != Expression::kName);
  const Expression& expression = item.expression;
  item.name = item.aliased                           ? take_name(tokens)
              : expression.kind == Expression::kName ? expression.text
                                                     : on_one_line(expression.source);
  return item;
}

void read_from(Tokens& tokens) {
  if (tokens.at("(")) parse_expression(tokens);  // Refuses the subquery.
  take_name(tokens);
  if (tokens.accept("as") || at_name(tokens)) take_name(tokens);
  for (const char* word : {"join", "inner", "left", "right", "cross", "full", ","}) {
    if (!tokens.at(word)) continue;
    throw SqlError(tokens.peek().source,
                   "joins are not supported, as a file is one table with no rows; combine files "
                   "with `sketchdb merge`, or compare groups with FILTER (WHERE ...)");
  }
}

SortKey read_sort_key(Tokens& tokens) {
  SortKey key{parse_expression(tokens)};
  key.descending = tokens.accept("desc");
  if (!key.descending) tokens.accept("asc");
  if (tokens.accept("nulls")) {
    key.nulls_first = tokens.accept("first");
    if (!key.nulls_first) tokens.expect("last");
  }
  return key;
}

size_t read_count(Tokens& tokens) {
  const Token& token = tokens.peek();
  const std::optional<int64_t> count = parse_int(token.value);
  if (token.kind != Token::kNumber || !count) tokens.fail_expecting("a whole number");
  tokens.take();
  return static_cast<size_t>(*count);
}

void refuse_other_statements(const Tokens& tokens) {
  const auto refuse = [&](std::initializer_list<const char*> words, const char* reason) {
    for (const char* word : words) {
      if (tokens.at(word)) throw SqlError(tokens.peek().source, reason);
    }
  };
  refuse({"delete", "update", "drop", "truncate"},
         "an event cannot be taken back out of a sketch; to drop old cells, shorten the retention "
         "with `sketchdb alter --tiers`");
  refuse({"insert", "create", "alter"},
         "SQL only reads here; use `sketchdb ingest`, `sketchdb create` or `sketchdb alter`");
  refuse({"show", "describe", "desc"}, "`sketchdb info` shows the schema");
  refuse({"with"},
         "subqueries are not supported; write one SELECT, with FILTER (WHERE ...) or HAVING");
}

}  // namespace

Statement parse_statement(std::string_view sql) {
  Tokens tokens(sql);
  refuse_other_statements(tokens);
  Statement statement;
  tokens.expect("select");
  if (tokens.at("distinct")) {
    throw SqlError(tokens.peek().source,
                   "to list a dimension's values, GROUP BY it; to count a field's, write "
                   "approx_count_distinct(field)");
  }
  read_list(tokens, [&] { statement.items.push_back(read_item(tokens)); });
  if (tokens.accept("from")) read_from(tokens);
  if (tokens.accept("where")) statement.where = parse_expression(tokens);
  if (tokens.accept("group")) {
    tokens.expect("by");
    statement.group_by_all = tokens.accept("all");
    if (!statement.group_by_all) {
      read_list(tokens, [&] { statement.group_by.push_back(parse_expression(tokens)); });
    }
  }
  if (tokens.accept("having")) statement.having = parse_expression(tokens);
  if (tokens.accept("order")) {
    tokens.expect("by");
    read_list(tokens, [&] { statement.order_by.push_back(read_sort_key(tokens)); });
  }
  if (tokens.accept("limit")) statement.limit = read_count(tokens);
  if (tokens.accept("offset")) statement.offset = read_count(tokens);
  if (tokens.at("union")) {
    throw SqlError(tokens.peek().source,
                   "UNION is not supported; use FILTER (WHERE ...) or GROUP BY");
  }
  tokens.accept(";");
  if (tokens.peek().kind != Token::kEnd) {
    tokens.fail_expecting(
        "a comma, the end, or the next of FROM, WHERE, GROUP BY, HAVING, ORDER BY, LIMIT");
  }
  return statement;
}

}  // namespace sketchdb
