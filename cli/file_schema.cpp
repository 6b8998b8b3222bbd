#include "cli/file_schema.h"

#include <fmt/format.h>

#include "model/text.h"

namespace sketchdb {

Schema schema_for_new_file(const std::string& path, const SchemaOptions& options) {
  if (options.given()) return options.build();
  throw Error(printable(path) +
              " does not exist; make it with `sketchdb create`, or give --preset or --schema");
}

Schema schema_for_existing_file(const std::string& path, const Schema& stored,
                                const SchemaOptions& options) {
  if (!options.given()) return options.reading.applied_to(stored);
  try {
    return adopt_reading(stored, options.build());
  } catch (const Error& error) {
    throw UsageError(
        fmt::format("{} exists with another schema: {}", printable(path), error.what()));
  }
}

}  // namespace sketchdb
