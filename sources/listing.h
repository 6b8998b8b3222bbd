// The regular files that a glob names, as they are at this moment.
#pragma once

#include <optional>
#include <vector>

#include "model/file.h"
#include "model/time.h"

namespace sketchdb {

using FileId = std::pair<uint64_t, uint64_t>;  // Device and inode.

struct FileState {
  uint64_t size = 0;
  Time modified = kStartOfTime;

  bool operator==(const FileState&) const = default;
};

struct ListedFile {
  std::string path;
  FileId id;
  FileState state;
  bool rotated = false;
};

std::vector<ListedFile> list_files(const std::string& pattern);

// What rotation makes of those: access.log.1, access.log.2.gz, access.log-20260601.
std::vector<ListedFile> list_rotated(const std::string& pattern);

ListedFile status_of(const File& file);

// Nothing where the file system does not keep it.
std::optional<Time> birth_of(const std::string& path);

// Closing a descriptor of a database would drop the process's locks on it.
bool is_part_of_database(const std::string& path, const std::string& database);

}  // namespace sketchdb
