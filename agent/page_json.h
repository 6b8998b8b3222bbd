// The JSON that the page is drawn from. docs/page.md describes it.
#pragma once

#include "agent/timeline.h"
#include "model/tokens.h"
#include "query/result.h"

namespace sketchdb {

std::string file_json(Snapshot& file, Time now);
std::string timeline_json(const Timeline& timeline, const Calendar& calendar);

// The usual JSON of a result, beside what it takes to draw it.
std::string described_json(const Result& result);

std::string placed_error_json(const PlacedError& error);

}  // namespace sketchdb
