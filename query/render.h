// A result as text. Whatever the keys hold, each form stays valid UTF-8 and keeps them as data.
#pragma once

#include "query/result.h"

namespace sketchdb {

// For people: rounded to the digits that the error allows, with intervals rounded outward.
std::string render_table(const Result& result);

// For programs: every digit.
std::string render_json(const Result& result);

// Each aggregate takes several columns, and a ranking one row for each key. Has no notes.
std::string render_csv(const Result& result);

}  // namespace sketchdb
