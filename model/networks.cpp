#include "model/networks.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <optional>

#include "model/insist.h"
#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

// IPv4 addresses take their place under ::ffff:0:0.
std::optional<__uint128_t> as_number(std::string_view address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address.copy(text.data(), text.size() - 1) != address.size()) return std::nullopt;
  std::array<uint8_t, 16> bytes{};
  if (inet_pton(AF_INET, text.data(), &bytes[12]) == 1) {
    bytes[10] = bytes[11] = 0xff;
  } else if (inet_pton(AF_INET6, text.data(), bytes.data()) != 1) {
    return std::nullopt;
  }
  __uint128_t number = 0;
  for (const uint8_t byte : bytes) number = number << 8U | byte;
  return number;
}

}  // namespace

Networks::Networks(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    const std::vector<std::string> parts = split(text, '/');
    const std::optional<__uint128_t> address = as_number(parts[0]);
    const int64_t width = parts[0].find(':') == std::string::npos ? 32 : 128;
    const int64_t bits = parts.size() == 2 ? parse_int(parts[1]).value_or(-1) : width;
    insist(address && parts.size() <= 2 && bits >= 0 && bits <= width,
           "{} is not an address or a network such as 10.0.0.0/8", quote(text));
    const __uint128_t mask =
        width - bits == 128 ? 0 : ~__uint128_t{0} << static_cast<unsigned>(width - bits);
    networks_.push_back({*address & mask, mask});
  }
}

bool Networks::contains(std::string_view address) const {
  const std::optional<__uint128_t> number = empty() ? std::nullopt : as_number(address);
  return number && std::ranges::any_of(networks_, [&](const Network& one) {
           return (*number & one.mask) == one.prefix;
         });
}

}  // namespace sketchdb
