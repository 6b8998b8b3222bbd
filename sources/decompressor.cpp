#include "sources/decompressor.h"

#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "sketches/error.h"

namespace sketchdb {
namespace {

using namespace std::string_view_literals;

class Gzip final : public Decompressor {
 public:
  Gzip() {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() override { inflateEnd(&stream_); }

  size_t run(std::string_view& in, std::span<char> out) override {
    if (ended_) {  // Tapes and tar pad with zeros, which gzip itself ignores.
      in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
      if (in.empty()) return 0;
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int code = inflate(&stream_, Z_NO_FLUSH);
    if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR) {
      throw Error(
          fmt::format("the gzip data is damaged: {}", stream_.msg ? stream_.msg : zError(code)));
    }
    ended_ = code == Z_STREAM_END;
    in.remove_prefix(in.size() - stream_.avail_in);
    return out.size() - stream_.avail_out;
  }

  bool at_boundary() const override { return ended_; }

 private:
  z_stream stream_{};
  bool ended_ = false;
};

class Zstd final : public Decompressor {
 public:
  Zstd() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!context_) throw std::bad_alloc();
  }

  size_t run(std::string_view& in, std::span<char> out) override {
    // zstd takes repeated calls without progress, as on a silent pipe, for an error.
    if (in.empty() && !holds_output_) return 0;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t code = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(code) != 0) {
      throw Error(fmt::format("the zstd data cannot be read: {}", ZSTD_getErrorName(code)));
    }
    ended_ = code == 0;
    holds_output_ = !ended_ && to.pos > 0;
    in.remove_prefix(from.pos);
    return to.pos;
  }

  bool at_boundary() const override { return ended_; }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_;
  bool ended_ = false;
  bool holds_output_ = false;
};

}  // namespace

std::unique_ptr<Decompressor> Decompressor::detect(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return std::make_unique<Gzip>();
  // The second is a skippable frame, with which pzstd starts.
  if (start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18")) {
    return std::make_unique<Zstd>();
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kOthers{
      {{"BZh"sv, "bzcat"},
       {"\xfd\x37zX"sv, "xzcat"},
       {"PK\x03\x04"sv, "unzip -p"},
       {"\x04\x22M\x18"sv, "lz4cat"}}};
  for (const auto& [magic, tool] : kOthers) {
    if (start.starts_with(magic)) {
      throw Error(
          fmt::format("it is compressed, but not by gzip or zstd; pipe it through {}", tool));
    }
  }
  return nullptr;
}

}  // namespace sketchdb
