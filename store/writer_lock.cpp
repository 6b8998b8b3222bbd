#include "store/writer_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "model/text.h"
#include "sketches/error.h"

namespace sketchdb {
namespace {

namespace fs = std::filesystem;

bool still_has_its_name(const File& file) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.descriptor(), &opened) == 0 && stat(file.name().c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino && opened.st_dev == named.st_dev;
}

void remove_database(const std::string& path) {
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) unlink((path + suffix).c_str());
}

}  // namespace

// The lock is on a file of its own: closing any descriptor of the database would drop SQLite's
// locks on it throughout the process.
WriterLock::WriterLock(const std::string& path) {
  const std::string lock_path = fs::weakly_canonical(fs::current_path() / path).string() + "-lock";
  do {  // A holder removes the file as it leaves, perhaps after we opened it.
    const int descriptor = open(lock_path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) fail_on_file("write beside", path);
    file_.emplace(descriptor, lock_path);
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) continue;
    if (errno != EWOULDBLOCK) fail_on_file("lock", path);
    throw Error(
        fmt::format("{} already has a writer; stop it or wait for it. Queries can run meanwhile",
                    printable(path)));
  } while (!still_has_its_name(*file_));
}

WriterLock::~WriterLock() {
  if (file_) unlink(file_->name().c_str());
}

void publish_new_file(const std::string& path,
                      const std::function<void(const std::string&)>& fill) {
  const auto refuse_if_taken = [&] {
    if (fs::exists(fs::symlink_status(path))) {
      throw Error(printable(path) + " already exists; choose another name, or remove it first");
    }
  };
  refuse_if_taken();
  const WriterLock lock(path);
  refuse_if_taken();
  const std::string draft = path + "-draft";
  remove_database(draft);
  try {
    fill(draft);
    File(draft, O_RDONLY).sync();
    remove_database(path);  // SQLite would replay the log of a deleted namesake into this file.
    if (rename(draft.c_str(), path.c_str()) != 0) fail_on_file("create", path);
  } catch (...) {
    remove_database(draft);
    throw;
  }
  File(fs::absolute(path).parent_path().string(), O_RDONLY).sync();
}

}  // namespace sketchdb
