#include "sources/formats/rewriter.h"

#include <array>

#include "model/text.h"

namespace sketchdb {
namespace {

constexpr size_t kRemembered = 16'384;

}  // namespace

Rewriter::Rewriter(const Field& field) {
  if (!field.extract.empty()) extract_.emplace(field.extract);
  for (const auto& [pattern, value] : field.match) {
    patterns_.emplace_back(pattern);
    values_.push_back(arena_.keep(escape_invalid_utf8(value)));
  }
  values_.push_back(arena_.keep(escape_invalid_utf8(field.otherwise)));
  if (extract_ || !patterns_.empty()) memory_.resize(kRemembered);
}

void Rewriter::work_out(std::string_view text, Outcome& outcome) const {
  const int32_t otherwise = text.empty() ? -1 : static_cast<int32_t>(patterns_.size());
  std::string_view part = text;
  if (extract_) {
    std::array<std::string_view, 2> groups;
    const std::span wanted = std::span(groups).first(extract_->group_count() > 0 ? 2 : 1);
    if (!extract_->find(text, wanted) || wanted.back().empty()) {
      outcome.value = otherwise;
      return;
    }
    part = wanted.back();
    outcome.start = static_cast<uint32_t>(part.data() - text.data());
    outcome.size = static_cast<uint32_t>(part.size());
  }
  if (patterns_.empty()) return;
  const auto found =
      std::ranges::find_if(patterns_, [&](const Pattern& one) { return one.found_in(part); });
  outcome.value =
      found == patterns_.end() ? otherwise : static_cast<int32_t>(found - patterns_.begin());
}

std::string_view Rewriter::rewrite(std::string_view text) {
  const uint64_t hash = text.empty() ? 0 : table_hash(text, KeyStart::of_padded(text));
  Outcome& outcome = memory_[hash % kRemembered];
  if (outcome.hash != hash || outcome.size_plus_one != text.size() + 1) {
    outcome = {hash, static_cast<uint32_t>(text.size() + 1)};
    work_out(text, outcome);
  }
  return outcome.value >= 0 ? values_[static_cast<size_t>(outcome.value)]
                            : text.substr(outcome.start, outcome.size);
}

}  // namespace sketchdb
