// Random values are written through random format strings, as nginx and Apache would, and read
// back.

#include <doctest/doctest.h>

#include <random>
#include <utility>

#include "sources/formats/format.h"

namespace sketchdb {
namespace {

using Texts = std::vector<std::string>;

// Nothing for a line that was rejected or blank.
class Reader final : private LineHandler {
 public:
  Reader(const std::string& format, const Texts& keys, const std::string& envelope = "") {
    Schema schema;
    schema.set_log_formats({format});
    schema.envelope = envelope;
    format_ = make_format(schema, keys);
  }

  // The text gets the least padding that it is promised, so that a sanitizer sees a read past it.
  std::vector<Texts> read(std::string_view text, char beyond) {
    std::vector<char> padded(text.size() + kParserPadding, beyond);
    format_->parse({padded.data(), text.copy(padded.data(), text.size())}, *this);
    return std::exchange(rows_, {});
  }

 private:
  void take(const Records& records) override {
    for (size_t row = 0; row < records.size(); ++row)
      rows_.emplace_back(records.values(row), records.values(row) + records.width());
  }
  void reject(std::string_view /*line*/, Reason /*reason*/, std::string_view /*detail*/) override {
    blank();
  }
  void blank() override { rows_.emplace_back(); }

  std::unique_ptr<Format> format_;
  std::vector<Texts> rows_;
};

struct Variable {
  std::string key;
  std::string directive;  // Apache's; empty if it has none.
  Texts values;           // None for free text, which needs quotes.
};

const std::vector<Variable> kVariables{
    {"remote_addr", "%a", {"192.0.2.7", "2001:db8::1", "client.example"}},
    {"time_local", "", {"01/Jun/2026:12:00:07 +0000"}},
    {"time", "%{%F %T}t", {"2026-06-01 12:00:07"}},
    {"status", "%>s", {"200", "009", "-"}},
    {"body_bytes_sent", "%b", {"0", "-", "123456789012"}},
    {"request", "%r", {"GET /a?b=c HTTP/1.1", "POST /a b HTTP/2.0", "-"}},
    {"host", "%V", {"shop.example", "[::1]", "_"}},
    {"upstream_addr", "", {"-", "10.0.1.4:80", "10.0.1.4:80, unix:/s : 10.0.1.5:80"}},
    {"upstream_status", "", {"-", "502, 200", "- : 200"}},
    {"http_x_forwarded_for", "%{X-Forwarded-For}i", {"-", "::1, 192.0.2.7", "192.0.2.7,::2"}},
    {"http_user_agent", "%{User-Agent}i", {}},
    {"cookie_id", "%{id}C", {}},
};

class RandomLog {
 public:
  explicit RandomLog(unsigned seed) : random_(seed), apache_(seed % 2 == 1) {
    std::vector<Variable> all = kVariables;
    std::ranges::shuffle(all, random_);
    for (const Variable& variable : all) {
      if ((apache_ && variable.directive.empty()) || (!keys.empty() && below(4) == 0)) continue;
      const std::string quote = variable.values.empty() || below(3) == 0 ? "\"" : "";
      const std::string gap = keys.empty() ? "> " : pick({" ", " ", "\t", "|", " - ", " k="});
      parts_.push_back({variable, gap + quote, quote});
      keys.push_back(variable.key);
      format += gap + quote;
      format +=
          apache_ ? variable.directive : pick({"$" + variable.key, "${" + variable.key + "}"});
      format += quote;
    }
  }

  std::string line(Texts& values) {
    std::string text;
    for (const auto& [variable, before, after] : parts_) {
      std::string& value = values.emplace_back();
      if (!variable.values.empty()) value = pick(variable.values);
      for (size_t size = variable.values.empty() ? below(40) : 0; size > 0; --size)
        value += pick({"a", " ", "\"", "\\", "x41", "é", "\t", "\n", "|", "[", ", ", " - "});
      text.append(before).append(escaped(value)).append(after);
    }
    return text;
  }

  size_t below(size_t end) { return random_() % end; }
  std::string pick(const Texts& texts) { return texts[below(texts.size())]; }

  std::string format;
  Texts keys;

 private:
  std::string escaped(const std::string& value) const {
    const std::string_view digits = apache_ ? "0123456789abcdef" : "0123456789ABCDEF";
    std::string text;
    for (const char c : value) {
      const auto byte = static_cast<uint8_t>(c);
      const size_t special = std::string_view("\"\\\t\n").find(c);
      if (special == std::string_view::npos && byte < 0x7f) {
        text += c;
      } else if (apache_ && byte < 0x7f) {
        text += {'\\', "\"\\tn"[special]};
      } else {
        text += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
      }
    }
    return text;
  }

  struct Part {
    Variable variable;
    std::string before;
    std::string after;
  };

  std::mt19937 random_;
  bool apache_;
  std::vector<Part> parts_;
};

TEST_CASE("what a format string writes is read back") {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    RandomLog log(seed);
    Reader reader(log.format, log.keys);
    for (int i = 0; i < 10; ++i) {
      Texts values;
      const std::string line = log.line(values);
      INFO(log.format, "\n", line);
      REQUIRE(reader.read(line, '"') == std::vector<Texts>(1, values));
    }
  }
}

TEST_CASE("a damaged line is read as it would be alone, whatever lies beyond it") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    RandomLog log(seed);
    const bool wrapped = seed % 3 == 0;
    Reader reader(log.format, log.keys, wrapped ? "cri" : "");
    std::string all;
    std::vector<Texts> alone;
    for (int i = 0; i < (seed < 6 ? 600 : 30); ++i) {
      Texts values;
      std::string line = (wrapped ? "0 stdout F " : "") + log.line(values);
      line.replace(log.below(line.size()), log.below(2) == 0 ? 1 : line.size(),
                   log.pick({"\"", "\\", "\\x", " ", "\xff", "\xc3", " [", "1"}));
      INFO(log.format, "\n", line);
      alone.push_back(reader.read(line, '"').at(0));
      for (const char beyond : {' ', '1', '\\'})
        REQUIRE(reader.read(line, beyond).at(0) == alone.back());
      all += line + "\n";
    }
    REQUIRE(reader.read(all, ']') == alone);
  }
}

}  // namespace
}  // namespace sketchdb
