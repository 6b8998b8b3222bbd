#include "sources/formats/access_log.h"

#include <charconv>

#include "model/insist.h"
#include "model/text.h"
#include "sources/formats/scanner.h"
#include "sources/formats/text_format.h"

namespace sketchdb {
namespace {

const std::string kCommon = R"(%h %l %u %t "%r" %>s %b)";
const std::string kCombined = kCommon + R"( "%{Referer}i" "%{User-Agent}i")";

// nginx writes \xHH. Apache writes that, and \", \\ and C's letters too.
std::string unescaped(std::string_view text) {
  constexpr std::string_view kLetters = "\"\\ntrbvf";
  constexpr std::string_view kMeanings = "\"\\\n\t\r\b\v\f";
  std::string out;
  while (!text.empty()) {
    uint8_t byte = 0;
    size_t taken = 1;
    if (text.starts_with("\\x") && text.size() >= 4 &&
        std::from_chars(&text[2], text.data() + 4, byte, 16).ptr == text.data() + 4) {
      out += static_cast<char>(byte);
      taken = 4;
    } else if (text[0] == '\\' && text.size() > 1 && kLetters.find(text[1]) != text.npos) {
      out += kMeanings[kLetters.find(text[1])];
      taken = 2;
    } else {
      out += text[0];
    }
    text.remove_prefix(taken);
  }
  return escape_invalid_utf8(out);
}

// Sites put other things first too, such as X-Forwarded-For, whose addresses must not be stored.
bool is_virtual_host(std::string_view word) {
  const std::string_view name = word.substr(0, word.find(':'));
  const std::string_view port = word.substr(name.size());
  return !name.ends_with(',') && port.find_first_not_of("0123456789", 1) == port.npos &&
         (!port.empty() || name.find_first_not_of("0123456789.") != name.npos);
}

class AccessLog final : public TextFormat {
 public:
  AccessLog(const std::vector<std::string>& formats, const std::vector<std::string>& keys)
      : TextFormat(keys.size()),
        width_(keys.size()),
        virtual_host_(static_cast<size_t>(std::ranges::find(keys, "virtual_host") - keys.begin())) {
    for (const std::string& format : formats)
      scanners_.emplace_back(LogFormat::parse(format), keys);
  }

  std::optional<std::vector<std::string>> all_keys() const override {
    std::vector<std::string> keys;
    for (const Scanner& scanner : scanners_) {
      for (std::string& key : scanner.keys()) {
        if (std::ranges::count(keys, key) == 0) keys.push_back(std::move(key));
      }
    }
    return keys;
  }

 private:
  // Always in order, so that how a line is read never depends on its neighbours.
  bool read(std::string_view text, std::span<std::string_view> values, Arena& arena) override {
    const auto fits = [&](const Scanner& scanner) {
      if (scanner.scan(text, values.data(), arena) == scanner.size()) return true;
      std::ranges::fill(values, std::string_view());
      return false;
    };
    if (!fits(scanners_[0])) {
      if (std::none_of(scanners_.begin() + 1, scanners_.end(), fits)) return false;
      if (virtual_host_ < width_ && !is_virtual_host(values[virtual_host_]))
        values[virtual_host_] = {};
    }
    if (text.find('\\') == text.npos) return true;
    for (std::string_view& value : values) {
      if (value.find('\\') != value.npos) value = arena.keep(unescaped(value));
    }
    return true;
  }

  std::string explain(std::string_view text) const override {
    Arena arena;
    std::vector<std::string_view> values(width_);
    size_t most = 0;
    const Scanner* nearest = scanners_.data();
    for (const Scanner& scanner : scanners_) {
      if (const size_t fitted = scanner.scan(text, values.data(), arena); fitted > most) {
        most = fitted;
        nearest = &scanner;
      }
    }
    return fmt::format("it stops fitting the format at or just after ${}", nearest->name(most));
  }

  size_t width_;
  size_t virtual_host_;  // The place of the key that a preset's later formats guess at.
  std::vector<Scanner> scanners_;
};

}  // namespace

std::unique_ptr<Format> make_common(const Schema& /*schema*/,
                                    const std::vector<std::string>& keys) {
  return std::make_unique<AccessLog>(std::vector{kCommon}, keys);
}

std::unique_ptr<Format> make_combined(const Schema& /*schema*/,
                                      const std::vector<std::string>& keys) {
  return std::make_unique<AccessLog>(std::vector{kCombined}, keys);
}

std::unique_ptr<Format> make_log_format(const Schema& schema,
                                        const std::vector<std::string>& keys) {
  insist(!schema.log_formats.empty(), "give the format string itself with --log-format");
  return std::make_unique<AccessLog>(schema.log_formats, keys);
}

}  // namespace sketchdb
