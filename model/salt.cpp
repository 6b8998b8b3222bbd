#include "model/salt.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>

#include "model/file.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr size_t kShortestSecret = 8;

uint64_t derive(std::string_view purpose, std::string_view secret) {
  const std::string message = fmt::format("sketchdb {} {}", purpose, secret);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(message.data()), message.size(), digest.data());
  return load<uint64_t>(digest.data());
}

}  // namespace

Salt Salt::from_secret(std::string_view secret) {
  return {fmt::format("{:016x}", derive("fingerprint", secret)), derive("seed", secret)};
}

Salt Salt::from_file(const std::string& path) {
  if (path.empty()) return {};
  const std::string content = read_small_file(path);
  const std::string_view secret = trimmed(content);
  if (secret.size() < kShortestSecret) {
    throw UsageError(fmt::format(
        "the salt in {} is under {} bytes; make one with: head -c 32 /dev/urandom | base64",
        quote(path), kShortestSecret));
  }
  return from_secret(secret);
}

void Salt::unlock(Schema& schema) const {
  if (fingerprint != schema.salt_fingerprint) {
    throw UsageError(fingerprint.empty() ? "the file is salted; give its salt file"
                     : schema.salt_fingerprint.empty()
                         ? "the file was created without a salt; leave out the salt file"
                         : "the file was created with another salt; give that salt file");
  }
  schema.hash_seed = hash_seed;
}

}  // namespace sketchdb
