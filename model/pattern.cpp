#include "model/pattern.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "model/text.h"
#include "sketches/error.h"

namespace sketchdb {

Pattern::Pattern(const std::string& regex) : compiled_(std::make_shared<RE2>(regex, RE2::Quiet)) {
  if (!compiled_->ok()) {
    throw UsageError(fmt::format("the pattern {} is not valid RE2: {}", quote(regex),
                                 printable(compiled_->error())));
  }
}

bool Pattern::found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace sketchdb
