#include "sources/endpoint.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "model/insist.h"
#include "model/networks.h"
#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

bool is_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

File datagram_socket(int family, const std::string& name) {
  const int descriptor = socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) fail_on_file("listen on", name);
  // The system grants what its limits allow.
  constexpr int kWantedBuffer = 8 << 20;
  setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &kWantedBuffer, sizeof kWantedBuffer);
  return {descriptor, name};
}

File bind_unix(const std::string& path) {
  sockaddr_un address{AF_UNIX, {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  struct stat status{};
  const bool left_behind =
      lstat(path.c_str(), &status) == 0 && S_ISSOCK(status.st_mode) &&
      connect(datagram_socket(AF_UNIX, path).descriptor(), generic, sizeof address) != 0 &&
      errno == ECONNREFUSED;
  if (left_behind) unlink(path.c_str());
  File bound = datagram_socket(AF_UNIX, path);
  // As with /dev/log, senders run as other users; the folder's permissions say who can reach it.
  if (bind(bound.descriptor(), generic, sizeof address) != 0 || chmod(path.c_str(), 0666) != 0)
    fail_on_file("listen on", path);
  return bound;
}

}  // namespace

bool is_loopback(std::string_view host) {
  static const Networks loopback({"127.0.0.0/8", "::1"});
  return host == "localhost" || loopback.contains(host);
}

Endpoint Endpoint::parse(std::string_view text) {
  if (text.starts_with("unix:") || text.starts_with('/')) {
    const std::string_view path = text.substr(text[0] == '/' ? 0 : 5);
    insist(!path.empty() && path.size() < sizeof(sockaddr_un::sun_path),
           "a socket's path has 1 to 107 bytes");
    return {{}, 0, std::string(path)};
  }
  const size_t colon = text.rfind(':');
  const int64_t port = parse_int(text.substr(colon + 1)).value_or(-1);
  std::string_view host = text.substr(0, colon == text.npos ? 0 : colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host == "localhost") host = "127.0.0.1";
  insist(port >= 1 && port <= UINT16_MAX && is_address(std::string(host)),
         "{} is not an address and port, such as 127.0.0.1:9464", quote(text));
  return {std::string(host), static_cast<uint16_t>(port), {}};
}

std::string Endpoint::text() const {
  if (!path.empty()) return "unix:" + path;
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

File Endpoint::bind_datagrams() const {
  if (!path.empty()) return bind_unix(path);
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_DGRAM;
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
      code != 0) {
    throw Error(fmt::format("cannot listen on {}: {}", text(), gai_strerror(code)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address(found, freeaddrinfo);
  File bound = datagram_socket(address->ai_family, text());
  if (bind(bound.descriptor(), address->ai_addr, address->ai_addrlen) != 0)
    fail_on_file("listen on", text());
  return bound;
}

}  // namespace sketchdb
