// Serves the page's own files.
#pragma once

#include "agent/http.h"

namespace sketchdb {

constexpr std::string_view kPageFolder = "/page/";

// `path` is / or starts with kPageFolder.
HttpReply page_reply(std::string_view path);

}  // namespace sketchdb
