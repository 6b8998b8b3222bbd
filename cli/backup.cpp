#include "store/backup.h"

#include <memory>

#include "cli/command.h"

namespace sketchdb {

Run backup_command(Options& options) {
  struct Arguments {
    std::string file;
    std::string copy;
  };
  const auto given = std::make_shared<Arguments>();
  options.describe("Copy a file, even while it is written. Never overwrites",
                   "  sketchdb backup traffic.sk /backups/traffic-2026-06-01.sk");
  options.required("FILE", given->file, "The database; it may be in use");
  options.required("COPY", given->copy, "The file to make");
  return [given] {
    back_up(given->file, given->copy);
    return 0;
  };
}

}  // namespace sketchdb
