// Writes one day of made-up web traffic as NDJSON: the benchmark's input and the demo's.
//
// Usage: make_day [EVENTS [SEED]]. The same arguments give the same bytes.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <random>
#include <vector>

namespace {

constexpr uint64_t kUrls = 200'000;
constexpr uint64_t kAddresses = 2'780'000;  // 10 million draws meet about 2.7 million of them.
constexpr uint64_t kDayMs = 86'400'000;
constexpr std::array kServices{"checkout", "search", "catalog", "auth", "media"};
constexpr std::array kRegions{"us-east", "eu-west", "ap-south"};
constexpr std::array kMethods{"GET", "GET", "GET", "GET", "GET", "GET", "POST", "PUT"};
constexpr std::array kStatuses{200, 200, 200, 200, 200, 200, 200, 200, 200, 200,
                               200, 200, 200, 200, 200, 304, 304, 302, 404, 500};
constexpr std::array kTopUrls{"/cart", "/pay", "/home"};

std::vector<double> zipf_cumulative(double exponent) {
  std::vector<double> sums(kUrls);
  double sum = 0;
  for (uint64_t rank = 0; rank < kUrls; ++rank) {
    sum += std::pow(static_cast<double>(rank + 1), -exponent);
    sums[rank] = sum;
  }
  return sums;
}

}  // namespace

int main(int argc, char** argv) {
  const uint64_t events = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 10'000'000;
  std::mt19937_64 random(argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 1);
  const std::vector<double> zipf = zipf_cumulative(1.1);
  std::uniform_real_distribution<double> url_draw(0, zipf.back());
  std::lognormal_distribution<double> latency(3.7, 1.0);
  const auto pick = [&](const auto& list) { return list[random() % list.size()]; };

  fmt::memory_buffer line;
  for (uint64_t i = 0; i < events; ++i) {
    const uint64_t ms = i * kDayMs / events;
    // An odd multiplier permutes 32-bit numbers, so different visitors get different addresses.
    const auto ip = static_cast<uint32_t>((random() % kAddresses + 1) * 2'654'435'761U);
    const auto rank = static_cast<size_t>(
        std::lower_bound(zipf.begin(), zipf.end(), url_draw(random)) - zipf.begin());
    const std::string url =
        rank < kTopUrls.size() ? kTopUrls[rank] : fmt::format("/products/sku/{}", rank);
    const char* service = pick(kServices);
    const char* region = pick(kRegions);
    const char* method = pick(kMethods);
    const int status = pick(kStatuses);
    const double latency_ms = latency(random);
    line.clear();
    fmt::format_to(std::back_inserter(line),
                   R"({{"ts":"2026-06-01T{:02}:{:02}:{:02}.{:03}Z","service":"{}","region":"{}",)"
                   R"("ip":"{}.{}.{}.{}","method":"{}","url":"{}","status":{},"bytes":{},)"
                   R"("latency_ms":{:.1f}}})"
                   "\n",
                   ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60, ms % 1000, service, region,
                   ip >> 24U, ip >> 16U & 255U, ip >> 8U & 255U, ip & 255U, method, url, status,
                   200 + random() % 9000, latency_ms);
    if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size()) return 1;
  }
  return 0;
}
