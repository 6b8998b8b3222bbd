#include "store/check.h"

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "model/text.h"

namespace sketchdb {

Run check_command(Options& options) {
  const auto path = std::make_shared<std::string>();
  options.describe("Verify every page, checksum, sketch and total", "  sketchdb check traffic.sk");
  options.required("FILE", *path, "The database; it may be in use");
  return [path] {
    Snapshot file(*path);
    const CheckReport report = check_file(file);
    for (const std::string& fault : report.faults) complain(fault);
    if (!report.faults.empty()) return 1;
    print(fmt::format("ok: {}, {}, {}\n", counted(report.cells, "cell"),
                      counted(report.streams, "stream"),
                      counted(file.state().events - file.state().expired_events, "event")));
    return 0;
  };
}

}  // namespace sketchdb
