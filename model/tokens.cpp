#include "model/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

constexpr std::array<std::string_view, 7> kPairs{"<=", ">=", "<>", "!=", "==", "!~", "::"};

bool is_word_part(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '@' ||
         c == '$' || c == '.' || static_cast<uint8_t>(c) >= 0x80;
}

std::string_view skip_blanks(std::string_view rest) {
  for (;;) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t\r\n")));
    if (rest.starts_with("--")) {
      rest.remove_prefix(std::min(rest.size(), rest.find('\n')));
    } else if (rest.starts_with("/*")) {
      const size_t end = rest.find("*/", 2);
      if (end == rest.npos) throw SqlError(rest.substr(0, 2), "this comment is never closed");
      rest.remove_prefix(end + 2);
    } else {
      return rest;
    }
  }
}

Token scan_quoted(std::string_view rest) {
  const char mark = rest[0];
  std::string value;
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == mark && !rest.substr(i + 1).starts_with(mark)) {
      return {mark == '\'' ? Token::kString : Token::kQuotedName, rest.substr(0, i + 1), value};
    }
    value += rest[i];
    if (rest[i] == mark) ++i;
  }
  throw SqlError(rest.substr(0, 1), "this quote is never closed");
}

Token scan_word(std::string_view rest) {
  const bool number = is_digit(rest[0]) || rest[0] == '.';
  size_t size = 1;
  while (size < rest.size() &&
         (is_word_part(rest[size]) || (number && (rest[size] == '-' || rest[size] == '+') &&
                                       (rest[size - 1] == 'e' || rest[size - 1] == 'E')))) {
    ++size;
  }
  const std::string_view source = rest.substr(0, size);
  if (number && !parse_number(source)) {
    throw SqlError(source, fmt::format("{} is not a number; text and durations go in single quotes",
                                       quote(source)));
  }
  return {number ? Token::kNumber : Token::kWord, source, lower_case(source)};
}

Token scan(std::string_view rest) {
  if (rest.starts_with("‘") || rest.starts_with("’") || rest.starts_with("“")) {
    throw SqlError(rest.substr(0, 3), "this is a typographic quote; write a plain '");
  }
  if (rest[0] == '\'' || rest[0] == '"' || rest[0] == '`') return scan_quoted(rest);
  if (is_word_part(rest[0])) return scan_word(rest);
  const std::string_view symbol =
      rest.substr(0, std::ranges::count(kPairs, rest.substr(0, 2)) ? 2 : 1);
  return {Token::kSymbol, symbol, std::string(symbol)};
}

size_t characters(std::string_view text) {
  const auto starts = [](char c) { return (static_cast<uint8_t>(c) & 0xc0U) != 0x80; };
  return static_cast<size_t>(std::ranges::count_if(text, starts));
}

}  // namespace

std::string_view PlacedError::reason() const {
  const std::string_view message = what();
  return message.substr(0, message.find('\n'));
}

PlacedError SqlError::shown_in(std::string_view text) const {
  constexpr size_t kContext = 60;
  const auto at = static_cast<size_t>(place_.data() - text.data());
  const size_t line_start = text.substr(0, at).rfind('\n') + 1;
  const size_t start = std::max(line_start, at - std::min(at, kContext));
  const size_t end = std::min({text.find_first_of("\r\n", at), text.size(), at + kContext});
  const auto shown = [&](size_t from, size_t to) {
    std::string part(text.substr(from, to - from));
    std::ranges::replace(part, '\t', ' ');
    return printable(part);
  };
  const size_t width = characters(shown(at, std::min(end, at + place_.size())));
  return {fmt::format("{}\n  {}\n  {}{}", printable(what()), shown(start, end),
                      std::string(characters(shown(start, at)), ' '),
                      std::string(std::max<size_t>(width, 1), '^')),
          at, at + place_.size()};
}

Tokens::Tokens(std::string_view text) {
  if (text.size() > kLongestSql) {
    throw UsageError("the SQL is over the limit of " + byte_size(kLongestSql));
  }
  const char* end = text.data();
  for (std::string_view rest = skip_blanks(text); !rest.empty(); rest = skip_blanks(rest)) {
    rest.remove_prefix(tokens_.emplace_back(scan(rest)).source.size());
    end = rest.data();
  }
  tokens_.push_back({Token::kEnd, {end, end}, {}});
}

const Token& Tokens::peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::take() {
  const Token& token = peek();
  if (token.kind != Token::kEnd) ++next_;
  return token;
}

bool Tokens::at(std::string_view text, size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.kind == Token::kWord || token.kind == Token::kSymbol) && token.value == text;
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view text) {
  if (accept(text)) return;
  std::string shown(text);
  for (char& c : shown) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  fail_expecting(is_word_part(text[0]) ? shown : quote(text));
}

void Tokens::fail_expecting(std::string_view wanted) const {
  const Token& found = peek();
  throw SqlError(found.source,
                 fmt::format("expected {}, found {}", wanted,
                             found.kind == Token::kEnd ? "the end" : quote(found.source)));
}

std::string_view Tokens::since(const Token& start) const {
  return {start.source.begin(), tokens_[next_ - 1].source.end()};
}

}  // namespace sketchdb
