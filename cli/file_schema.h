// Schema flags, for a command that makes its file if it has to.
#pragma once

#include "cli/schema_options.h"

namespace sketchdb {

// Throws Error if the flags describe no file.
Schema schema_for_new_file(const std::string& path, const SchemaOptions& options);

// Flags that made the file may be repeated, so that the same command can run again. Returns
// `stored`, reading lines as the flags say; throws UsageError if they describe another file.
Schema schema_for_existing_file(const std::string& path, const Schema& stored,
                                const SchemaOptions& options);

}  // namespace sketchdb
