// What an ingest says when it ends.
#pragma once

#include "agent/ingest.h"

namespace sketchdb {

// "1,200 lines: 1,198 accepted, 2 rejected, 0 skipped".
std::string headline(const Tally& tally);

// Each thing that the user should know of, as a line.
std::vector<std::string> remarks(const IngestReport& report, const Schema& schema);

std::string summary_json(const IngestReport& report);

}  // namespace sketchdb
