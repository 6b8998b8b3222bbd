// Times Writer::add on make_day's JSON events, which it reads from stdin and takes apart first.
// Usage: make_day 10000000 | library_add FILE, with a FILE as in docs/library.md.

#include <fmt/format.h>

#include <iostream>

#include "include/sketchdb/writer.h"
#include "model/arena.h"
#include "model/time_parser.h"
#include "model/value.h"

namespace {

using namespace sketchdb;

struct Request {
  Writer::TimePoint time;
  std::string_view service;
  std::string_view region;
  std::string_view ip;
  std::string_view url;
  double latency_ms;
};

std::vector<Request> read_requests(Arena& arena) {
  const Calendar calendar("UTC");
  TimeParser times(calendar, "");
  std::vector<Request> requests;
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) {
    const auto value = [&](std::string_view key) {
      const size_t from = line.find_first_not_of("\":", line.find(key) + key.size());
      return arena.keep(line.substr(from, line.find_first_of("\"}", from) - from));
    };
    requests.push_back({Writer::TimePoint(std::chrono::microseconds(times.parse(value("ts")).time)),
                        value("service"), value("region"), value("ip"), value("url"),
                        parse_number(value("latency_ms")).value_or(0)});
  }
  return requests;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw UsageError("usage: make_day EVENTS | library_add FILE");
  Arena arena;
  const std::vector<Request> requests = read_requests(arena);
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t processor_start = std::clock();
  {
    Writer writer(argv[1]);
    for (const Request& one : requests) {
      writer.add(one.time, {{"service", one.service},
                            {"region", one.region},
                            {"ip", one.ip},
                            {"url", one.url},
                            {"latency_ms", one.latency_ms}});
    }
    writer.flush();
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fmt::print("{} events in {:.2f} s, with {:.2f} s of processor time\n", requests.size(),
             taken.count(), static_cast<double>(std::clock() - processor_start) / CLOCKS_PER_SEC);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
