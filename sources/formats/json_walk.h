// Walks the tokens of JSON records, checks their grammar, and picks out the wanted values.
#pragma once

#include "sources/formats/json_index.h"
#include "sources/formats/json_keys.h"
#include "sources/formats/json_shape.h"

namespace sketchdb {

class JsonWalk {
 public:
  // Both must outlive it. Unescaped text goes to `arena`.
  JsonWalk(const JsonKeys& keys, Arena& arena) : keys_(keys), arena_(arena) {}

  // `text` is as JsonIndex takes it. False if it cannot be scanned.
  bool start(std::string_view text);

  // Reads the object that starts at `at`, if the next token does. Returns the byte after it, or
  // null if it is malformed. `values` come in empty.
  const char* record(const char* at, std::string_view* values) {
    const Token first = next_;
    if (text_ + *first != at) return nullptr;
    const bool fits = static_cast<size_t>(tokens_end_ - first) >= shape_.size();
    const char* end = fits ? shape_.match(text_, first, values) : nullptr;
    if (end == nullptr || (end > backslash_ && !unescape(values, {at, end}))) [[unlikely]]
      return walk_record(values);
    next_ += shape_.size();
    return end;
  }

  // Moves on to the first token from `at` on.
  void skip_to(const char* at);

  // Has record() add the path of each value to `paths`.
  void list_keys(std::vector<std::string>& paths) { listed_ = &paths; }

 private:
  using Token = const uint32_t*;

  const char* walk_record(std::string_view* values);
  bool unescape(std::string_view* values, std::string_view record);
  void pass_backslashes(const char* end);

  // Each takes its first token, and returns the one after its last, or null.
  Token object(Token token, const JsonKeys::Level& level, int depth);
  Token member(Token token, const JsonKeys::Level& level, int depth);
  Token array(Token token, std::string_view* into, int depth);
  Token value(Token token, std::string_view* into, const JsonKeys::Level* inside, int depth);
  Token scalar(Token token, std::string_view* into);
  std::string_view text_of(Token token) const;
  std::optional<std::string_view> string_at(Token token);

  const JsonKeys& keys_;
  Arena& arena_;
  JsonIndex index_;
  const char* text_ = nullptr;
  const char* end_ = nullptr;
  const char* backslash_ = nullptr;  // The first that has not been passed, or `end_`.
  Token next_ = nullptr;
  Token tokens_end_ = nullptr;
  std::string_view* values_ = nullptr;

  JsonShape shape_;
  size_t misses_ = 0;
  bool learning_ = false;
  std::vector<JsonShape::Value> learned_;

  std::vector<std::string>* listed_ = nullptr;
  std::vector<std::string> path_;
};

}  // namespace sketchdb
