// An open file descriptor, and errors that carry the system's reason.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "sketches/error.h"

namespace sketchdb {

class FileError : public Error {
 public:
  using Error::Error;
};

// Throws FileError: "cannot ACTION 'PATH': " and what errno says.
[[noreturn]] void fail_on_file(std::string_view action, std::string_view path);

class File {
 public:
  // `flags` are open(2)'s. Throws Error.
  File(const std::string& path, int flags);
  // Takes over `descriptor`.
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  static File standard_input();
  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

  // Returns 0 at the end.
  size_t read(char* into, size_t most) const;
  void write(std::string_view bytes) const;
  void sync() const;

 private:
  int descriptor_;
  std::string name_;
};

// A private folder under TMPDIR, which goes with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string path(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

// A schema, a config or a secret: at most 1 MB. Throws UsageError.
std::string read_small_file(const std::string& path);

}  // namespace sketchdb
