// The pieces of a request line ("GET /a/b.css?x=1 HTTP/1.1"), of a URL, or of a host and port.
#pragma once

#include "model/arena.h"
#include "model/field.h"

namespace sketchdb {

// Empty where `text` has no such part. A host and an extension are in lower case, perhaps in
// `arena`. A path never has a query string, a fragment or ;parameters, which is where tokens hide.
std::string_view take_part(Part part, std::string_view text, Arena& arena);

}  // namespace sketchdb
