// What formats of plain text lines share: batching, blank lines, and values made valid UTF-8.
#pragma once

#include "sources/formats/format.h"

namespace sketchdb {

class TextFormat : public Format {
 public:
  explicit TextFormat(size_t keys) : records_(keys) {}

  void parse(std::string_view lines, LineHandler& handler) final;
  bool is_record(std::string_view line) final;
  std::vector<std::string> keys_in(std::string_view /*line*/) const final {
    return all_keys().value_or(std::vector<std::string>());
  }

 protected:
  // `text` is valid UTF-8 and padded, and `values` come in empty.
  virtual bool read(std::string_view text, std::span<std::string_view> values, Arena& arena) = 0;
  // Why read() refused it.
  virtual std::string explain(std::string_view text) const = 0;

 private:
  std::string_view valid(std::string_view text);
  void hand_on(LineHandler& handler);

  Records records_;
};

}  // namespace sketchdb
