// A set of IPv4 and IPv6 networks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sketchdb {

class Networks {
 public:
  // Addresses, or networks such as 10.0.0.0/8. Throws UsageError.
  explicit Networks(const std::vector<std::string>& texts);

  bool empty() const { return networks_.empty(); }
  bool contains(std::string_view address) const;

 private:
  struct Network {
    __uint128_t prefix;
    __uint128_t mask;
  };

  std::vector<Network> networks_;
};

}  // namespace sketchdb
