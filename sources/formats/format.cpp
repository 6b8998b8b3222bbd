#include "sources/formats/format.h"

#include <fmt/format.h>

#include "model/insist.h"
#include "model/presets.h"
#include "model/text.h"
#include "sources/formats/access_log.h"
#include "sources/formats/envelope.h"
#include "sources/formats/ndjson.h"
#include "sources/formats/regex.h"

namespace sketchdb {
namespace {

struct Entry {
  std::string_view name;
  std::unique_ptr<Format> (*make)(const Schema&, const std::vector<std::string>&);
};

constexpr std::array kFormats{
    Entry{"ndjson", make_ndjson},     Entry{"common", make_common},
    Entry{"combined", make_combined}, Entry{"log_format", make_log_format},
    Entry{"regex", make_regex},
};

}  // namespace

std::unique_ptr<Format> make_format(const Schema& schema, const std::vector<std::string>& keys) {
  std::vector<std::string> names;
  for (const Entry& format : kFormats) {
    names.emplace_back(format.name);
    if (format.name != schema.format) continue;
    std::unique_ptr<Format> plain = format.make(schema, keys);
    return schema.envelope.empty() ? std::move(plain)
                                   : wrap_in_envelope(schema.envelope, std::move(plain));
  }
  insist(schema.format != "docker" && schema.format != "cri",
         "{0} wraps another format; write --envelope {0}", schema.format);
  insist(!preset_texts().contains(schema.format), "{0} is a preset; write --preset {0}",
         schema.format);
  throw UsageError(
      fmt::format("unknown format {}; {}", quote(schema.format), suggest(schema.format, names)));
}

}  // namespace sketchdb
