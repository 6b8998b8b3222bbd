// A format picks the wanted values out of lines. Each thread has its own.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/schema.h"
#include "sources/formats/records.h"

namespace sketchdb {

// A parser may read this far past the end of its lines.
constexpr size_t kParserPadding = 128;

// Stands for an object or a list where one value was wanted. Real values are valid UTF-8.
constexpr std::string_view kStructured = "\xff";

enum class Reason : uint8_t {
  kInvalidJson,
  kNotAnObject,
  kFormatMismatch,
  kLineTooLong,
  kMissingTime,
  kBadTime,
  kAmbiguousTime,
  kFutureTime,
};
constexpr std::array<std::string_view, 8> kReasonNames{
    "invalid_json", "not_an_object", "format_mismatch", "line_too_long",
    "missing_time", "bad_time",      "ambiguous_time",  "future_time"};

// Is given each line once, in order. The views last only for the call.
class LineHandler {
 public:
  virtual ~LineHandler() = default;
  virtual void take(const Records& records) = 0;
  virtual void reject(std::string_view line, Reason reason, std::string_view detail) = 0;
  virtual void blank() = 0;
  // Whether it is worth working out the detail of the next rejection.
  virtual bool wants_detail(Reason /*reason*/) const { return true; }
};

class Format {
 public:
  virtual ~Format() = default;

  // Only the last line may lack its newline.
  virtual void parse(std::string_view lines, LineHandler& handler) = 0;

  // Whether the line is one well-formed record.
  virtual bool is_record(std::string_view line) = 0;

  // Whether a line that has no newline yet may have been caught half written.
  virtual bool is_torn(std::string_view line) { return !is_record(line); }

  // Throws Error if input that starts like this would be misread line by line.
  virtual void check_start(std::string_view /*start*/) const {}

  // The size of the longest start of these padded lines that leaves no record unfinished.
  virtual size_t settled_size(std::string_view lines) { return lines.size(); }

  // Every key that a line can have, where that is known beforehand.
  virtual std::optional<std::vector<std::string>> all_keys() const { return std::nullopt; }

  // The keys that a line has, for messages.
  virtual std::vector<std::string> keys_in(std::string_view line) const = 0;
};

// A parser of the schema's format for these keys, which are among all_keys(). Throws UsageError.
std::unique_ptr<Format> make_format(const Schema& schema, const std::vector<std::string>& keys);

}  // namespace sketchdb
