// The identity of a file's content so far, whatever its name, inode or compression.
#pragma once

#include <memory>

#include "model/position.h"

struct XXH3_state_s;

namespace sketchdb {

class Fingerprint {
 public:
  Fingerprint();
  Fingerprint(const Fingerprint& other);
  Fingerprint(Fingerprint&&) = default;
  Fingerprint& operator=(Fingerprint&&) = default;

  void feed(std::string_view bytes);

  uint64_t offset() const { return offset_; }
  bool mid_line() const { return mid_line_; }
  const std::string& marks() const { return marks_; }
  Position position() const;

 private:
  void hash(std::string_view bytes);

  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
  uint64_t offset_ = 0;
  bool mid_line_ = false;
  std::string first_line_;
  std::string marks_;
  uint64_t next_mark_ = 0;  // The first newline from this offset on ends a marked prefix.
};

}  // namespace sketchdb
