// A schema to start from, for a log that has been inspected.
#pragma once

#include "agent/inspect.h"

namespace sketchdb {

FieldType likely_type(const FieldProfile& field);

// As YAML that --schema takes.
std::string starter_schema(const std::optional<Guess>& guess, const Schema& reading,
                           const Inspection& found);

}  // namespace sketchdb
