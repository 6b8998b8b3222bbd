// simdjson indexes a block of lines in one pass, which takes half the time of a pass for each line,
// but one bad line can spoil the whole block. So a record is handed on only once it is known to
// fill exactly one line, and from the first that does not, the rest of the block goes line by line.

#include "sources/formats/ndjson.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "model/text.h"
#include "sources/formats/json_keys.h"
#include "sources/formats/json_repair.h"
#include "sources/formats/lines.h"

namespace sketchdb {
namespace {

namespace json = simdjson::ondemand;

constexpr size_t kBlockSize = 16'384;  // With its index, a block stays in the first-level cache.
constexpr int kDeepestListed = 8;

static_assert(kParserPadding >= simdjson::SIMDJSON_PADDING);

// NaN and Infinity are not JSON, but Python writes them; they are bad numbers, not bad lines.
bool is_bare_word(std::string_view token) {
  return token == "true" || token == "false" || token == "NaN" || token == "Infinity" ||
         token == "nan" || token == "inf";
}

void list_keys(json::object object, const std::string& prefix, int depth,
               std::vector<std::string>& keys) {
  for (auto field : object) {
    std::string_view name;
    if (field.unescaped_key().get(name)) return;
    const std::string path = prefix + std::string(name);
    json::object inside;
    if (depth < kDeepestListed && !field.value().get_object().get(inside)) {
      list_keys(inside, path + ".", depth + 1, keys);
    } else {
      keys.push_back(path);
    }
  }
}

class Ndjson final : public Format {
 public:
  explicit Ndjson(const std::vector<std::string>& keys) : keys_(keys), values_(keys.size()) {}

  void parse(std::string_view lines, LineHandler& handler) override {
    while (!lines.empty()) {
      const size_t size = lines.substr(0, kBlockSize).rfind('\n') + 1;
      std::string_view rest = parse_block(lines.substr(0, size), handler);
      lines.remove_prefix(size);
      while (!rest.empty()) parse_line(take_line(rest), handler);
      if (size == 0) parse_line(take_line(lines), handler);
    }
  }

  bool is_record(std::string_view line) override {
    const std::string_view text = content_of(line);
    return text.starts_with('{') && (read_line(text) || read_line(repair_json(text)));
  }

  bool is_torn(std::string_view line) override {
    return content_of(line).starts_with('{') && !is_record(line);
  }

  void check_start(std::string_view start) const override {
    const std::string_view first = content_of(take_line(start));
    const bool opens_array = first.starts_with('[') && !first.ends_with(']');
    if (opens_array && (first.size() == 1 || trimmed(first.substr(1)).starts_with('{'))) {
      throw Error(
          "this is one JSON array, not one object on each line; convert it with: jq -c '.[]'");
    }
    if (first == "{" && trimmed(start).starts_with('"')) {
      throw Error(
          "this is pretty-printed JSON, not one object on each line; convert it with: jq -c .");
    }
  }

  std::vector<std::string> keys_in(std::string_view line) const override {
    const simdjson::padded_string text(repair_json(content_of(line)));
    json::parser parser;
    json::document document;
    json::object object;
    std::vector<std::string> keys;
    if (!parser.iterate(text).get(document) && !document.get_object().get(object)) {
      list_keys(object, "", 0, keys);
    }
    return keys;
  }

 private:
  // Returns the lines that it left unread.
  std::string_view parse_block(std::string_view block, LineHandler& handler) {
    json::document_stream records;
    if (block.empty() ||
        block_parser_.iterate_many(block.data(), block.size(), kBlockSize).get(records)) {
      return block;
    }
    std::string_view rest = block;
    backslash_ = first_backslash(block);
    auto record = records.begin();
    if (!(record != records.end()) || record.error() || records.truncated_bytes() != 0)
      return block;
    while (rest.starts_with('{')) {
      std::string_view after = rest;
      const std::string_view line = take_line(after);
      if (backslash_ < line.begin()) backslash_ = first_backslash(rest);
      json::document_reference document;
      json::object object;
      if ((*record).get(document) || document.get_object().get(object) ||
          !read_record(object, line))
        break;
      ++record;
      const char* next =
          record != records.end() ? block.data() + record.current_index() : block.end();
      if (next != after.data() || (next != block.end() && record.error())) break;
      handler.record(line, values_);
      rest = after;
    }
    return rest;
  }

  void parse_line(std::string_view line, LineHandler& handler) {
    const std::string_view text = content_of(line);
    if (text.empty()) return handler.blank();
    if (text[0] == '[' && text.ends_with("}]")) {
      return handler.reject(line, Reason::kNotAnObject,
                            "a JSON array; convert it with: jq -c '.[]'");
    }
    if (text[0] != '{') return handler.reject(line, Reason::kNotAnObject, "a record starts with {");
    if (is_record(text)) return handler.record(line, values_);
    handler.reject(line, Reason::kInvalidJson,
                   text.ends_with("},")   ? "a comma follows the record"
                   : !text.ends_with('}') ? "the record is cut short, or text follows it"
                                          : "the record is malformed, or two share the line");
  }

  // Works on a copy, since simdjson can be misled by what follows a broken record.
  bool read_line(std::string_view text) {
    copy_.assign(text);
    copy_.append(kParserPadding, ' ');
    const std::string_view line(copy_.data(), text.size());
    backslash_ = first_backslash(line);
    json::document document;
    json::object object;
    return !line_parser_.iterate(line.data(), line.size(), copy_.size()).get(document) &&
           !document.get_object().get(object) && read_record(object, line) &&
           document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

  static const char* first_backslash(std::string_view text) {
    return text.data() + std::min(text.find('\\'), text.size());
  }

  bool read_record(json::object& object, std::string_view line) {
    std::ranges::fill(values_, std::string_view());
    line_end_ = line.end();
    return backslash_ < line_end_ ? read_object<true>(object, keys_.top())
                                  : read_object<false>(object, keys_.top());
  }

  // `kEscapes` says whether the line has a backslash anywhere; most have none.
  template <bool kEscapes>
  [[gnu::always_inline]] bool read_object(json::object& object, const JsonKeys::Level& level) {
    for (auto next : object) {
      json::field field;
      if (std::move(next).get(field)) return false;
      const char* name = field.key().raw();
      json::value& value = field.value();
      const std::string_view token = value.raw_json_token();
      if (token.end() >= line_end_ || token.empty()) return false;
      const JsonKeys::Key* key = level.find(name);
      if (kEscapes && std::find(name, token.begin(), '\\') != token.begin()) {
        std::string_view unescaped;
        if (field.unescaped_key().get(unescaped)) return false;
        key = level.find_unescaped(unescaped);
      }
      if (token[0] == '{' || token[0] == '[') {
        if (key != nullptr && !read_nested(value, token[0], *key)) return false;
        continue;
      }
      std::string_view* into =
          key != nullptr && key->value >= 0 ? &values_[static_cast<size_t>(key->value)] : nullptr;
      if ((*token.end() != ',' && *token.end() != '}') ||
          !read_scalar<kEscapes>(value, token, into)) {
        return false;
      }
    }
    return true;
  }

  // `into` is null where the value is not wanted.
  template <bool kEscapes>
  [[gnu::always_inline]] static bool read_scalar(json::value& value, std::string_view token,
                                                 std::string_view* into) {
    const bool plain = token[0] == '"' || token[0] == '-' || (token[0] >= '0' && token[0] <= '9');
    if (plain && into == nullptr) return true;
    while (static_cast<uint8_t>(token.back()) <= ' ' && token.size() > 1) token.remove_suffix(1);
    if (token[0] == '"') {
      if (kEscapes && token.find('\\') != token.npos) return !value.get_string().get(*into);
      if (token.size() < 2 || token.back() != '"') return false;
      token = {token.data() + 1, token.size() - 2};
    } else if (!plain && !is_bare_word(token)) {
      if (token != "null") return false;
      token = {};
    }
    if (into != nullptr) *into = token;
    return true;
  }

  [[gnu::noinline]] bool read_nested(json::value& value, char bracket, const JsonKeys::Key& key) {
    std::string_view unused;
    std::string_view& into = key.value >= 0 ? values_[static_cast<size_t>(key.value)] : unused;
    if (bracket == '{') {
      into = kStructured;
      json::object object;
      if (key.inside == nullptr) return true;
      if (value.get_object().get(object)) return false;
      return backslash_ < line_end_ ? read_object<true>(object, *key.inside)
                                    : read_object<false>(object, *key.inside);
    }
    // A list of one, as HTTP headers are logged, is that value.
    json::array array;
    if (value.get_array().get(array)) return false;
    into = {};
    bool first = true;
    for (auto next : array) {
      json::value item;
      if (std::move(next).get(item)) return false;
      const std::string_view token = item.raw_json_token();
      if (token.end() >= line_end_ || token.empty()) return false;
      if (!std::exchange(first, false) || token[0] == '{' || token[0] == '[') {
        into = kStructured;
      } else if (!read_scalar<true>(item, token, &into)) {
        return false;
      }
    }
    return true;
  }

  JsonKeys keys_;
  std::vector<std::string_view> values_;
  json::parser block_parser_;
  json::parser line_parser_;
  std::string copy_;
  const char* backslash_ = nullptr;  // The first at or after the start of the line.
  const char* line_end_ = nullptr;
};

}  // namespace

std::unique_ptr<Format> make_ndjson(const Schema& /*schema*/,
                                    const std::vector<std::string>& keys) {
  return std::make_unique<Ndjson>(keys);
}

}  // namespace sketchdb
