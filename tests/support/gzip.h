// gzip as zlib writes it.
#pragma once

#include <doctest/doctest.h>
#include <zlib.h>

#include <string>

namespace sketchdb::testing {

// One member, with the optional header fields of `header` if there is one.
inline std::string gzipped(std::string text, int level = 1, int memory_level = 1,
                           gz_header* header = nullptr) {
  z_stream stream{};
  REQUIRE(deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + 16, memory_level,
                       Z_DEFAULT_STRATEGY) == Z_OK);
  if (header != nullptr) deflateSetHeader(&stream, header);
  std::string packed(text.size() * 2 + 200, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace sketchdb::testing
