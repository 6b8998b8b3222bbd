#include "store/backup.h"

#include <filesystem>

#include "store/tables.h"
#include "store/writer_lock.h"

namespace sketchdb {

void back_up(const std::string& path, const std::string& copy) {
  Database database(path, Database::Open::kExisting);
  const Tables checks_the_header(database);
  publish_new_file(copy, [&](const std::string& draft) {
    database.run("VACUUM INTO CAST(? AS TEXT)", std::filesystem::absolute(draft).string());
    std::filesystem::permissions(
        draft, std::filesystem::status(path).permissions() | std::filesystem::perms::owner_write);
  });
}

}  // namespace sketchdb
