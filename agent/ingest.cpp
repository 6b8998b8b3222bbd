#include "agent/ingest.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace sketchdb {
namespace {

std::string as_json_lines(const std::vector<Rejection>& rejections) {
  std::string out;
  for (const Rejection& one : rejections) {
    out += fmt::format(R"({{"input": {}, "line": {}, "reason": "{}", "detail": {}, "text": {}}})"
                       "\n",
                       json_string(one.input), one.line, one.reason_name(), json_string(one.detail),
                       json_string(one.text));
  }
  return out;
}

}  // namespace

void IngestReport::add(const Receipt& receipt) {
  receipts.overflowed += receipt.overflowed;
  receipts.expired += receipt.expired;
  if (!receipt.crowded_dimension.empty()) receipts.crowded_dimension = receipt.crowded_dimension;
}

IngestReport ingest(const Schema& schema, Sink& sink, IngestOptions options,
                    const std::atomic<bool>& stop) {
  Inputs inputs(
      options.inputs, make_format(schema, {}),
      [&](const std::string& family) { return sink.streams_like(family); }, stop);
  std::optional<File> rejects;
  if (!options.rejects_path.empty())
    rejects.emplace(options.rejects_path, O_WRONLY | O_CREAT | O_APPEND);

  IngestReport report;
  PipelineOptions& pipeline = options.pipeline;
  pipeline.worker.keep_all_rejections = rejects.has_value();
  pipeline.on_rejections = [&](const std::vector<Rejection>& rejections) {
    if (rejects) rejects->write(as_json_lines(rejections));
    for (const Rejection& one : rejections) {
      if (std::ranges::count(report.examples, one.reason, &Rejection::reason) <
          kExamplesPerReason) {
        report.examples.push_back(one);
      }
    }
  };
  pipeline.on_flush = [&](const Tally& tally, const Receipt& receipt) {
    report.tally.add(tally);
    report.add(receipt);
  };
  pipeline.on_progress = [&](uint64_t lines, size_t /*open_cells*/) {
    if (options.on_progress) options.on_progress(lines, inputs.progress());
  };

  std::optional<std::string> failure;
  try {
    run_pipeline({&schema, 1}, inputs, sink, pipeline);
  } catch (const Error& error) {
    failure = error.what();
  }
  report.inputs = inputs.report();
  if (failure) report.inputs.failures.push_back(*failure);
  return report;
}

}  // namespace sketchdb
