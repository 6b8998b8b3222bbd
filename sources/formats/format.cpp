#include "sources/formats/format.h"

#include <fmt/format.h>

#include "model/text.h"
#include "sources/formats/ndjson.h"

namespace sketchdb {
namespace {

struct Entry {
  std::string_view name;
  std::unique_ptr<Format> (*make)(const Schema&, const std::vector<std::string>&);
};

constexpr std::array kFormats{
    Entry{"ndjson", make_ndjson},
};

}  // namespace

std::unique_ptr<Format> make_format(const Schema& schema, const std::vector<std::string>& keys) {
  std::vector<std::string> names;
  for (const Entry& format : kFormats) {
    if (format.name == schema.format) return format.make(schema, keys);
    names.emplace_back(format.name);
  }
  throw UsageError(
      fmt::format("unknown format {}; {}", quote(schema.format), suggest(schema.format, names)));
}

}  // namespace sketchdb
