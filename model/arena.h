// Memory for the text of a batch of lines. All of it is padded, and stays put until clear().
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "sketches/keys.h"

namespace sketchdb {

class Arena {
 public:
  // Twice a key's padding follows, which may be read or written over.
  char* allocate(size_t size) {
    if (size >= left_) [[unlikely]]
      add_block(size);
    left_ -= size;
    return std::exchange(next_, next_ + size);
  }

  std::string_view keep(std::string_view text) {
    char* copy = allocate(text.size());
    return {copy, text.copy(copy, text.size())};
  }

  // Keeps the last block, which is the largest, so that a steady load allocates nothing.
  void clear() {
    if (blocks_.empty()) return;
    blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    next_ = blocks_[0].get();
    left_ = block_size_;
  }

 private:
  void add_block(size_t size) {
    left_ = block_size_ = 2 * std::max(size, block_size_);
    next_ = blocks_.emplace_back(std::make_unique<char[]>(block_size_ + 2 * kKeyPadding)).get();
  }

  std::vector<std::unique_ptr<char[]>> blocks_;
  size_t block_size_ = 4096;
  char* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace sketchdb
