#include "query/query.h"

#include <algorithm>
#include <array>

#include "cli/command.h"
#include "cli/terminal.h"
#include "model/text.h"
#include "query/render.h"

namespace sketchdb {
namespace {

struct Output {
  std::string_view name;
  std::string (*render)(const Result&);
  bool has_notes;
};

constexpr std::array kOutputs{Output{"table", render_table, true},
                              Output{"json", render_json, true}, Output{"csv", render_csv, false}};

}  // namespace

Run query_command(Options& options) {
  struct Arguments {
    std::string file;
    std::string sql;
    std::optional<std::string> output;
  };
  const auto given = std::make_shared<Arguments>();
  options.describe(
      "Answer SQL, with an error bound beside every value",
      "  sketchdb query traffic.sk \"SELECT approx_count_distinct(ip), percentile(latency_ms, "
      ".99),\n"
      "      top(url, 3) WHERE service = 'checkout' AND ts >= '2026-06-01' AND ts < "
      "'2026-06-02'\"\n"
      "  sketchdb query traffic.sk --output csv \"SELECT hour, count_if(status >= 500) / count(*)\n"
      "      WHERE ts >= now() - interval '1 day' GROUP BY hour\"");
  options.required("FILE", given->file, "The database; it may be in use");
  options.required("SQL", given->sql, "One SELECT");
  options.optional("-o,--output", "FORM", given->output, "table (default), json or csv");
  return [given] {
    const std::string form = given->output.value_or("table");
    const auto* output = std::ranges::find(kOutputs, form, &Output::name);
    if (output == kOutputs.end())
      throw UsageError("unknown output " + quote(form) + "; choose from table, json, csv");
    // The file is let go before printing, which may wait on a pager.
    const Result result = [&] {
      Snapshot file(given->file);
      return run_query(file, given->sql, system_time());
    }();
    print(output->render(result));
    for (const std::string& note : result.notes) {
      if (!output->has_notes) remark("note: " + printable(note));
    }
    return 0;
  };
}

}  // namespace sketchdb
