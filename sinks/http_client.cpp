#include "sinks/http_client.h"

#include <curl/curl.h>

#include <array>

#include "model/file.h"
#include "model/insist.h"
#include "model/text.h"
#include "model/value.h"
#include "sources/endpoint.h"

namespace sketchdb {
namespace {

constexpr long kConnectSeconds = 5;
constexpr size_t kLongestAnswer = 1'000'000'000;

class Url {
 public:
  explicit Url(const std::string& text) {
    // The text is not shown, as it may hold a password.
    insist(curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK &&
               (part(CURLUPART_SCHEME) == "http" || part(CURLUPART_SCHEME) == "https"),
           "this is not a URL such as https://central.example:9465");
  }

  std::string part(CURLUPart which) const {
    char* found = nullptr;
    curl_url_get(url_.get(), which, &found, 0);
    const std::unique_ptr<char, void (*)(void*)> owner(found, curl_free);
    return found == nullptr ? "" : found;
  }

  bool is_local() const {
    std::string scratch;
    return is_loopback(canonical_ip(part(CURLUPART_HOST), scratch));
  }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> url_{curl_url(), curl_url_cleanup};
};

size_t keep_body(char* bytes, size_t /*one*/, size_t size, void* into) {
  auto& body = *static_cast<std::string*>(into);
  if (body.size() + size > kLongestAnswer) return 0;
  body.append(bytes, size);
  return size;
}

int ask_whether_to_give_up(void* give_up, curl_off_t /*total*/, curl_off_t /*down*/,
                           curl_off_t /*total*/, curl_off_t /*up*/) {
  return (*static_cast<std::function<bool()>*>(give_up))() ? 1 : 0;
}

CURL* new_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* curl = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (curl == nullptr) throw Error("libcurl cannot start");
  return curl;
}

}  // namespace

void Server::complete() {
  const Url parsed(url);
  insist(parsed.part(CURLUPART_USER).empty() && parsed.part(CURLUPART_PASSWORD).empty() &&
             url.find_first_of("?#") == url.npos,
         "the URL cannot have a user, password or query; a secret goes in the token file");
  const bool secure = parsed.part(CURLUPART_SCHEME) == "https";
  insist(secure || ca_file.empty(), "a CA file needs an https:// URL");
  insist(secure || token.empty() || plain_http || parsed.is_local(),
         "{} would carry the token unencrypted; use https://, or allow it with plain_http "
         "(--plain-http)",
         quote(url));
  if (!ca_file.empty()) read_small_file(ca_file);
  url.erase(url.find_last_not_of('/') + 1);
}

HttpClient::HttpClient(Server server, std::function<bool()> give_up)
    : server_(std::move(server)),
      give_up_(std::move(give_up)),
      curl_(new_handle(), curl_easy_cleanup) {
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "sketchdb");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_body);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, server_.verify ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, server_.verify ? 2L : 0L);
  if (!server_.ca_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, server_.ca_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
    // libcurl would keep what it read for a day, and so miss a renewal.
    curl_easy_setopt(curl, CURLOPT_CA_CACHE_TIMEOUT, 0L);
  }
  // The environment's proxy would take this machine for its own, and see the token.
  if (Url(server_.url).is_local()) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  if (give_up_) {
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, ask_whether_to_give_up);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &give_up_);
  }
}

HttpAnswer HttpClient::call(const HttpCall& call) {
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(curl_slist_append(nullptr, "Expect:"),
                                                             curl_slist_free_all);
  for (const std::string& line : call.headers) curl_slist_append(headers.get(), line.c_str());
  if (!server_.token.empty())
    curl_slist_append(headers.get(), ("Authorization: Bearer " + server_.token).c_str());

  HttpAnswer answer;
  std::array<char, CURL_ERROR_SIZE> detail{};
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_URL, (server_.url + call.target).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer.body);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, static_cast<long>(call.patience.count()));
  if (call.body) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body->size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call.body->empty() ? "" : call.body->data());
  } else {
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  }
  const CURLcode code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, nullptr);
  if (code != CURLE_OK) {
    throw RequestFailed(
        curl_easy_strerror(code),
        fmt::format("cannot reach {}: {}{}", printable(server_.url),
                    printable(detail[0] != '\0' ? detail.data() : curl_easy_strerror(code)),
                    code == CURLE_PEER_FAILED_VERIFICATION
                        ? "; name the authority that signed it with ca_file (--ca-file)"
                        : ""));
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
  return answer;
}

std::vector<std::string> HttpClient::header(const char* name) const {
  std::vector<std::string> values;
  curl_header* found = nullptr;
  while (curl_easy_header(curl_.get(), name, values.size(), CURLH_HEADER, -1, &found) == CURLHE_OK)
    values.emplace_back(found->value);
  return values;
}

std::string url_escaped(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, void (*)(void*)> made(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return made.get();
}

std::string url_unescaped(std::string_view text) {
  if (text.empty()) return {};
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> made(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  return {made.get(), static_cast<size_t>(size)};
}

}  // namespace sketchdb
