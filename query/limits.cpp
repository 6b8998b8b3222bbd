#include "query/limits.h"

#include <fmt/format.h>

#include "model/text.h"
#include "model/time.h"

namespace sketchdb {

void QueryBudget::spend(size_t before, size_t after) {
  const auto refuse = [](const std::string& limit) {
    throw UsageError(fmt::format(
        "the query passes this server's limit of {}; narrow the range or the groups", limit));
  };
  held_ = held_ + after - before;
  if (limits_.memory && held_ > *limits_.memory) refuse(byte_size(*limits_.memory) + " of memory");
  if (limits_.time && std::chrono::steady_clock::now() - start_ > *limits_.time)
    refuse(format_duration(limits_.time->count() * 1000));
  if (limits_.cancelled != nullptr && *limits_.cancelled) throw Error("the server is stopping");
}

}  // namespace sketchdb
