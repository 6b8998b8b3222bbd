// A cell's body: its sketches as bytes. Each is compressed by itself, so that a query unpacks only
// those that it asks about. Holds zstd's working memory, so each thread has its own.
#pragma once

#include <memory>
#include <string>

#include "model/cell.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace sketchdb {

class CellCodec {
 public:
  CellCodec();

  // `cell` is trimmed. The view lasts until the next call.
  std::string_view encode(const Cell& cell, const Schema& schema);

  // Reads the sketch at `index` into a new slot, from the body of a cell of `events` events.
  // Throws Error on damage.
  void decode(std::string_view body, uint64_t events, size_t index, Slot& slot);

 private:
  // How it was packed, and the result.
  std::pair<uint8_t, std::string_view> pack(std::string_view image, Slack slack);
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> compressor_;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> decompressor_;
  std::string body_;
  std::string image_;
  std::string packed_;
};

}  // namespace sketchdb
