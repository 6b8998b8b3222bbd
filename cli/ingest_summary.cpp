#include "cli/ingest_summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/text.h"

namespace sketchdb {
namespace {

void describe_rejections(const IngestReport& report, std::vector<std::string>& lines) {
  for (size_t reason = 0; reason < kReasonNames.size(); ++reason) {
    const uint64_t count = report.tally.reasons[reason];
    if (count == 0) continue;
    lines.push_back(
        fmt::format("{} rejected as {}:", counted(count, "line"), kReasonNames[reason]));
    for (const Rejection& example : report.examples) {
      if (static_cast<size_t>(example.reason) != reason) continue;
      lines.push_back(
          fmt::format("  {}, line {}: {}", printable(example.input), example.line, example.detail));
    }
  }
}

// Many sound logs give these fields of the presets no value, or the lack of another explains it.
bool is_often_absent(const Field& field) {
  return (field.part == Part::kHost && (field.name == "host" || field.name == "referrer_host")) ||
         field.part == Part::kExtension || (field.name == "visitor" && !field.with.empty());
}

void describe_fields(const Tally& tally, const Schema& schema, std::vector<std::string>& lines) {
  for (const Field& field : schema.fields) {
    const auto seen = tally.fields.find(field.name);
    if (seen == tally.fields.end()) continue;
    const auto& [present, bad, bad_example] = seen->second;
    if (bad > 0)
      lines.push_back(fmt::format("{}: {} treated as missing, such as {}", field.name,
                                  counted(bad, "bad value"), bad_example));
    if (tally.accepted == 0 || present + bad > 0) continue;
    const auto lookalike = tally.lookalikes.find(field.name);
    const std::string advice =
        lookalike != tally.lookalikes.end()
            ? fmt::format("; they have {}. Name that in the schema", quote(lookalike->second))
        : field.hint.empty() ? ""
                             : "; " + printable(field.hint);
    if (advice.empty() && is_often_absent(field)) continue;
    lines.push_back(fmt::format("no event had a value for {}{}", quote(field.name), advice));
  }
}

}  // namespace

std::string headline(const Tally& tally) {
  return fmt::format("{}: {} accepted, {} rejected, {} skipped", counted(tally.lines(), "line"),
                     with_commas(tally.accepted), with_commas(tally.rejected()),
                     with_commas(tally.skipped()));
}

std::vector<std::string> remarks(const IngestReport& report, const Schema& schema) {
  std::vector<std::string> lines;
  if (report.inputs.known_lines > 0) {
    lines.push_back(
        fmt::format("passed over {} already counted", counted(report.inputs.known_lines, "line")));
  }
  describe_rejections(report, lines);
  describe_fields(report.tally, schema, lines);
  for (const std::string& input : report.inputs.unfinished) {
    lines.push_back(printable(input) +
                    " ends in an unfinished line, which is left for the next run");
  }
  if (!report.receipts.crowded_dimension.empty()) {
    lines.push_back(fmt::format(
        "the dimension {} passed the cap of {} in a bucket; the rest went to overflow cells, where "
        "totals stay right and groups get wider intervals",
        quote(report.receipts.crowded_dimension), counted(schema.max_tuples, "tuple")));
  }
  if (report.receipts.expired > 0) {
    lines.push_back(fmt::format("{} expired under the retention {}",
                                counted(report.receipts.expired, "event"),
                                schema.tiers.back().text()));
  }
  return lines;
}

std::string summary_json(const IngestReport& report) {
  const Tally& tally = report.tally;
  std::vector<std::string> reasons;
  for (size_t i = 0; i < kReasonNames.size(); ++i) {
    if (tally.reasons[i] > 0)
      reasons.push_back(fmt::format(R"("{}": {})", kReasonNames[i], tally.reasons[i]));
  }
  std::vector<std::string> bad_values;
  for (const auto& [name, field] : tally.fields) {
    if (field.bad > 0) bad_values.push_back(fmt::format("{}: {}", json_string(name), field.bad));
  }
  return fmt::format(
      R"({{"lines": {}, "accepted": {}, "rejected": {}, "skipped": {}, "reasons": {{{}}}, )"
      R"("bad_values": {{{}}}, "already_counted": {}, "unfinished": {}}})"
      "\n",
      tally.lines(), tally.accepted, tally.rejected(), tally.skipped(), fmt::join(reasons, ", "),
      fmt::join(bad_values, ", "), report.inputs.known_lines, report.inputs.unfinished.size());
}

}  // namespace sketchdb
