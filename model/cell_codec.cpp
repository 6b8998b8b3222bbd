#include "model/cell_codec.h"

#define ZSTD_STATIC_LINKING_ONLY  // For one parameter; a zstd without it packs less tightly.
#include <zstd.h>

#include "model/zero_packing.h"

namespace sketchdb {
namespace {

// Below this, zstd's frame and tables take about as much as they save.
constexpr size_t kSmallestPacked = 200;
constexpr size_t kSmallestEntropyCoded = 1024;
constexpr uint64_t kLargestImage = 500'000'000;

enum Packing : uint8_t { kPlain, kZeros, kZstd };

}  // namespace

CellCodec::CellCodec()
    : compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx),
      decompressor_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!compressor_ || !decompressor_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, 1);
}

std::pair<uint8_t, std::string_view> CellCodec::pack(std::string_view image, Slack slack) {
  if (slack == Slack::kNone || image.size() < kSmallestPacked) return {kPlain, image};
  if (slack == Slack::kCommonBytes && is_mostly_zero(image))
    return {kZeros, pack_zeros(image, packed_)};
  if (slack == Slack::kCommonBytes && image.size() < kSmallestEntropyCoded) return {kPlain, image};
  // At this level the target length is the stride of the search for repeats.
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_targetLength,
                         slack == Slack::kCommonBytes ? ZSTD_TARGETLENGTH_MAX : 0);
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_literalCompressionMode,
                         slack == Slack::kRepeatedRuns ? ZSTD_ps_disable : ZSTD_ps_enable);
  packed_.resize(std::max(packed_.size(), ZSTD_compressBound(image.size())));
  const size_t size =
      ZSTD_compress2(compressor_.get(), packed_.data(), packed_.size(), image.data(), image.size());
  if (ZSTD_isError(size) != 0) throw Error(ZSTD_getErrorName(size));
  if (size >= image.size()) return {kPlain, image};
  return {kZstd, {packed_.data(), size}};
}

std::string_view CellCodec::encode(const Cell& cell, const Schema& schema) {
  body_.clear();
  ByteWriter out(body_);
  for (size_t i = 0; i < cell.slots.size(); ++i) {
    const Slot& slot = cell.slots[i];
    image_.clear();
    ByteWriter image(image_);
    if (!slot.sketch->empty()) slot.sketch->write(image);
    const auto [packing, packed] = pack(image_, schema.sketches[i].kind->slack);
    out.varint(slot.without);
    out.put(packing);
    if (packing != kPlain) out.varint(image_.size());
    out.sized(packed);
  }
  return body_;
}

void CellCodec::decode(std::string_view body, uint64_t events, size_t index, Slot& slot) {
  ByteReader in(body);
  uint8_t packing = kPlain;
  uint64_t size = 0;
  std::string_view stored;
  for (size_t i = 0; i <= index; ++i) {
    if (in.remaining() == 0) {  // The sketch was added after this cell was written.
      slot.without = events;
      return;
    }
    slot.without = in.varint();
    packing = in.get<uint8_t>();
    size = packing == kPlain ? 0 : in.varint();
    stored = in.sized();
  }
  require(slot.without <= events && packing <= kZstd && size <= kLargestImage,
          "a sketch's framing is impossible");
  if (stored.empty()) return;
  if (packing != kPlain) {
    image_.resize(size);
    if (packing == kZeros) {
      unpack_zeros(stored, image_);
    } else {
      require(ZSTD_decompressDCtx(decompressor_.get(), image_.data(), size, stored.data(),
                                  stored.size()) == size,
              "a sketch does not decompress");
    }
    stored = image_;
  }
  ByteReader image(stored);
  slot.sketch->read(image);
  image.finish();
}

}  // namespace sketchdb
