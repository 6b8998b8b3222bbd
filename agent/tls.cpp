#include "agent/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "model/file.h"
#include "model/insist.h"
#include "model/text.h"

namespace sketchdb {

Certificate::Certificate(TlsFiles files) : files_(std::move(files)), loaded_(stamp()) { load(); }

Certificate::Stamp Certificate::stamp() const {
  std::error_code absent;
  return {std::filesystem::last_write_time(files_.cert_file, absent),
          std::filesystem::last_write_time(files_.key_file, absent)};
}

void Certificate::load() {
  const auto check = [](const std::string& path, std::string_view what, auto use) {
    read_small_file(path);  // Says better than OpenSSL why it cannot be read.
    const bool used = use(path.c_str());
    const char* reason = ERR_reason_error_string(ERR_get_error());
    ERR_clear_error();
    insist(used, "{} is not {} ({})", quote(path), what,
           reason == nullptr ? "no reason given" : reason);
  };
  const std::shared_ptr<SSL_CTX> made(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!made) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(made.get(), TLS1_2_VERSION);
  // OpenSSL would ask for a key's passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(made.get(), [](char*, int, int, void*) { return 0; });
  check(files_.cert_file, "a PEM certificate", [&](const char* path) {
    return SSL_CTX_use_certificate_chain_file(made.get(), path) == 1;
  });
  check(files_.key_file, "that certificate's PEM key, without a passphrase", [&](const char* path) {
    return SSL_CTX_use_PrivateKey_file(made.get(), path, SSL_FILETYPE_PEM) == 1 &&
           SSL_CTX_check_private_key(made.get()) == 1;
  });
  context_ = made;
}

ssl_ctx_st* Certificate::context() {
  try {
    const Stamp now = stamp();
    if (now != loaded_) load();
    loaded_ = now;
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): the next client tries again.
  }
  return context_.get();
}

}  // namespace sketchdb
