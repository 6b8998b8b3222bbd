#include <fmt/format.h>

#include <filesystem>

#include "cli/command.h"
#include "cli/terminal.h"
#include "model/text.h"
#include "store/store.h"

namespace sketchdb {

Run compact_command(Options& options) {
  const auto path = std::make_shared<std::string>();
  options.describe("Roll up, apply retention, and give unused space back",
                   "  sketchdb compact traffic.sk");
  options.required("FILE", *path, "The database");
  return [path] {
    std::error_code reported_on_opening;
    const uint64_t before = std::filesystem::file_size(*path, reported_on_opening);
    Store(*path, system_time).compact();
    print(fmt::format("{} before, {} now\n", byte_size(before),
                      byte_size(std::filesystem::file_size(*path))));
    return 0;
  };
}

}  // namespace sketchdb
