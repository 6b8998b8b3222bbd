// The syntax of SQL expressions. Giving names a meaning is left to predicates and queries.
#pragma once

#include <string>
#include <vector>

#include "model/tokens.h"

namespace sketchdb {

struct Expression {
  enum Kind : uint8_t {
    kName,
    kString,
    kNumber,
    kBoolean,
    kNull,
    kStar,
    kInterval,
    kCall,
    // `text` is one of: and or not = != < <= > >= in like ilike ~ isnull + - * /
    kOperator,
  };

  Kind kind;
  std::string text;  // A call's name is in lower case.
  std::string_view source;
  std::vector<Expression> arguments;
  std::vector<Expression> filter;  // A call's FILTER (WHERE ...), if it has one.

  bool is(Kind wanted, std::string_view name) const { return kind == wanted && text == name; }
  // Equal but for spacing and spelling.
  bool same_as(const Expression& other) const;
  [[noreturn]] void fail(const std::string& message) const { throw SqlError(source, message); }
};

// Reads one expression and stops at the token after it. Throws SqlError.
Expression parse_expression(Tokens& tokens);

// Reads text that is one condition and nothing more.
Expression parse_condition(std::string_view text);

// Words that end an expression, and so must be quoted to be a name.
bool is_reserved(const Token& token);

}  // namespace sketchdb
