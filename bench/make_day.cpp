// Writes one day of made-up web traffic: the benchmark's input and the demo's.
// Usage: make_day [EVENTS [FORM [SECONDS]]]. FORM is ndjson, combined, shuffled or crowded; the
// last two are NDJSON with times in random order, and with 10,000 tuples. SECONDS packs the events
// into the start of the day. The same arguments give the same bytes.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

constexpr uint64_t kAddresses = 2'780'000;  // 10 million draws meet about 2.7 million of them.
constexpr uint64_t kDayMs = 86'400'000;
constexpr std::array kServices{"checkout", "search", "catalog", "auth", "media"};
constexpr std::array kRegions{"us-east", "eu-west", "ap-south"};
constexpr std::array kMethods{"GET", "GET", "GET", "GET", "GET", "GET", "POST", "PUT"};
constexpr std::array kStatuses{200, 200, 200, 200, 200, 200, 200, 200, 200, 200,
                               200, 200, 200, 200, 200, 304, 304, 302, 404, 500};
constexpr std::array kTopUrls{"/cart", "/pay", "/home"};
constexpr std::array kEndings{"", "", "", ".jpg", ".js"};
constexpr std::array kSystems{"Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7",
                              "Linux; Android 14; K"};

std::mt19937_64 random_bits(1);

template <typename List>
auto pick(const List& list) {
  return list[random_bits() % list.size()];
}

// Draws ranks from 0, rank r in proportion to (r + 1)^-1.1.
class Zipf {
 public:
  explicit Zipf(size_t ranks) : sums_(ranks) {
    double sum = 0;
    for (size_t rank = 0; rank < ranks; ++rank)
      sums_[rank] = sum += std::pow(static_cast<double>(rank + 1), -1.1);
  }

  size_t draw() const {
    const double point = std::uniform_real_distribution<double>(0, sums_.back())(random_bits);
    return static_cast<size_t>(std::ranges::lower_bound(sums_, point) - sums_.begin());
  }

 private:
  std::vector<double> sums_;
};

struct Request {
  std::string clock;
  uint64_t millisecond;
  std::string ip;
  size_t url_rank;
  std::string url;
  const char* method;
  int status;
  uint64_t bytes;
};

Request make_request(uint64_t ms) {
  static const Zipf urls(200'000);
  // An odd multiplier permutes 32-bit numbers, so different visitors get different addresses.
  const auto ip = static_cast<uint32_t>((random_bits() % kAddresses + 1) * 2'654'435'761U);
  const size_t rank = urls.draw();
  return {fmt::format("{:02}:{:02}:{:02}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60),
          ms % 1000,
          fmt::format("{}.{}.{}.{}", ip >> 24U, ip >> 16U & 255U, ip >> 8U & 255U, ip & 255U),
          rank,
          rank < kTopUrls.size() ? kTopUrls[rank] : fmt::format("/products/sku/{}", rank),
          pick(kMethods),
          pick(kStatuses),
          200 + random_bits() % 9000};
}

std::string as_json(const Request& request, bool crowded) {
  const std::string service =
      crowded ? fmt::format("svc-{}", random_bits() % 3333) : pick(kServices);
  const char* region = pick(kRegions);
  return fmt::format(R"({{"ts":"2026-06-01T{}.{:03}Z","service":"{}","region":"{}","ip":"{}",)"
                     R"("method":"{}","url":"{}","status":{},"bytes":{},"latency_ms":{:.1f}}})"
                     "\n",
                     request.clock, request.millisecond, service, region, request.ip,
                     request.method, request.url, request.status, request.bytes,
                     std::lognormal_distribution<double>(3.7, 1.0)(random_bits));
}

std::string as_combined(const Request& request) {
  static const Zipf agents(5000);
  static const Zipf sites(2000);
  const size_t agent = agents.draw();
  const std::string agent_text =
      agent % 7 == 3
          ? fmt::format("Mozilla/5.0 (compatible; Crawler{}/2.1; +https://bots.example/about)",
                        agent)
          : fmt::format(
                "Mozilla/5.0 ({}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.{}.0 "
                "Safari/537.36",
                kSystems[agent % kSystems.size()], 140 - agent % 40, agent);
  const std::string referrer =
      random_bits() % 3 == 0
          ? "-"
          : fmt::format("https://site{}.example/page/{}", sites.draw(), request.bytes % 100);
  const std::string query =
      random_bits() % 4 == 0 ? fmt::format("?ref={}", random_bits() % 100'000) : "";
  return fmt::format(R"({} - - [01/Jun/2026:{} +0000] "{} {}{}{} HTTP/1.1" {} {} "{}" "{}")"
                     "\n",
                     request.ip, request.clock, request.method, request.url,
                     kEndings[request.url_rank % kEndings.size()], query, request.status,
                     request.bytes, referrer, agent_text);
}

}  // namespace

int main(int argc, char** argv) try {
  const uint64_t events = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 10'000'000;
  const std::string_view form = argc > 2 ? argv[2] : "ndjson";
  const uint64_t span_ms =
      argc > 3 ? std::clamp<uint64_t>(1000 * std::strtoull(argv[3], nullptr, 10), 1, kDayMs)
               : kDayMs;
  for (uint64_t i = 0; i < events; ++i) {
    const Request request =
        make_request(form == "shuffled" ? random_bits() % span_ms : i * span_ms / events);
    const std::string line =
        form == "combined" ? as_combined(request) : as_json(request, form == "crowded");
    if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size()) return 1;
  }
  return 0;
} catch (const std::exception&) {
  return 1;
}
