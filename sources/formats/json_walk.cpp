#include "sources/formats/json_walk.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sources/formats/format.h"

namespace sketchdb {
namespace {

constexpr int kDeepest = 256;
// Learning costs several walks, which a log of ever-changing shapes should seldom pay.
constexpr size_t kMissesPerLesson = 32;

}  // namespace

bool JsonWalk::start(std::string_view text) {
  text_ = text.data();
  end_ = text.end();
  backslash_ = text_ + std::min(text.find('\\'), text.size());
  const std::span<const uint32_t> tokens = index_.scan(text);
  next_ = tokens.data();
  tokens_end_ = next_ + tokens.size();
  return !tokens.empty();
}

void JsonWalk::skip_to(const char* at) {
  while (text_ + *next_ < std::min(at, end_ - 1)) ++next_;
}

void JsonWalk::pass_backslashes(const char* end) {
  const std::string_view rest(end, end_);
  if (backslash_ < end) backslash_ = end + std::min(rest.find('\\'), rest.size());
}

bool JsonWalk::unescape(std::string_view* values, std::string_view record) {
  if (!has_valid_escapes(record)) return false;
  for (std::string_view& value : std::span(values, keys_.size())) {
    if (value.find('\\') == value.npos || value.data()[-1] != '"') continue;
    const auto plain = index_.unescape({value.data() - 1, value.size() + 2}, arena_);
    if (!plain) return false;
    value = *plain;
  }
  pass_backslashes(record.end());
  return true;
}

const char* JsonWalk::walk_record(std::string_view* values) {
  const Token first = next_;
  if (text_[*first] != '{') return nullptr;
  values_ = values;
  std::fill_n(values, keys_.size(), std::string_view());
  learning_ = misses_++ % kMissesPerLesson == 0;
  learned_.clear();
  const Token after = object(first, keys_.top(), 0);
  if (after == nullptr) return nullptr;
  const std::string_view record(text_ + *first, text_ + after[-1] + 1);
  if (backslash_ < record.end() && !has_valid_escapes(record)) return nullptr;
  if (learning_ && record.find('\n') == record.npos)
    shape_ = JsonShape(text_, {first, after}, learned_);
  pass_backslashes(record.end());
  next_ = after;
  return record.end();
}

inline std::string_view JsonWalk::text_of(Token token) const {
  const std::string_view text(text_ + token[0], text_ + token[1]);
  if (!text.empty() && static_cast<uint8_t>(text.back()) > ' ') return text;
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

inline std::optional<std::string_view> JsonWalk::string_at(Token token) {
  const std::string_view quoted = text_of(token);
  if (backslash_ < quoted.end() && quoted.find('\\') != quoted.npos)
    return index_.unescape(quoted, arena_);
  return std::string_view(quoted.data() + 1, quoted.size() - 2);
}

inline JsonWalk::Token JsonWalk::scalar(Token token, std::string_view* into) {
  if (learning_) {
    learned_.push_back(
        {static_cast<uint32_t>(token - next_), into ? static_cast<int32_t>(into - values_) : -1});
  }
  const char first = text_[*token];
  if (first == '"') {
    if (into == nullptr) return token + 1;
    const std::optional<std::string_view> text = string_at(token);
    if (!text) return nullptr;
    *into = {text->data(), text->size()};
    return token + 1;
  }
  const std::string_view word = text_of(token);
  if (into != nullptr) *into = {word.data(), first == 'n' ? 0 : word.size()};
  return is_short_json_number(word) || is_json_word(word) || is_json_number(word) ? token + 1
                                                                                  : nullptr;
}

inline JsonWalk::Token JsonWalk::value(Token token, std::string_view* into,
                                       const JsonKeys::Level* inside, int depth) {
  const char first = text_[*token];
  if (first != '{' && first != '[') return scalar(token, into);
  if (depth == kDeepest) return nullptr;
  if (first == '[') return array(token, into, depth + 1);
  if (into != nullptr) {
    *into = kStructured;
    learning_ = false;
  }
  return object(token, inside != nullptr ? *inside : JsonKeys::kNothing, depth + 1);
}

inline JsonWalk::Token JsonWalk::member(Token token, const JsonKeys::Level& level, int depth) {
  if (text_[token[0]] != '"' || text_[token[1]] != ':') return nullptr;
  const JsonKeys::Key* key = level.find(text_ + token[0] + 1);
  const char first = text_[token[2]];
  if (listed_ || (key == nullptr && backslash_ < text_ + token[1] &&
                  text_of(token).find('\\') != std::string_view::npos)) [[unlikely]] {
    const std::optional<std::string_view> name = string_at(token);
    if (!name) return nullptr;
    key = level.find_unescaped(*name);
    if (listed_) {
      path_.resize(static_cast<size_t>(depth));
      path_.emplace_back(*name);
      if (first != '{') listed_->push_back(fmt::format("{}", fmt::join(path_, ".")));
    }
  }
  // A template with an unquoted, empty variable writes `"key":,`.
  if (first == ',' || first == '}') return token + 2;
  if (key == nullptr) return value(token + 2, nullptr, nullptr, depth);
  return value(token + 2, key->value < keys_.size() ? &values_[key->value] : nullptr, key->inside,
               depth);
}

JsonWalk::Token JsonWalk::object(Token token, const JsonKeys::Level& level, int depth) {
  if (text_[token[1]] == '}') return token + 2;
  do {
    token = member(token + 1, level, depth);
  } while (token != nullptr && text_[*token] == ',');
  return token != nullptr && text_[*token] == '}' ? token + 1 : nullptr;
}

// A list of one, as HTTP headers are logged, is that value.
JsonWalk::Token JsonWalk::array(Token token, std::string_view* into, int depth) {
  if (text_[token[1]] == ']') return token + 2;
  token = value(token + 1, into, nullptr, depth);
  while (token != nullptr && text_[*token] == ',') {
    if (into != nullptr) {
      *into = kStructured;
      learning_ = false;
    }
    token = value(token + 1, nullptr, nullptr, depth);
  }
  return token != nullptr && text_[*token] == ']' ? token + 1 : nullptr;
}

}  // namespace sketchdb
