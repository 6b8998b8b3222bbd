#include <unistd.h>

#include <thread>

#include "tests/sources/following.h"

namespace sketchdb::testing {
namespace {

using namespace std::chrono_literals;

void run_for(Following& following, std::chrono::milliseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  following.run_until([&] { return std::chrono::steady_clock::now() > end; });
}

TEST_CASE("a bare log name reads new and known rotated files, and no older history") {
  Following following("log");
  following.append("log.3.xz",
                   "\xfd"
                   "7zXZ");
  following.append("log.2.gz", gzipped(numbered(100, 110)));
  following.append("log", numbered(0, 3));
  following.rotated_since = following.clock() + 10 * kSecond;
  following.stop();
  CHECK(following.stored() == 3);

  following.append("log", numbered(3, 5));
  following.rename("log", "log.1");
  following.stop();
  CHECK(following.stored() == 5);

  following.rotated_since = following.clock() + kSecond;
  following.append("log-20260601.gz", gzipped(numbered(5, 9)));
  following.append("log.old", numbered(200, 210));
  following.stop();
  CHECK(following.stored() == 9);
  CHECK(following.complaints.empty());
}

TEST_CASE("a quiet log that is moved away is still read until its server reopens") {
  Following following("log");
  following.patience = 1s;
  following.append("log", numbered(0, 3));
  run_for(following, 1100ms);
  following.rename("log", "elsewhere");
  following.steps(2);
  following.append("elsewhere", numbered(3, 5));
  following.stop();
  CHECK(following.stored() == 5);
}

TEST_CASE("a last line without a newline waits until its file is given up") {
  Following following("log");
  following.patience = {};
  following.append("log", numbered(0, 2) + R"({"n":2})");
  following.run_until_stored(2);
  following.steps(5);
  following.commit();
  CHECK(following.stored() == 2);
  following.remove("log");
  following.run_until_stored(3);
  CHECK(following.has_stored(numbered(0, 3)));
}

TEST_CASE("lines that copytruncate discards at once are not counted by luck") {
  Following following("log");
  following.append("log", numbered(0, 3));
  following.run_until_stored(3);
  following.append("log.1", numbered(0, 3));
  following.append("log", numbered(3, 5));
  following.step();
  REQUIRE(truncate(following.path("log").c_str(), 0) == 0);
  following.stop();
  CHECK(following.stored() == 3);
}

TEST_CASE("a log and its copy do not take their stream from each other at every chunk") {
  Following following("log*");
  following.poll_interval = 100ms;
  constexpr int kLines = 40'000;
  const std::string padding(240, ' ');
  std::string lines;
  for (int n = 0; n < kLines; ++n) lines += padding + numbered(n, n + 1);
  following.append("log", lines);
  following.append("log.1", lines);
  size_t recognitions = 0;
  following.on_lookup = [&] {
    ++recognitions;
    std::this_thread::sleep_for(30ms);  // As if the files were far larger.
  };
  following.run_until_stored(kLines);
  CHECK(recognitions < lines.size() / kLeastChunk / 2);
  following.stop();
  CHECK(following.stored() == kLines);
}

TEST_CASE("a name that is empty for a moment, and a slow compression, are no cause to complain") {
  Following following("log");
  following.append("log", numbered(0, 3));
  following.run_until_stored(3);
  following.rename("log", "log.1");
  following.step();
  following.append("log", "");
  const std::string packed = gzipped(numbered(0, 3));
  following.append("log.1.gz", packed.substr(0, packed.size() / 2));
  following.steps(3);
  following.append("log.1.gz", packed.substr(packed.size() / 2));
  following.stop();
  CHECK(following.complaints.empty());

  following.remove("log");
  following.steps(5);
  REQUIRE(following.complaints.size() == 1);
  CHECK(following.complaints[0].starts_with("no readable file matches"));
}

TEST_CASE("the first byte of a compressed file is not taken for its last line") {
  Following following("log*");
  const std::string packed = gzipped(numbered(0, 3));
  following.append("log.gz", packed.substr(0, 1));
  int lookups = 0;
  following.on_lookup = [&] {
    if (++lookups == 2) following.append("log.gz", packed.substr(1));
  };
  following.run_until([&] { return following.has_stored(numbered(0, 3)); });
  CHECK(following.stored() == 3);
}

TEST_CASE("a damaged file is named once, gives no line, and holds up no other") {
  Following following("log*");
  std::string packed = gzipped(numbered(100, 200));
  packed[packed.size() - 6] ^= 1;
  following.append("log.1.gz", packed);
  following.append("log", numbered(0, 3));
  following.run_until([&] { return following.stored() >= 3 && !following.complaints.empty(); });
  following.stop();
  CHECK(following.stored() == 3);
  REQUIRE(following.complaints.size() == 1);
  CHECK(following.complaints[0].find("log.1.gz: the gzip data is damaged") != std::string::npos);
}

TEST_CASE("a file is tried again after the store could not be asked about it") {
  Following following("log");
  following.append("log", numbered(0, 3));
  following.on_lookup = [&] {
    if (following.complaints.empty()) throw FileError("no answer");
  };
  following.run_until_stored(3);
  CHECK(following.complaints.size() == 1);
}

TEST_CASE("the lag is the bytes that wait") {
  Following following("log");
  following.append("log", numbered(0, 3));
  following.step();
  CHECK(following.lag == numbered(0, 3).size());
  following.run_until([&] { return following.lag == 0; });
  CHECK(following.stored() == 3);
}

}  // namespace
}  // namespace sketchdb::testing
