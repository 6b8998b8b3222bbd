// The flags that several commands share.
#pragma once

#include "cli/command.h"
#include "model/schema.h"

namespace sketchdb {

// How lines are read. They may differ from one ingest to the next.
struct ReadingOptions {
  std::optional<std::string> format;
  std::optional<std::string> log_format;
  std::optional<std::string> regex;
  std::optional<std::string> envelope;
  std::vector<std::string> trusted_proxies;
  std::vector<std::string> labels;
  std::optional<std::string> time_field;
  std::optional<std::string> time_format;
  std::optional<std::string> salt_file;

  void declare(Options& options);

  // `schema` as these options read events into it, with its salt unlocked.
  Schema applied_to(Schema schema) const;
};

// What a new file keeps.
struct SchemaOptions {
  ReadingOptions reading;
  std::optional<std::string> preset;
  std::optional<std::string> schema_file;
  std::vector<std::string> dims;
  std::vector<std::string> sketches;
  std::vector<std::string> types;
  std::optional<std::string> tiers;
  std::optional<std::string> timezone;
  std::optional<std::string> max_tuples;

  void declare(Options& options);
  // Whether any of them describes a file, rather than only how to read lines.
  bool given() const;
  // Complete, and with its salt unlocked.
  Schema build() const;
};

std::vector<Tier> parse_tiers(std::string_view list);
// `flag` names the option in the error.
uint64_t parse_count(std::string_view flag, std::string_view text, uint64_t most);

}  // namespace sketchdb
