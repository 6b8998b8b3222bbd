#include "agent/page.h"

#include "agent/page_files.h"

namespace sketchdb {
namespace {

// Keys come from logs, and so from anyone: nothing but the page's own files may run or load, and
// no string may become markup.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

std::string content_type_of(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

HttpReply page_reply(std::string_view path) {
  static const auto files = page_files();
  const auto file = files.find(path == "/" ? "index.html" : path.substr(kPageFolder.size()));
  if (file == files.end()) return error_reply(404, "the page has no such file");
  return {200,
          std::string(file->second),
          content_type_of(file->first),
          {{"Content-Security-Policy", kPolicy}, {"Cache-Control", "no-cache"}}};
}

}  // namespace sketchdb
