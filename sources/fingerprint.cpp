#include "sources/fingerprint.h"

#include <xxhash.h>
#ifdef SKETCHDB_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>
#endif

#include <algorithm>

#include "model/text.h"
#include "sketches/hash.h"

namespace sketchdb {
namespace {

constexpr size_t kLongestFirstLine = 4096;

// Marks are all that tells a shorter file from an old copy of a known one. At this spacing each of
// the first few hundred lines has one, and later ones are at most 0.4% of the file apart.
constexpr uint64_t kMarkSpacing = 256;

template <typename T>
std::string bytes_of(T value) {
  std::string bytes;
  ByteWriter(bytes).put(value);
  return bytes;
}

}  // namespace

Fingerprint::Fingerprint()
    : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

Fingerprint::Fingerprint(const Fingerprint& other) : Fingerprint() {
  XXH3_copyState(state_.get(), other.state_.get());
  offset_ = other.offset_;
  mid_line_ = other.mid_line_;
  first_line_ = other.first_line_;
  marks_ = other.marks_;
  next_mark_ = other.next_mark_;
}

void Fingerprint::hash(std::string_view bytes) {
  if (bytes.empty()) return;
  if (marks_.empty()) first_line_ += bytes.substr(0, kLongestFirstLine - first_line_.size());
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
  offset_ += bytes.size();
  mid_line_ = bytes.back() != '\n';
}

void Fingerprint::feed(std::string_view bytes) {
  for (;;) {
    const size_t newline = bytes.find('\n', next_mark_ - std::min(next_mark_, offset_));
    if (newline == std::string_view::npos) return hash(bytes);
    hash(bytes.substr(0, newline + 1));
    bytes.remove_prefix(newline + 1);
    marks_ += bytes_of(static_cast<uint16_t>(XXH3_128bits_digest(state_.get()).low64));
    next_mark_ = offset_ + offset_ / kMarkSpacing;
  }
}

Position Fingerprint::position() const {
  return {offset_, bytes_of(xxh3(trimmed(first_line_))),
          bytes_of(XXH3_128bits_digest(state_.get())), marks_};
}

}  // namespace sketchdb
