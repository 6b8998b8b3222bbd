// A schema as YAML: what users write, and the text that a file's header pins.
#pragma once

#include "model/schema.h"
#include "model/yaml.h"

namespace sketchdb {

// Reads the content of a `schema:` block. The caller completes the result.
Schema read_schema(const Yaml& block);

// The keys that say how lines are read, which a source may set for itself.
extern const std::vector<std::string> kReadingKeys;
void read_reading(const Yaml& map, Schema& schema);

// Throws UsageError on an unknown name. The caller completes the result.
Schema preset(const std::string& name);

// Reads a file that holds a `schema:` block, or only the block's content.
Schema read_schema_file(const std::string& path);

// The `schema:` block of a completed schema.
std::string write_schema(const Schema& schema);

// The schema with the hash, seed and salt fingerprint that its cells were made with.
std::string write_header(const Schema& schema);
Schema read_header(const std::string& text);

}  // namespace sketchdb
