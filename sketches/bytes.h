// Little-endian encoding. Every decoder reads through ByteReader, which checks each bound.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sketches/error.h"

namespace sketchdb {

static_assert(std::endian::native == std::endian::little, "stored numbers are copied as they lie");

template <typename T>
T load(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Returns the byte after the value.
template <typename T>
char* store(char* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
  return bytes + sizeof value;
}

// Seven bits to a byte, low ones first, in at most 10 bytes.
inline char* store_varint(char* bytes, uint64_t value) {
  for (; value >= 0x80; value >>= 7U) *bytes++ = static_cast<char>(value | 0x80U);
  return store(bytes, static_cast<uint8_t>(value));
}

// Appends to a string that the caller owns.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_(out) {}

  template <typename T>
  void put(T value) {
    out_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <typename T>
  void put_all(std::span<const T> values) {
    out_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }
  void varint(uint64_t value) {
    if (value < 0x80) return out_.push_back(static_cast<char>(value));
    std::array<char, 10> bytes{};
    put_all<char>({bytes.data(), store_varint(bytes.data(), value)});
  }
  void bytes(std::string_view bytes) { out_.append(bytes); }
  void sized(std::string_view bytes) {
    varint(bytes.size());
    out_.append(bytes);
  }
  // Appends `size` zero bytes for the caller to fill before the next write.
  char* extend(size_t size) {
    out_.resize(out_.size() + size);
    return out_.data() + out_.size() - size;
  }

  void retract(size_t size) { out_.resize(out_.size() - size); }

 private:
  std::string& out_;
};

// Throws Error where decoded bytes break a rule of their format.
inline void require(bool holds, const char* fault) {
  if (!holds) throw Error(fault);
}

// Reads from bytes that must outlive it. Throws Error rather than pass their end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(uint64_t size) {
    require(size <= rest_.size(), "the bytes end too early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <typename T>
  T get() {
    return load<T>(bytes(sizeof(T)).data());
  }
  // Allocates only what the bytes back.
  template <typename T>
  void get_all(uint32_t count, std::vector<T>& values) {
    const std::string_view taken = bytes(count * sizeof(T));
    values.resize(count);
    taken.copy(reinterpret_cast<char*>(values.data()), taken.size());
  }
  uint64_t varint() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 63; shift += 7) {
      const auto byte = get<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    const uint64_t last = get<uint8_t>();
    require(last <= 1, "a number is longer than 64 bits");
    return value | last << 63U;
  }
  std::string_view sized() { return bytes(varint()); }
  size_t remaining() const { return rest_.size(); }
  void finish() const { require(rest_.empty(), "bytes follow the end"); }

 private:
  std::string_view rest_;
};

}  // namespace sketchdb
