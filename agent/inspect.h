// Works out what a log is from a sample of its lines.
#pragma once

#include "agent/tally.h"

namespace sketchdb {

struct Guess {
  std::string preset;  // Empty for NDJSON with keys of its own.
  std::string envelope;
  std::string format;  // Where it is not the preset's.
  std::string time_field;

  // As flags of `ingest`, and as keys of a schema.
  std::string as_flags() const;
  std::string as_keys() const;
  std::vector<std::pair<std::string, std::string>> settings() const;
  Schema schema() const;
};

// The known format that reads the most of these lines, if one reads a fair share of them.
std::optional<Guess> guess_format(std::string_view lines);
std::optional<Guess> guess_format(const std::vector<Rejection>& rejections);

struct FieldProfile {
  std::string name;
  uint64_t present = 0;
  uint64_t numbers = 0;
  uint64_t addresses = 0;
  uint64_t distinct = 0;
  bool has_personal_value = false;  // One that holds an address, a mail address or a query string.
  uint64_t commonest = 0;           // How often its commonest value came.
  std::string example;
};

struct Inspection {
  Tally tally;
  std::vector<Rejection> rejections;  // The first few.
  Span times;
  std::vector<FieldProfile> fields;  // A preset's fields, or every key of NDJSON.
};

Inspection inspect(std::string_view lines, const std::string& input, const Schema& reading);

// The first whole lines of a file or stdin, up to a few megabytes. Throws Error.
std::string read_sample(const std::string& path);

}  // namespace sketchdb
