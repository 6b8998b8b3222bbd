// Packs bytes that are mostly zero as a bitmap of the others, followed by those others. The
// registers of a small cell are such bytes, and zstd takes ten times as long over them.
#pragma once

#include <string>

#include "sketches/bytes.h"

namespace sketchdb {

bool is_mostly_zero(std::string_view bytes);

// The result points into `scratch`.
std::string_view pack_zeros(std::string_view bytes, std::string& scratch);

// `out` comes in at the size of the original. Throws Error on damage.
void unpack_zeros(std::string_view packed, std::string& out);

}  // namespace sketchdb
