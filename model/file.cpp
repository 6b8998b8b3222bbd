#include "model/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "model/text.h"
#include "sketches/error.h"

namespace sketchdb {

void fail_on_file(std::string_view action, std::string_view path) {
  const std::string reason = std::generic_category().message(errno);
  throw FileError(fmt::format("cannot {} '{}': {}", action, printable(path), reason));
}

File::File(const std::string& path, int flags)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)), name_(path) {
  if (descriptor_ < 0) fail_on_file("open", path);
}

File File::standard_input() { return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "stdin"}; }

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

size_t File::read(char* into, size_t most) const {
  for (;;) {
    const ssize_t size = ::read(descriptor_, into, most);
    if (size >= 0) return static_cast<size_t>(size);
    if (errno != EINTR) fail_on_file("read", name_);
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t size = ::write(descriptor_, bytes.data(), bytes.size());
    if (size < 0 && errno != EINTR) fail_on_file("write", name_);
    if (size > 0) bytes.remove_prefix(static_cast<size_t>(size));
  }
}

void File::sync() const {
  if (::fsync(descriptor_) != 0) fail_on_file("sync", name_);
}

TemporaryFolder::TemporaryFolder()
    : path_((std::filesystem::temp_directory_path() / "sketchdb-XXXXXX").string()) {
  if (mkdtemp(path_.data()) == nullptr) fail_on_file("create", path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code nothing_to_do_about_it;
  std::filesystem::remove_all(path_, nothing_to_do_about_it);
}

std::string read_small_file(const std::string& path) try {
  const File file(path, O_RDONLY);
  std::string content;
  std::array<char, 4096> block{};
  while (const size_t size = file.read(block.data(), block.size())) {
    content.append(block.data(), size);
    if (content.size() > 1'000'000) throw Error(quote(path) + " is over the limit of 1 MB");
  }
  return content;
} catch (const Error& error) {
  throw UsageError(error.what());
}

}  // namespace sketchdb
