#include "model/expression.h"

#include <doctest/doctest.h>

#include <random>

namespace sketchdb {
namespace {

std::string bracketed(const Expression& tree) {
  if (tree.kind == Expression::kString) return "'" + tree.text + "'";
  if (tree.kind != Expression::kCall && tree.kind != Expression::kOperator) return tree.text;
  std::string out = "(" + tree.text;
  for (const Expression& part : tree.arguments) out += " " + bracketed(part);
  for (const Expression& part : tree.filter) out += " if " + bracketed(part);
  return out + ")";
}

std::string parsed(std::string_view text) try {
  Tokens tokens(text);
  return bracketed(parse_expression(tokens));
} catch (const SqlError& error) {
  return error.shown_in(text).what();
}

TEST_CASE("operators bind as in SQL") {
  CHECK(parsed("a OR b AND NOT c = 1") == "(or a (and b (not (= c 1))))");
  CHECK(parsed("1 - 2 - 3 * -x") == "(- (- 1 2) (* 3 (- 0 x)))");
  CHECK(parsed("a NOT BETWEEN 1 AND 2 AND b") == "(and (not (and (>= a 1) (<= a 2))) b)");
  CHECK(parsed("a <> 1e-3 OR a !~ 'x'") == "(or (!= a 1e-3) (not (~ a 'x')))");
  CHECK(parsed("Top(3)(url) FILTER (WHERE a IN (1, -2))") == "(top url 3 if (in a 1 -2))");
}

TEST_CASE("names keep their case, and quotes are doubled to escape them") {
  CHECK(parsed("request.Host = 'it''s' -- why") == "(= request.Host 'it's')");
  CHECK(parsed("\"order\" /* why */ = `a``b`") == "(= order a`b)");
  CHECK(parsed("@größe") == "@größe");
}

TEST_CASE("unfinished text is pointed at") {
  CHECK(parsed("a = 'b") == "this quote is never closed\n  a = 'b\n      ^");
  CHECK(parsed("a /* b") == "this comment is never closed\n  a /* b\n    ^^");
  CHECK(parsed("a = ‘b’") == "this is a typographic quote; write a plain '\n  a = ‘b’\n      ^");
  CHECK(parsed("(a") == "expected ')', found the end\n  (a\n    ^");
}

TEST_CASE("any run of tokens is parsed or refused with a place") {
  const std::vector<std::string> words{
      "a",       "1",        "'x'",  "(",      "(",     ")",      ")",        ",",    "-",
      "*",       "=",        "::",   "not",    "and",   "in",     "is",       "null", "true",
      "between", "interval", "date", "filter", "where", "within", "distinct", "\n",   "é"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (auto left = random() % 9; left > 0; --left) text += words[random() % words.size()] + " ";
    const std::string result = parsed(text);
    REQUIRE((result.find('\n') == result.npos || result.ends_with('^')));
  }
}

}  // namespace
}  // namespace sketchdb
