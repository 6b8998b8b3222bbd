// The pipeline, run over files and stdin to their end.
#pragma once

#include "agent/pipeline.h"
#include "sources/inputs.h"

namespace sketchdb {

struct IngestReport {
  Tally tally;                      // Of the lines whose flush succeeded.
  std::vector<Rejection> examples;  // The first few of each reason.
  InputReport inputs;
  Receipt receipts;  // All of them, added up.

  void add(const Receipt& receipt);
};

struct IngestOptions {
  std::vector<std::string> inputs;
  std::string rejects_path;  // Every rejected line is appended here as JSON, if it is set.
  PipelineOptions pipeline;  // Its three callbacks are taken over.
  std::function<void(uint64_t lines, std::optional<double> share)> on_progress;
};

// A failure after reading has begun is listed in the report, which still says what was stored.
IngestReport ingest(const Schema& schema, Sink& sink, IngestOptions options,
                    const std::atomic<bool>& stop);

}  // namespace sketchdb
