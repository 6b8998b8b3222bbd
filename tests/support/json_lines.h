// What the NDJSON format makes of some lines, as plain values.
#pragma once

#include <optional>

#include "sources/formats/format.h"

namespace sketchdb::testing {

using JsonValues = std::vector<std::string>;
// The wanted values of a line. Nothing if it was rejected, and no values if it was blank.
using JsonOutcome = std::optional<JsonValues>;

class JsonLines final : private LineHandler {
 public:
  explicit JsonLines(const std::vector<std::string>& keys) : format_(make_format(Schema(), keys)) {}

  // The text gets the least padding that it is promised, filled with `beyond`.
  std::vector<JsonOutcome> read(std::string_view text, char beyond = '"') {
    std::vector<char> padded(text.size() + kParserPadding, beyond);
    format_->parse({padded.data(), text.copy(padded.data(), text.size())}, *this);
    return std::exchange(outcomes_, {});
  }

 private:
  void take(const Records& records) override {
    for (size_t row = 0; row < records.size(); ++row) {
      JsonValues values;
      for (const std::string_view value : std::span(records.values(row), records.width())) {
        // Copying the padding too lets a sanitizer see that it is there.
        const size_t padding = value.empty() || value == kStructured ? 0 : kKeyPadding;
        values.emplace_back(std::string_view(value.data(), value.size() + padding))
            .resize(value.size());
      }
      outcomes_.emplace_back(std::move(values));
    }
  }
  void reject(std::string_view /*line*/, Reason /*reason*/, std::string_view /*detail*/) override {
    outcomes_.emplace_back();
  }
  void blank() override { outcomes_.emplace_back(JsonValues()); }

  std::unique_ptr<Format> format_;
  std::vector<JsonOutcome> outcomes_;
};

}  // namespace sketchdb::testing
