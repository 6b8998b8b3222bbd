// Two servers each count their requests in a file. The files are then merged and asked about.
// Run it in an empty folder.

#include <sketchdb/sketchdb.h>

#include <iostream>

namespace {

constexpr const char* kSchema = R"(
  dims: [service]
  sketches: [user:distinct, latency_ms:histogram, url:topk]
)";

void serve(const std::string& path, int first_user) {
  sketchdb::create(path, kSchema);
  sketchdb::Writer writer(path);
  for (int i = 0; i < 30'000; ++i) {
    writer.add(std::chrono::system_clock::now(), {{"service", i % 3 == 0 ? "checkout" : "search"},
                                                  {"user", first_user + i % 4000},
                                                  {"latency_ms", 0.5 * (1 + i % 1000)},
                                                  {"url", i % 5 == 0 ? "/cart" : "/home"}});
  }
  std::cout << path << ": " << writer.flush().events << " events\n";
}

}  // namespace

int main() try {
  serve("east.sk", 0);
  serve("west.sk", 2000);

  sketchdb::create("all.sk", kSchema);
  sketchdb::Writer("all.sk").merge({"east.sk", "west.sk"});

  const sketchdb::Table table =
      sketchdb::query("all.sk", "SELECT service, approx_count_distinct(user) GROUP BY service");
  for (const auto& row : table.rows) {
    const auto& users = std::get<sketchdb::Estimate>(row[1]);
    std::cout << std::get<std::string>(row[0]) << ": " << users.lower << " to " << users.upper
              << " users (" << users.bound << ")\n";
  }
  std::cout << sketchdb::query_text("all.sk",
                                    "SELECT count(*), percentile(latency_ms, .99), top(url, 2)");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
