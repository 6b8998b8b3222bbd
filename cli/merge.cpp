#include <fmt/format.h>

#include <filesystem>

#include "cli/command.h"
#include "cli/terminal.h"
#include "model/text.h"
#include "store/snapshot.h"
#include "store/store.h"

namespace sketchdb {
namespace {

std::vector<MergeReport> merge(const std::string& into, const std::vector<std::string>& from) {
  if (std::filesystem::exists(into)) return Store(into, system_time).merge(from);
  Store::create(into, Snapshot(from[0]).schema());
  try {
    return merge(into, from);
  } catch (const Error&) {
    if (Snapshot(into).state().events == 0) std::filesystem::remove(into);
    throw;
  }
}

}  // namespace

Run merge_command(Options& options) {
  struct Arguments {
    std::string into;
    std::vector<std::string> from;
  };
  const auto given = std::make_shared<Arguments>();
  options.describe("Add whole files to another. Input that both hold is never counted twice",
                   "  sketchdb merge all.sk web1.sk web2.sk web3.sk");
  options.required("INTO", given->into,
                   "The target; made with the first source's schema if it is new");
  options.repeated("FROM", "", given->from, "The sources; they are not changed");
  return [given] {
    if (given->from.empty())
      throw UsageError("name the target, then at least one file to merge into it");
    for (const MergeReport& report : merge(given->into, given->from)) {
      print(fmt::format("{}: {}\n", printable(report.source),
                        report.covered ? "already merged, nothing added"
                                       : "added " + counted(report.events, "event")));
      for (const std::string& sketch : report.ignored_sketches) {
        remark(
            printable(fmt::format("{} was left out, as {} does not keep it", sketch, given->into)));
      }
    }
    return 0;
  };
}

}  // namespace sketchdb
