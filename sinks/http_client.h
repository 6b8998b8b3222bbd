// Requests to one server, over a connection that is kept. The only code that sees libcurl. One
// thread at a time.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sketches/error.h"

namespace sketchdb {

struct Server {
  std::string url;  // Without a last slash.
  std::string token;
  std::string ca_file;  // In place of the system's authorities.
  bool verify = true;
  bool plain_http = false;  // The token may cross a network unencrypted.

  // Tidies the URL. Throws UsageError if it is wrong, or would give the token away.
  void complete();
};

// No useful reply came.
class RequestFailed : public Error {
 public:
  RequestFailed(std::string failure, const std::string& message)
      : Error(message), kind(std::move(failure)) {}

  std::string kind;  // The same for failures that differ only in detail.
};

struct HttpCall {
  std::string target;
  std::optional<std::string_view> body = {};  // Makes it a POST.
  std::vector<std::string> headers = {};
  std::chrono::seconds patience{30};  // With a server that has gone quiet.
};

struct HttpAnswer {
  long status = 0;
  std::string body;
};

class HttpClient {
 public:
  // A request ends within a second of `give_up` turning true.
  explicit HttpClient(Server server, std::function<bool()> give_up = {});

  const std::string& url() const { return server_.url; }

  // Throws RequestFailed.
  HttpAnswer call(const HttpCall& call);
  // The values of a header in the last answer.
  std::vector<std::string> header(const char* name) const;

 private:
  Server server_;
  std::function<bool()> give_up_;
  std::unique_ptr<void, void (*)(void*)> curl_;
};

std::string url_escaped(std::string_view text);
std::string url_unescaped(std::string_view text);

}  // namespace sketchdb
