#include "model/predicate.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "model/pattern.h"
#include "model/text.h"
#include "model/value.h"

namespace sketchdb {

struct Predicate::Node {
  enum Kind : uint8_t { kConstant, kAll, kAny, kNot, kDuring, kIsNull, kValue };

  Kind kind = kConstant;
  Outcomes constant;
  std::vector<Node> parts;
  Span during;
  size_t place = 0;
  std::function<bool(std::string_view)> accepts;  // Never sees NULL.
};

namespace {

using Node = Predicate::Node;
using Accepts = std::function<bool(std::string_view)>;

// The whole condition is tested between each two of them.
constexpr size_t kMostInstants = 1000;

Outcomes known(bool truth) { return {truth, !truth, false}; }
Outcomes negated(Outcomes of) { return {of.can_be_false, of.can_be_true, of.can_be_null}; }

Outcomes both(Outcomes a, Outcomes b) {
  return {a.can_be_true && b.can_be_true, a.can_be_false || b.can_be_false,
          (a.can_be_null && (b.can_be_true || b.can_be_null)) || (b.can_be_null && a.can_be_true)};
}

// `values` is null when they are unknown.
Outcomes evaluate(const Node& node, const std::span<const std::string_view>* values, Time time) {
  switch (node.kind) {
    case Node::kConstant:
      return node.constant;
    case Node::kNot:
      return negated(evaluate(node.parts[0], values, time));
    case Node::kDuring:
      return known(node.during.contains(time));
    case Node::kIsNull:
      return values ? known((*values)[node.place].empty()) : Outcomes{true, true, false};
    case Node::kValue:
      if (!values) return {true, true, true};
      if ((*values)[node.place].empty()) return {false, false, true};
      return known(node.accepts((*values)[node.place]));
    default:
      break;
  }
  const bool any = node.kind == Node::kAny;  // A OR B is NOT (NOT A AND NOT B).
  Outcomes result = known(true);
  for (const Node& part : node.parts) {
    const Outcomes outcomes = evaluate(part, values, time);
    result = both(result, any ? negated(outcomes) : outcomes);
    if (!result.can_be_true && !result.can_be_null) break;
  }
  return any ? negated(result) : result;
}

bool is_true_text(std::string_view value) {
  return value == "true" || value == "1" || value == "True";
}
bool is_false_text(std::string_view value) {
  return value == "false" || value == "0" || value == "False";
}

bool satisfies(int order, std::string_view symbol) {
  if (order == 0) return symbol == "=" || symbol == "<=" || symbol == ">=";
  return symbol[0] == (order < 0 ? '<' : '>');
}

// A number compares by size, and a value that is no number fails; a string compares by bytes.
Accepts comparing(const std::string& symbol, const Expression& literal) {
  const std::string& text = literal.text;
  if (literal.kind == Expression::kBoolean) {
    if (symbol != "=") literal.fail("true and false can only be compared with = or !=");
    return text == "true" ? is_true_text : is_false_text;
  }
  const bool ordering = symbol != "=";
  if (literal.kind == Expression::kNumber || (ordering && parse_number(text))) {
    return [symbol, text](std::string_view value) {
      const std::optional<int> order = compare_numbers(value, text);
      return order && satisfies(*order, symbol);
    };
  }
  return [symbol, text = text.size() > kLongestKey ? shorten_key(text) : text](
             std::string_view value) { return satisfies(value.compare(text), symbol); };
}

std::string like_to_regex(std::string_view like) {
  std::string regex;
  for (size_t i = 0; i < like.size(); ++i) {
    if (like[i] == '%' || like[i] == '_') {
      regex += like[i] == '%' ? ".*" : ".";
      continue;
    }
    if (like[i] == '\\' && i + 1 < like.size()) ++i;
    regex += RE2::QuoteMeta({&like[i], 1});
  }
  return "(?s)^" + regex + "$";
}

Accepts matching(const std::string& symbol, const Expression& literal) {
  if (literal.kind != Expression::kString) literal.fail("expected a pattern in single quotes");
  const std::string regex = symbol == "~"      ? literal.text
                            : symbol == "like" ? like_to_regex(literal.text)
                                               : "(?i)" + like_to_regex(literal.text);
  try {
    return [pattern = Pattern(regex)](std::string_view value) { return pattern.found_in(value); };
  } catch (const UsageError& error) {
    literal.fail(error.what());
  }
}

Node node_of(Node::Kind kind, std::vector<Node> parts = {}) {
  Node node;
  node.kind = kind;
  node.parts = std::move(parts);
  return node;
}

Node constant(Outcomes outcomes) {
  Node node;
  node.constant = outcomes;
  return node;
}

bool is_literal(const Expression& side) {
  return side.kind == Expression::kString || side.kind == Expression::kNumber ||
         side.kind == Expression::kBoolean;
}

class Compiler {
 public:
  Compiler(const Vocabulary& vocabulary, std::vector<Time>& cuts)
      : vocabulary_(vocabulary), cuts_(cuts) {}

  Node compile(const Expression& condition) {
    if (condition.kind == Expression::kBoolean) return constant(known(condition.text == "true"));
    if (condition.kind == Expression::kName ||
        (vocabulary_.is_yes_or_no && vocabulary_.is_yes_or_no(condition)))
      return on_value(condition, is_true_text);
    const std::string& name = condition.text;
    const std::vector<Expression>& sides = condition.arguments;
    if (condition.kind != Expression::kOperator || name.find_first_of("+-*/") == 0) {
      condition.fail("expected a condition, such as service = 'checkout'");
    }
    if (name == "and" || name == "or" || name == "not") {
      Node node = node_of(name == "and" ? Node::kAll : name == "or" ? Node::kAny : Node::kNot);
      for (const Expression& side : sides) node.parts.push_back(compile(side));
      return node;
    }
    if (name == "in") {
      Node node = node_of(Node::kAny);
      for (size_t i = 1; i < sides.size(); ++i)
        node.parts.push_back(compare(sides[0], "=", sides[i]));
      return node;
    }
    if (name == "isnull") {
      const std::optional<size_t> place = vocabulary_.place_of(sides[0]);
      Node node = place ? node_of(Node::kIsNull) : constant(known(false));
      node.place = place.value_or(0);
      return node;
    }
    if (name == "like" || name == "ilike" || name == "~") {
      return on_value(sides[0], matching(name, sides[1]));
    }
    return compare(sides[0], name, sides[1]);
  }

 private:
  Node on_value(const Expression& name, Accepts accepts) const {
    const std::optional<size_t> place = vocabulary_.place_of(name);
    if (!place) name.fail("the time can only be compared, as in ts >= '2026-06-01'");
    Node node = node_of(Node::kValue);
    node.place = *place;
    node.accepts = std::move(accepts);
    return node;
  }

  Node compare(const Expression& left, std::string symbol, const Expression& right) {
    if (symbol == "!=") return node_of(Node::kNot, {compare(left, "=", right)});
    if (left.kind == Expression::kNull || right.kind == Expression::kNull) {
      (left.kind == Expression::kNull ? left : right)
          .fail("a comparison with NULL is never true; write IS NULL or IS NOT NULL");
    }
    if (is_literal(left) && is_literal(right)) {
      return constant(known(comparing(symbol, right)(left.text)));
    }
    if (left.kind != Expression::kName && right.kind == Expression::kName) {
      if (symbol != "=") symbol[0] = symbol[0] == '<' ? '>' : '<';
      return compare(right, symbol, left);
    }
    if (!vocabulary_.place_of(left)) {
      if (++instants_ > kMostInstants) right.fail("a condition compares at most 1,000 times");
      return on_time(symbol, vocabulary_.instant(right));
    }
    if (!is_literal(right)) {
      right.fail(right.kind == Expression::kName
                     ? fmt::format("text goes in single quotes: {}", quote(right.text))
                     : "expected a number, or text in single quotes");
    }
    return on_value(left, comparing(symbol, right));
  }

  Node on_time(std::string_view symbol, Time instant) {
    Node node = node_of(Node::kDuring);
    node.during = {symbol[0] == '<' ? kStartOfTime : instant + (symbol == ">" ? 1 : 0),
                   symbol[0] == '>' ? kEndOfTime : instant + (symbol == "<" ? 0 : 1)};
    if (symbol[0] != '<') cuts_.push_back(node.during.from);
    if (symbol[0] != '>') cuts_.push_back(node.during.to);
    return node;
  }

  const Vocabulary& vocabulary_;
  std::vector<Time>& cuts_;
  size_t instants_ = 0;
};

}  // namespace

Predicate::Predicate(const Expression& condition, const Vocabulary& vocabulary) {
  root_ = std::make_shared<const Node>(Compiler(vocabulary, cuts_).compile(condition));
}

Predicate Predicate::within(Span window) const {
  Node all = node_of(Node::kAll, {node_of(Node::kDuring)});
  all.parts[0].during = window;
  if (root_) all.parts.push_back(*root_);
  Predicate result = *this;
  result.root_ = std::make_shared<const Node>(std::move(all));
  for (const Time end : {window.from, window.to}) {
    if (end > kStartOfTime && end < kEndOfTime) result.cuts_.push_back(end);
  }
  return result;
}

Outcomes Predicate::test(std::span<const std::string_view> values, Time time) const {
  return root_ ? evaluate(*root_, &values, time) : known(true);
}

Outcomes Predicate::test_time(Time time) const {
  return root_ ? evaluate(*root_, nullptr, time) : known(true);
}

}  // namespace sketchdb
