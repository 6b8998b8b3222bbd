// An address to listen on.
#pragma once

#include <cstdint>
#include <string>

#include "model/file.h"

namespace sketchdb {

struct Endpoint {
  std::string host;  // A numeric address.
  uint16_t port = 0;
  std::string path;  // Of a Unix socket, instead.

  // HOST:PORT, [IPV6]:PORT, a bare PORT on loopback, or unix:PATH. Throws UsageError.
  static Endpoint parse(std::string_view text);

  std::string text() const;
  // Throws Error.
  File bind_datagrams() const;
};

// Whether a host name or address can only mean this machine.
bool is_loopback(std::string_view host);

}  // namespace sketchdb
