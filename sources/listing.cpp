#include "sources/listing.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

namespace sketchdb {
namespace {

ListedFile listed(std::string path, const struct stat& status) {
  const Time modified = status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec / 1000;
  return {std::move(path),
          {status.st_dev, status.st_ino},
          {static_cast<uint64_t>(status.st_size), modified}};
}

}  // namespace

std::vector<ListedFile> list_files(const std::string& pattern) {
  glob_t matches{};
  std::vector<ListedFile> files;
  if (glob(pattern.c_str(), GLOB_BRACE | GLOB_TILDE, nullptr, &matches) == 0) {
    for (const char* path : std::span(matches.gl_pathv, matches.gl_pathc)) {
      struct stat status{};
      if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        files.push_back(listed(path, status));
    }
  }
  globfree(&matches);
  return files;
}

std::vector<ListedFile> list_rotated(const std::string& pattern) {
  if (pattern.ends_with('*')) return {};
  std::vector<ListedFile> files = list_files(pattern + "[.-][0-9]*");
  for (ListedFile& file : files) file.rotated = true;
  return files;
}

ListedFile status_of(const File& file) {
  struct stat status{};
  if (fstat(file.descriptor(), &status) != 0) fail_on_file("read", file.name());
  return listed(file.name(), status);
}

std::optional<Time> birth_of(const std::string& path) {
  struct statx status{};
  if (statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME, &status) != 0 ||
      (status.stx_mask & STATX_BTIME) == 0 || status.stx_btime.tv_sec == 0)
    return std::nullopt;
  return status.stx_btime.tv_sec * kSecond + status.stx_btime.tv_nsec / 1000;
}

bool is_part_of_database(const std::string& path, const std::string& database) {
  std::error_code absent;
  const std::string real = std::filesystem::canonical(database, absent).string();
  return !absent &&
         std::ranges::any_of(std::array{"", "-wal", "-shm", "-journal", "-lock"},
                             [&](const char* suffix) {
                               return std::filesystem::equivalent(path, real + suffix, absent);
                             });
}

}  // namespace sketchdb
