#include "model/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace sketchdb {
namespace {

constexpr int kDeepest = 200;

constexpr std::array<std::string_view, 27> kReserved{
    "select", "from",  "where", "group", "having", "order", "limit", "offset",  "as",
    "and",    "or",    "not",   "in",    "is",     "like",  "ilike", "between", "join",
    "union",  "inner", "left",  "right", "cross",  "asc",   "desc",  "on",      "over"};

class Parser {
 public:
  explicit Parser(Tokens& tokens) : tokens_(tokens) {}

  Expression disjunction() { return joined("or", &Parser::conjunction); }

 private:
  using Rule = Expression (Parser::*)();

  template <typename... Operands>
  Expression operation(std::string name, const Token& start, Operands... operands) {
    Expression result{Expression::kOperator, std::move(name), tokens_.since(start), {}, {}};
    (result.arguments.push_back(std::move(operands)), ...);
    return result;
  }

  // Everything that walks the tree recurses, so its depth is capped here.
  void reach(int depth) {
    deepest_ = std::max(deepest_, depth);
    if (depth <= kDeepest) return;
    throw SqlError(tokens_.peek().source,
                   fmt::format("the expression nests more than {} levels deep", kDeepest));
  }

  Expression nested(Rule rule) {
    reach(++depth_);
    Expression result = (this->*rule)();
    --depth_;
    return result;
  }

  Expression joined(std::string_view word, Rule operand) {
    const Token& start = tokens_.peek();
    Expression first = (this->*operand)();
    if (!tokens_.at(word)) return first;
    Expression all = operation(std::string(word), start, std::move(first));
    while (tokens_.accept(word)) all.arguments.push_back((this->*operand)());
    all.source = tokens_.since(start);
    return all;
  }

  Expression conjunction() { return joined("and", &Parser::negation); }

  Expression negation() {
    const Token& start = tokens_.peek();
    if (!tokens_.accept("not")) return comparison();
    return operation("not", start, nested(&Parser::negation));
  }

  Expression comparison() {
    const Token& start = tokens_.peek();
    Expression left = sum();
    for (const std::string_view symbol : {"=", "==", "!=", "<>", "<", "<=", ">", ">=", "~"}) {
      if (!tokens_.accept(symbol)) continue;
      const std::string_view name = symbol == "==" ? "=" : symbol == "<>" ? "!=" : symbol;
      return operation(std::string(name), start, std::move(left), sum());
    }
    if (tokens_.accept("!~")) {
      return operation("not", start, operation("~", start, std::move(left), sum()));
    }
    const bool is = tokens_.accept("is");
    const bool negated = tokens_.accept("not");
    if (!is && !negated && !at_test()) return left;
    Expression result = is ? is_test(start, std::move(left)) : test(start, std::move(left));
    return negated ? operation("not", start, std::move(result)) : result;
  }

  // Copies within copies would double the tree at each level.
  static Expression copy_of(const Expression& operand) {
    if (size_of(operand) > kDeepest) operand.fail("this is too long for the left side of a test");
    return operand;
  }

  static int size_of(const Expression& tree) {
    int size = 1;
    for (const Expression& part : tree.arguments) size += size_of(part);
    for (const Expression& part : tree.filter) size += size_of(part);
    return size;
  }

  bool at_test() const {
    return tokens_.at("between") || tokens_.at("in") || tokens_.at("like") || tokens_.at("ilike");
  }

  Expression is_test(const Token& start, Expression left) {
    if (tokens_.accept("null")) return operation("isnull", start, std::move(left));
    if (!tokens_.at("true") && !tokens_.at("false")) tokens_.fail_expecting("NULL, TRUE or FALSE");
    Expression equal = operation("=", start, copy_of(left), primary());
    return operation("and", start, std::move(equal),
                     operation("not", start, operation("isnull", start, std::move(left))));
  }

  Expression test(const Token& start, Expression left) {
    if (!at_test()) tokens_.fail_expecting("BETWEEN, IN or LIKE");
    const std::string word = tokens_.take().value;
    if (word == "between") {
      Expression low = operation(">=", start, copy_of(left), sum());
      tokens_.expect("and");
      Expression high = operation("<=", start, std::move(left), sum());
      return operation("and", start, std::move(low), std::move(high));
    }
    if (word != "in") return operation(word, start, std::move(left), sum());
    Expression list = operation("in", start, std::move(left));
    tokens_.expect("(");
    do {
      list.arguments.push_back(nested(&Parser::sum));
    } while (tokens_.accept(","));
    tokens_.expect(")");
    list.source = tokens_.since(start);
    return list;
  }

  Expression chain(std::string_view one, std::string_view other, Rule operand) {
    const Token& start = tokens_.peek();
    const int deepest_outside = std::exchange(deepest_, depth_);
    Expression result = (this->*operand)();
    while (tokens_.at(one) || tokens_.at(other)) {
      std::string symbol = tokens_.take().value;
      Expression right = (this->*operand)();
      result = operation(std::move(symbol), start, std::move(result), std::move(right));
      reach(deepest_ + 1);  // Each link pushes all that came before it one level down.
    }
    reach(deepest_outside);
    return result;
  }

  Expression sum() { return chain("+", "-", &Parser::product); }
  Expression product() { return chain("*", "/", &Parser::signed_value); }

  Expression signed_value() {
    const Token& start = tokens_.peek();
    if (!tokens_.accept("-")) return cast();
    if (tokens_.peek().kind == Token::kNumber) {
      return leaf(Expression::kNumber, "-" + tokens_.take().value, start);
    }
    Expression zero = leaf(Expression::kNumber, "0", start);
    return operation("-", start, std::move(zero), nested(&Parser::signed_value));
  }

  Expression cast() {
    Expression value = primary();
    if (!tokens_.at("::")) return value;
    if (value.kind != Expression::kString || !at_time_type(1)) {
      throw SqlError(tokens_.peek().source, "casts are not needed here: division is never rounded");
    }
    tokens_.take();
    tokens_.take();
    return value;
  }

  bool at_time_type(size_t ahead) const {
    return tokens_.at("date", ahead) || tokens_.at("timestamp", ahead) ||
           tokens_.at("timestamptz", ahead);
  }

  Expression leaf(Expression::Kind kind, std::string text, const Token& start) {
    return {kind, std::move(text), tokens_.since(start), {}, {}};
  }

  Expression primary() {
    const Token& start = tokens_.peek();
    if (tokens_.at("select")) {
      throw SqlError(start.source,
                     "subqueries are not supported, as there are no rows to feed one; use FILTER "
                     "(WHERE ...) or HAVING, or ask two queries");
    }
    if (tokens_.accept("(")) {
      Expression inner = nested(&Parser::disjunction);
      tokens_.expect(")");
      inner.source = tokens_.since(start);
      return inner;
    }
    if (tokens_.accept("*")) return leaf(Expression::kStar, "*", start);
    if (at_time_type(0) && tokens_.peek(1).kind == Token::kString) tokens_.take();
    switch (tokens_.peek().kind) {
      case Token::kString:
        return leaf(Expression::kString, tokens_.take().value, start);
      case Token::kNumber:
        return leaf(Expression::kNumber, tokens_.take().value, start);
      case Token::kQuotedName:
        return leaf(Expression::kName, tokens_.take().value, start);
      default:
        if (start.kind != Token::kWord || is_reserved(start)) tokens_.fail_expecting("a value");
        return word();
    }
  }

  Expression word() {
    const Token& start = tokens_.take();
    if (tokens_.at("(")) return call(start);
    if (start.value == "true" || start.value == "false") {
      return leaf(Expression::kBoolean, start.value, start);
    }
    if (start.value == "null") return leaf(Expression::kNull, {}, start);
    if (start.value == "current_date" || start.value == "current_timestamp") {
      return leaf(Expression::kCall, start.value, start);
    }
    if (start.value == "case") {
      throw SqlError(
          start.source,
          "CASE is not supported; write count_if(...) or an aggregate with FILTER (WHERE "
          "...)");
    }
    const Token::Kind next = tokens_.peek().kind;
    if (start.value == "interval" && (next == Token::kString || next == Token::kNumber)) {
      std::string text = tokens_.take().value;
      if (text.find_first_not_of("0123456789") == std::string::npos) text += tokens_.take().value;
      return leaf(Expression::kInterval, std::move(text), start);
    }
    return leaf(Expression::kName, std::string(start.source), start);
  }

  void argument_list(std::vector<Expression>& arguments) {
    tokens_.expect("(");
    if (tokens_.at("distinct") && !tokens_.at(")", 1) && !tokens_.at(",", 1)) {
      throw SqlError(tokens_.peek().source,
                     fmt::format("DISTINCT would be exact, and the events are gone; write "
                                 "approx_count_distinct({})",
                                 tokens_.peek(tokens_.at("(", 1) ? 2 : 1).source));
    }
    if (tokens_.accept(")")) return;
    do {
      arguments.push_back(nested(&Parser::disjunction));
    } while (tokens_.accept(","));
    tokens_.expect(")");
  }

  Expression call(const Token& start) {
    Expression result = leaf(Expression::kCall, start.value, start);
    argument_list(result.arguments);
    // ClickHouse writes quantile(0.99)(x), and PostgreSQL puts x in WITHIN GROUP (ORDER BY x).
    std::vector<Expression> subject;
    if (tokens_.at("(")) argument_list(subject);
    if (tokens_.accept("within")) {
      for (const char* part : {"group", "(", "order", "by"}) tokens_.expect(part);
      subject.push_back(nested(&Parser::disjunction));
      tokens_.expect(")");
    }
    result.arguments.insert(result.arguments.begin(), subject.begin(), subject.end());
    if (tokens_.at("filter") && tokens_.at("(", 1)) {
      for (const char* part : {"filter", "(", "where"}) tokens_.expect(part);
      result.filter.push_back(nested(&Parser::disjunction));
      tokens_.expect(")");
    }
    if (tokens_.at("over")) {
      throw SqlError(tokens_.peek().source, "window functions are not supported; use GROUP BY");
    }
    result.source = tokens_.since(start);
    return result;
  }

  Tokens& tokens_;
  int depth_ = 0;
  int deepest_ = 0;  // Within the chain being read.
};

}  // namespace

bool Expression::same_as(const Expression& other) const {
  const auto same = [](const Expression& a, const Expression& b) { return a.same_as(b); };
  return kind == other.kind && text == other.text &&
         std::ranges::equal(arguments, other.arguments, same) &&
         std::ranges::equal(filter, other.filter, same);
}

Expression parse_expression(Tokens& tokens) { return Parser(tokens).disjunction(); }

bool is_reserved(const Token& token) {
  return token.kind == Token::kWord && std::ranges::count(kReserved, token.value) > 0;
}

Expression parse_condition(std::string_view text) {
  Tokens tokens(text);
  Expression condition = parse_expression(tokens);
  if (tokens.peek().kind != Token::kEnd) tokens.fail_expecting("AND, OR or the end");
  return condition;
}

}  // namespace sketchdb
