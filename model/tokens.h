// SQL text as tokens. Tokens and expressions point into that text, which must outlive them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sketches/error.h"

namespace sketchdb {

constexpr size_t kLongestSql = 256'000;

// An SqlError that has outlived its text. The message shows the line at fault.
class PlacedError : public UsageError {
 public:
  PlacedError(const std::string& message, size_t from, size_t to)
      : UsageError(message), from_(from), to_(to) {}

  // The message's first line.
  std::string_view reason() const;
  // In bytes from the start of the text.
  size_t from() const { return from_; }
  size_t to() const { return to_; }

 private:
  size_t from_;
  size_t to_;
};

// A fault at one place in the text.
class SqlError : public UsageError {
 public:
  SqlError(std::string_view place, const std::string& message)
      : UsageError(message), place_(place) {}

  // The message, then the line of `text` at fault with the place underlined.
  PlacedError shown_in(std::string_view text) const;

 private:
  std::string_view place_;
};

struct Token {
  enum Kind : uint8_t { kWord, kQuotedName, kString, kNumber, kSymbol, kEnd };
  Kind kind;
  std::string_view source;
  std::string value;  // Without quotes; lower case for a word.
};

class Tokens {
 public:
  explicit Tokens(std::string_view text);

  const Token& peek(size_t ahead = 0) const;
  const Token& take();
  // `text` is a symbol, or a keyword in lower case.
  bool at(std::string_view text, size_t ahead = 0) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);
  [[noreturn]] void fail_expecting(std::string_view wanted) const;

  // The text from `start` to the end of the last token taken.
  std::string_view since(const Token& start) const;

 private:
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace sketchdb
