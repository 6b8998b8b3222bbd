// What export and import share: which sketches may travel, and their bytes as text.
#pragma once

#include "model/schema.h"

namespace sketchdb {

// The place of the sketch that `text` names. Throws UsageError unless it can be exchanged with
// `system`, or with any if none is given.
size_t exchanged_sketch(const Schema& schema, std::string_view text,
                        const std::optional<std::string>& system);

// "\x12ab", as PostgreSQL spells bytes.
std::string as_hex(std::string_view bytes);
std::string as_base64(std::string_view bytes);
// Undoes either, and leaves other bytes as they are. No sketch can pass for such text.
std::string as_bytes(std::string input);

}  // namespace sketchdb
