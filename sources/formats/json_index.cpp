#include "sources/formats/json_index.h"

#include <simdjson.h>

#include "sources/formats/format.h"

namespace sketchdb {
namespace {

constexpr size_t kLeastCapacity = 65'536;
constexpr size_t kSentinels = 4;

static_assert(kParserPadding >= simdjson::SIMDJSON_PADDING);

// Later releases added the last argument.
uint8_t* parse_string(const auto& stage, const uint8_t* from, uint8_t* into) {
  if constexpr (requires { stage.parse_string(from, into, false); }) {
    return stage.parse_string(from, into, false);
  } else {
    return stage.parse_string(from, into);
  }
}

}  // namespace

struct JsonIndex::Scanner {
  std::unique_ptr<simdjson::internal::dom_parser_implementation> stage;
};

JsonIndex::JsonIndex() : scanner_(std::make_unique<Scanner>()) {}
JsonIndex::~JsonIndex() = default;

std::span<const uint32_t> JsonIndex::scan(std::string_view text) {
  auto& stage = scanner_->stage;
  if (!stage || stage->capacity() < text.size() + kSentinels) {
    const size_t capacity = std::max(kLeastCapacity, 2 * text.size());
    if (simdjson::get_active_implementation()->create_dom_parser_implementation(capacity, 1, stage))
      throw std::bad_alloc();
  }
  if (stage->stage1(reinterpret_cast<const uint8_t*>(text.data()), text.size(),
                    simdjson::stage1_mode::regular)) {
    return {};
  }
  uint32_t* tokens = stage->structural_indexes.get();
  std::fill_n(tokens + stage->n_structural_indexes, kSentinels,
              static_cast<uint32_t>(text.size() - 1));
  return {tokens, stage->n_structural_indexes};
}

std::optional<std::string_view> JsonIndex::unescape(std::string_view quoted, Arena& arena) const {
  char* start = arena.allocate(quoted.size() + simdjson::SIMDJSON_PADDING);
  const uint8_t* end =
      parse_string(*scanner_->stage, reinterpret_cast<const uint8_t*>(quoted.data() + 1),
                   reinterpret_cast<uint8_t*>(start));
  if (end == nullptr) return std::nullopt;
  return std::string_view(start, reinterpret_cast<const char*>(end));
}

}  // namespace sketchdb
