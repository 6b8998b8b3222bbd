#include "sources/content.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "sketches/error.h"

namespace sketchdb {
namespace {

constexpr int kPatienceMs = 50;
constexpr size_t kBufferSize = 65'536;
constexpr size_t kFirstRead = 4096;
constexpr size_t kLongestMagic = 4;
constexpr size_t kRechecked = 512;

}  // namespace

Content::Content(File file, bool as_pipe) : file_(std::move(file)), buffer_(kFirstRead) {
  struct stat status{};
  if (fstat(file_.descriptor(), &status) != 0) fail_on_file("read", file_.name());
  regular_ = S_ISREG(status.st_mode) && !as_pipe;
  // Fewer, larger reads; where the system refuses, the usual size serves.
  if (S_ISFIFO(status.st_mode)) fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);
}

std::optional<size_t> Content::read_raw(std::span<char> into) {
  pollfd wanted{file_.descriptor(), POLLIN, 0};
  if (!regular_ && poll(&wanted, 1, kPatienceMs) <= 0) return std::nullopt;
  const size_t size = file_.read(
      into.data(), std::min<uint64_t>(into.size(), raw_limit_ - std::min(raw_limit_, raw_offset_)));
  if (regular_) {
    verify();  // After the read, so that it cannot have come from a later content.
    const std::string_view got(into.data(), size);
    if (raw_offset_ == head_.size()) head_ += got.substr(0, kRechecked - head_.size());
    tail_ += got.substr(size - std::min(size, kRechecked));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), kRechecked));
  }
  raw_offset_ += size;
  return size;
}

std::string Content::bytes_at(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t got = pread(file_.descriptor(), bytes.data(), size, static_cast<off_t>(offset));
  if (got < 0) fail_on_file("read", file_.name());
  bytes.resize(static_cast<size_t>(got));
  return bytes;
}

void Content::verify() const {
  if (bytes_at(0, head_.size()) != head_ ||
      bytes_at(raw_offset_ - tail_.size(), tail_.size()) != tail_)
    throw ContentReplaced();
}

bool Content::is_compressed() const {
  return Decompressor::detect(bytes_at(0, kLongestMagic)) != nullptr;
}

bool Content::detect() {
  while (unread_.size() < kLongestMagic && !unread_.ends_with('\n')) {
    const std::optional<size_t> size = read_raw(std::span(buffer_).subspan(unread_.size()));
    if (!size) return false;
    if (*size == 0) break;
    unread_ = {buffer_.data(), unread_.size() + *size};
  }
  decompressor_ = Decompressor::detect(unread_);
  detected_ = !unread_.empty();
  return true;
}

std::optional<size_t> Content::read_uncompressed(std::span<char> into) {
  if (!detected_ && !detect()) return std::nullopt;
  if (!detected_) return 0;
  if (!decompressor_) {
    if (unread_.empty()) return read_raw(into);
    const size_t size = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(size);
    return size;
  }
  for (;;) {
    if (const size_t size = decompressor_->run(unread_, into); size > 0) return size;
    if (!unread_.empty()) continue;
    buffer_.resize(kBufferSize);
    const std::optional<size_t> size = read_raw(buffer_);
    if (size == 0 && !decompressor_->at_boundary()) throw CutShort();
    if (size.value_or(0) == 0) return size;
    unread_ = {buffer_.data(), *size};
  }
}

std::optional<size_t> Content::read(std::span<char> into) {
  for (;;) {
    const std::optional<size_t> size = read_uncompressed(into);
    if (size.value_or(0) == 0) return size;
    const std::string_view got(into.data(), *size);
    const size_t nuls = offset_ > 0 ? 0 : std::min(got.find_first_not_of('\0'), got.size());
    if (nuls > 0) std::memmove(into.data(), into.data() + nuls, got.size() - nuls);
    leading_nuls_ += nuls;
    offset_ += got.size() - nuls;
    if (nuls < got.size()) return got.size() - nuls;
    if (!regular_) return std::nullopt;  // Lets a signal end an endless run of them.
  }
}

void Content::seek_raw(uint64_t offset) {
  const size_t size = std::min<uint64_t>(offset, kRechecked);
  std::string tail = bytes_at(offset - size, size);
  verify();
  if (tail.size() != size) throw ContentReplaced();
  if (lseek(file_.descriptor(), static_cast<off_t>(offset), SEEK_SET) < 0)
    fail_on_file("read", file_.name());
  raw_offset_ = offset;
  unread_ = {};
  tail_ = std::move(tail);
}

void Content::restart() {
  head_.clear();
  tail_.clear();
  seek_raw(0);
  detected_ = false;
  leading_nuls_ = offset_ = 0;
  raw_limit_ = UINT64_MAX;
}

void Content::vet() {
  if (!is_compressed()) return;
  const uint64_t offset = offset_;
  std::vector<char> skipped(kBufferSize);
  try {
    while (read(skipped) != 0) {
    }
  } catch (const CutShort&) {  // NOLINT(bugprone-empty-catch): said after the lines before it.
  }
  seek(offset);
}

void Content::seek(uint64_t offset) {
  if (offset == offset_) return;
  if (!decompressor_) {
    seek_raw(leading_nuls_ + offset);
    offset_ = offset;
    return;
  }
  restart();
  std::vector<char> skipped(kBufferSize);
  while (offset_ < offset) {
    if (read(std::span(skipped).first(std::min<uint64_t>(skipped.size(), offset - offset_))) == 0) {
      throw ContentReplaced();
    }
  }
}

}  // namespace sketchdb
