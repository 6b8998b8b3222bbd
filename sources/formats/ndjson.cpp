// One scan of a block of lines takes half the time of a scan for each line. But one bad line can
// spoil the scan, so records are handed on only once each is known to fill exactly one line, and
// any other line is read by itself.

#include "sources/formats/ndjson.h"

#include "model/text.h"
#include "sketches/count_bytes.h"
#include "sources/formats/json_repair.h"
#include "sources/formats/json_walk.h"
#include "sources/formats/lines.h"

namespace sketchdb {
namespace {

constexpr size_t kBlockSize = 40'000;  // About one run of records.

// Copies a line into the form that a scan needs.
std::string_view scannable(std::string_view text, std::string& copy) {
  copy.assign(text);
  copy.append(1 + kParserPadding, '\n');
  return {copy.data(), text.size() + 1};
}

class Ndjson final : public Format {
 public:
  explicit Ndjson(const std::vector<std::string>& keys)
      : keys_(keys),
        records_(keys.size()),
        block_walk_(keys_, records_.arena()),
        line_walk_(keys_, records_.arena()) {}

  void parse(std::string_view lines, LineHandler& handler) override {
    while (!lines.empty()) {
      const std::string_view block = lines.substr(0, lines.substr(0, kBlockSize).rfind('\n') + 1);
      lines.remove_prefix(block.size());
      if (block.empty()) {
        parse_line(take_line(lines), handler);
      } else {
        parse_block(block, handler);
      }
    }
  }

  bool is_record(std::string_view line) override {
    const std::string_view text = content_of(line);
    return text.starts_with('{') && (read_alone(line, text) || read_alone(line, repair_json(text)));
  }

  bool is_torn(std::string_view line) override {
    return content_of(line).starts_with('{') && !is_record(line);
  }

  void check_start(std::string_view start) const override {
    const std::string_view first = content_of(take_line(start));
    const bool opens_array = first.starts_with('[') && !first.ends_with(']');
    if (opens_array && (first.size() == 1 || trimmed(first.substr(1)).starts_with('{'))) {
      throw Error(
          "this is one JSON array, not one object on each line; "
          "convert it with: jq -c '.[]'");
    }
    if (first == "{" && trimmed(start).starts_with('"')) {
      throw Error(
          "this is pretty-printed JSON, not one object on each line; "
          "convert it with: jq -c .");
    }
  }

  std::vector<std::string> keys_in(std::string_view line) const override {
    const JsonKeys none({});
    Arena arena;
    JsonWalk walk(none, arena);
    std::vector<std::string> keys;
    walk.list_keys(keys);
    std::string copy;
    if (walk.start(scannable(repair_json(content_of(line)), copy)))
      walk.record(copy.data(), nullptr);
    return keys;
  }

 private:
  void parse_block(std::string_view block, LineHandler& handler) {
    bool scanned = block_walk_.start(block);
    while (!block.empty()) {
      if (scanned) {
        block_walk_.skip_to(block.data());
        const std::string_view run = read_run(block);
        scanned = count_bytes(run, '\n') == records_.size();
        if (scanned && !run.empty()) {
          handler.take(records_);
          block.remove_prefix(run.size());
          continue;
        }
      }
      parse_line(take_line(block), handler);
    }
  }

  // Reads records for as long as each is followed by a newline, and
  // returns their text.
  std::string_view read_run(std::string_view block) {
    records_.clear();
    const char* at = block.data();
    while (at != block.end() && !records_.full()) {
      const char* end = block_walk_.record(at, records_.next_values());
      if (end != nullptr && *end == '\r') ++end;
      if (end == nullptr || *end != '\n') break;
      records_.add({at, end});
      at = end + 1;
    }
    return {block.data(), at};
  }

  void parse_line(std::string_view line, LineHandler& handler) {
    const std::string_view text = content_of(line);
    if (text.empty()) return handler.blank();
    if (text[0] == '[' && text.ends_with("}]")) {
      return handler.reject(line, Reason::kNotAnObject,
                            "a JSON array; convert it with: jq -c '.[]'");
    }
    if (text[0] != '{') return handler.reject(line, Reason::kNotAnObject, "a record starts with {");
    if (is_record(line)) return handler.take(records_);
    handler.reject(line, Reason::kInvalidJson,
                   text.ends_with("},")   ? "a comma follows the record"
                   : !text.ends_with('}') ? "the record is cut short, or text follows it"
                                          : "the record is malformed, or two share the line");
  }

  bool read_alone(std::string_view line, std::string_view text) {
    records_.clear();
    if (!line_walk_.start(scannable(text, copy_)) ||
        line_walk_.record(copy_.data(), records_.next_values()) != copy_.data() + text.size()) {
      return false;
    }
    records_.add(line);
    return true;
  }

  JsonKeys keys_;
  Records records_;
  JsonWalk block_walk_;
  JsonWalk line_walk_;
  std::string copy_;
};

}  // namespace

std::unique_ptr<Format> make_ndjson(const Schema& /*schema*/,
                                    const std::vector<std::string>& keys) {
  return std::make_unique<Ndjson>(keys);
}

}  // namespace sketchdb
