#include "sources/syslog.h"

#include <doctest/doctest.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>

namespace sketchdb {
namespace {

TEST_CASE("a syslog header is dropped, in each of its forms") {
  for (const std::string header : {
           "",
           "<13>",
           "<190>Jun  1 12:00:07 web-1 nginx: ",
           "<190>Jun 11 12:00:07 nginx: ",
           "<30>Jun  1 12:00:07 web-1 app[812]: ",
           "<30>2026-06-01T12:00:07Z web-1 app[812]: ",
           "<165>1 2026-06-01T12:00:07.003Z web-1 app 812 ID7 - ",
           "<165>1 - - - - - - ",
           R"(<165>1 - web-1 app - - [a@1 x="b \] \"c\""][d@2 y="\\"] )",
       }) {
    for (const std::string message :
         {R"({"a": 1, "b": 2})", R"(2001:db8::1 - - [01/Jun/2026:12:00:07 +0000] "GET /")"}) {
      CHECK(syslog_message(header + message + "\n") == message);
    }
  }
}

TEST_CASE("a datagram that is cut anywhere gives a part of itself") {
  for (const std::string_view whole :
       {R"(<165>1 - h a - - [a x="\]"] m)", "<190>Jun  1 12:00:07 web-1 nginx: m"}) {
    for (size_t size = 0; size <= whole.size(); ++size) {
      const std::vector<char> cut(whole.begin(), whole.begin() + size);
      CHECK(whole.find(syslog_message({cut.data(), size})) != whole.npos);
    }
  }
}

TEST_CASE("an address to listen on") {
  CHECK(Endpoint::parse("9464").text() == "127.0.0.1:9464");
  CHECK(Endpoint::parse("localhost:1").text() == "127.0.0.1:1");
  CHECK(Endpoint::parse("[::1]:514").text() == "[::1]:514");
  CHECK(Endpoint::parse("/run/a.sock").text() == "unix:/run/a.sock");
  for (const char* wrong : {"", "::1", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:65536",
                            "unix:", "web.example:80", "127.0.0.1:80:81", "[[::1]]:80"}) {
    CAPTURE(std::string(wrong));
    CHECK_THROWS_AS(Endpoint::parse(wrong), UsageError);
  }
}

TEST_CASE("datagrams that find no room are counted, and recorded as a gap") {
  const TemporaryFolder folder;
  const Endpoint endpoint = Endpoint::parse("unix:" + folder.path("s"));
  std::atomic<uint64_t> waiting = 0;
  std::atomic<uint64_t> dropped = 0;
  std::atomic<bool> stop = false;
  Syslog syslog(endpoint, 0, {waiting, dropped}, stop);

  sockaddr_un address{AF_UNIX, {}};
  endpoint.path.copy(address.sun_path, sizeof address.sun_path - 1);
  const File sender(socket(AF_UNIX, SOCK_DGRAM, 0), "sender");
  REQUIRE(connect(sender.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  const Time start = system_time();
  for (int i = 0; i < 200; ++i) sender.write("two\nlines" + std::string(50'000, 'x'));

  stop = true;
  uint64_t lines = 0;
  for (Chunk chunk; syslog.next(chunk) != Poll::kDone;)
    lines += static_cast<uint64_t>(std::ranges::count(chunk.lines, '\n'));
  CHECK(lines == 160);
  CHECK(dropped == 40);
  CHECK(waiting == 0);
  const std::vector<Gap> gaps = syslog.take_gaps();
  REQUIRE(gaps.size() == 1);
  CHECK(gaps[0].times.contains(start));
}

}  // namespace
}  // namespace sketchdb
