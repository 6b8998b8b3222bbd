// Makes a process the one writer of a path. SQLite alone would let two take turns, each with its
// own idea of where the streams stand.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/file.h"

namespace sketchdb {

class WriterLock {
 public:
  // Throws Error if another holds it. The system frees it when a holder dies.
  explicit WriterLock(const std::string& path);
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;
  ~WriterLock();

 private:
  std::optional<File> file_;
};

// Has `fill` make a database at a temporary path, then gives it the name `path`, so that a crash
// leaves all of it or nothing. Throws Error if `path` exists.
void publish_new_file(const std::string& path, const std::function<void(const std::string&)>& fill);

}  // namespace sketchdb
