// A server's certificate, read again when its files change, so that renewal needs no restart.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

struct ssl_ctx_st;

namespace sketchdb {

struct TlsFiles {
  std::string cert_file;  // PEM: the certificate, then any intermediates.
  std::string key_file;
};

// One thread at a time.
class Certificate {
 public:
  // Throws UsageError.
  explicit Certificate(TlsFiles files);

  // While the files cannot be used, as halfway through a renewal, this stays the last good one.
  ssl_ctx_st* context();

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::filesystem::file_time_type>;

  Stamp stamp() const;
  void load();

  TlsFiles files_;
  Stamp loaded_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace sketchdb
