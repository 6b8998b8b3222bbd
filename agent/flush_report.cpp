#include "agent/flush_report.h"

#include <fmt/format.h>

#include "agent/inspect.h"
#include "model/text.h"

namespace sketchdb {

void report_flush(const Tally& tally, const Receipt& receipt, Metrics& metrics, Log& log,
                  const std::vector<Rejection>& examples) {
  metrics.count_lines(tally, receipt);
  for (const Rejection& one : examples) {
    log.now_and_then(
        one.input + std::string(one.reason_name()),
        fmt::format("{}, {}: rejected as {}: {}", printable(one.input),
                    one.message.empty() ? fmt::format("line {}", one.line) : one.message,
                    one.reason_name(), one.detail));
  }
  if (tally.accepted == 0 && !examples.empty()) {
    if (const std::optional<Guess> guess = guess_format(examples)) {
      log.now_and_then(
          "guess " + examples[0].input,
          fmt::format("{} looks like {}", printable(examples[0].input), guess->as_keys()));
    }
  }
  for (const auto& [field, key] : tally.lookalikes) {
    if (tally.fields.contains(field) && tally.fields.at(field).present == 0) {
      log.now_and_then(
          "lookalike " + field,
          fmt::format("no event had a value for {}; they have {}", quote(field), quote(key)));
    }
  }
  if (tally.stand_in_times > 0 && tally.stand_in_times == metrics.tally().stand_in_times)
    log.say(
        "some events have no time, and take their message's; if they should have one, name its key "
        "with `time`");
  if (!receipt.crowded_dimension.empty()) {
    log.now_and_then(
        "overflow",
        fmt::format("the dimension {} passed the tuple cap; the rest go to overflow cells",
                    quote(receipt.crowded_dimension)));
  }
}

}  // namespace sketchdb
