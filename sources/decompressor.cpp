#include "sources/decompressor.h"

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "sketches/error.h"

namespace sketchdb {
namespace {

using namespace std::string_view_literals;

// ISA-L inflates some three times as fast as zlib, and a gzip file is inflated twice.
class Gzip final : public Decompressor {
 public:
  Gzip() { start_member(); }

  size_t run(std::string_view& in, std::span<char> out) override {
    if (at_boundary()) {  // Tapes and tar pad with zeros, which gzip itself ignores.
      in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
      if (in.empty()) return 0;
      start_member();
    }
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(in.data()));
    state_.avail_in = static_cast<uint32_t>(in.size());
    state_.next_out = reinterpret_cast<uint8_t*>(out.data());
    state_.avail_out = static_cast<uint32_t>(out.size());
    int code = ISAL_DECOMP_OK;
    // isal_inflate() can read the header too, but forgets it if it spans two calls.
    if (in_header_) code = in.empty() ? ISAL_END_INPUT : isal_read_gzip_header(&state_, &header_);
    if (code == ISAL_DECOMP_OK) {
      in_header_ = false;
      code = isal_inflate(&state_);
    }
    if (code < 0) {
      throw Error(fmt::format("the gzip data is damaged: {}", code == ISAL_INCORRECT_CHECKSUM
                                                                  ? "wrong checksum"
                                                                  : "it does not decode"));
    }
    in.remove_prefix(in.size() - state_.avail_in);
    return out.size() - state_.avail_out;
  }

  bool at_boundary() const override { return state_.block_state == ISAL_BLOCK_FINISH; }

 private:
  void start_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    in_header_ = true;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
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
