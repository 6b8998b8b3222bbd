#include "model/cell_codec.h"

#include <zstd.h>

namespace sketchdb {
namespace {

// Below this, zstd's frame and tables take about as much as they save.
constexpr size_t kSmallestPacked = 400;
constexpr uint64_t kLargestImage = 500'000'000;

}  // namespace

CellCodec::CellCodec()
    : compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx),
      decompressor_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!compressor_ || !decompressor_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, 1);
  // Registers gain from entropy coding alone; short chance matches among them only cost.
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_minMatch, 7);
}

std::string_view CellCodec::encode(const Cell& cell) {
  body_.clear();
  ByteWriter out(body_);
  for (const Slot& slot : cell.slots) {
    image_.clear();
    ByteWriter image(image_);
    if (!slot.sketch->empty()) slot.sketch->write(image);
    std::string_view stored = image_;
    if (image_.size() >= kSmallestPacked) {
      packed_.resize(std::max(packed_.size(), ZSTD_compressBound(image_.size())));
      const size_t size = ZSTD_compress2(compressor_.get(), packed_.data(), packed_.size(),
                                         image_.data(), image_.size());
      if (ZSTD_isError(size) != 0) throw Error(ZSTD_getErrorName(size));
      if (size < image_.size()) stored = {packed_.data(), size};
    }
    out.varint(slot.without);
    out.varint(image_.size());
    out.sized(stored);
  }
  return body_;
}

void CellCodec::decode(std::string_view body, uint64_t events, size_t index, Slot& slot) {
  ByteReader in(body);
  uint64_t size = 0;
  std::string_view stored;
  for (size_t i = 0; i <= index; ++i) {
    if (in.remaining() == 0) {  // The sketch was added after this cell was written.
      slot.without = events;
      return;
    }
    slot.without = in.varint();
    size = in.varint();
    stored = in.sized();
  }
  require(slot.without <= events && size <= kLargestImage, "a sketch's size is impossible");
  if (size == 0) return;
  if (stored.size() != size) {
    image_.resize(size);
    require(ZSTD_decompressDCtx(decompressor_.get(), image_.data(), size, stored.data(),
                                stored.size()) == size,
            "a sketch does not decompress");
    stored = image_;
  }
  ByteReader image(stored);
  slot.sketch->read(image);
  image.finish();
}

}  // namespace sketchdb
