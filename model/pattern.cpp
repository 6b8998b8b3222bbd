#include "model/pattern.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "model/text.h"
#include "sketches/error.h"

namespace sketchdb {

namespace {

// Most tools write a named group as (?<name>...), which RE2 learned only in 2023.
std::string with_python_groups(std::string regex) {
  for (size_t i = 0; i < regex.size(); i += regex[i] == '\\' ? 2 : 1) {
    const std::string_view rest = std::string_view(regex).substr(i);
    if (rest.starts_with("(?<") && !rest.starts_with("(?<=") && !rest.starts_with("(?<!"))
      regex.insert(i + 2, "P");
  }
  return regex;
}

}  // namespace

Pattern::Pattern(const std::string& regex)
    : compiled_(std::make_shared<RE2>(with_python_groups(regex), RE2::Quiet)) {
  if (!compiled_->ok()) {
    throw UsageError(fmt::format("the pattern {} is not valid RE2: {}", quote(regex),
                                 printable(compiled_->error())));
  }
}

bool Pattern::found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

bool Pattern::find(std::string_view text, std::span<std::string_view> groups) const {
  thread_local std::vector<re2::StringPiece> found;
  found.resize(groups.size());
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, found.data(),
                        static_cast<int>(found.size())))
    return false;
  for (size_t i = 0; i < groups.size(); ++i) groups[i] = {found[i].data(), found[i].size()};
  return true;
}

size_t Pattern::group_count() const {
  return static_cast<size_t>(compiled_->NumberOfCapturingGroups());
}

std::map<std::string, int> Pattern::named_groups() const {
  return compiled_->NamedCapturingGroups();
}

}  // namespace sketchdb
