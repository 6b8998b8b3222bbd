#include "query/outputs.h"

#include <array>

#include "model/text.h"
#include "query/render.h"
#include "query/render_chart.h"

namespace sketchdb {
namespace {

constexpr std::array kOutputs{
    Output{"table", render_table, "text/plain; charset=utf-8", true},
    Output{"json", render_json, "application/json", true},
    Output{"csv", render_csv, "text/csv; charset=utf-8", false},
    Output{"chart", render_chart, "text/plain; charset=utf-8", true},
};

}  // namespace

const Output& find_output(std::string_view name) {
  std::vector<std::string> names;
  for (const Output& output : kOutputs) {
    if (output.name == name) return output;
    names.emplace_back(output.name);
  }
  throw UsageError("unknown output " + quote(name) + "; " + suggest(name, names));
}

}  // namespace sketchdb
