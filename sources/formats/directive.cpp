#include "sources/formats/directive.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "model/insist.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr std::string_view kBetweenWords = " \t\r\n;";

struct Word {
  std::string text;
  char quote = 0;

  bool has_variable() const { return text.find_first_of("$%") != text.npos; }
};

// Takes `text` up to the first unescaped one of `ends`. Both servers know these escapes.
std::string take_until(std::string_view& text, std::string_view ends) {
  constexpr std::string_view kLetters = "\"'\\tn";
  constexpr std::string_view kMeanings = "\"'\\\t\n";
  std::string out;
  while (!text.empty() && ends.find(text[0]) == ends.npos) {
    const size_t escape = text[0] == '\\' && text.size() > 1 ? kLetters.find(text[1]) : text.npos;
    const bool continued = text.starts_with("\\\n");
    if (!continued) out += escape == text.npos ? text[0] : kMeanings[escape];
    text.remove_prefix(continued || escape != text.npos ? 2 : 1);
  }
  return out;
}

// Nothing unless each quote that opens a word also ends it.
std::optional<std::vector<Word>> words_of(std::string_view text) {
  std::vector<Word> words;
  while (!text.empty()) {
    if (kBetweenWords.find(text[0]) != text.npos || text.starts_with("\\\n")) {
      text.remove_prefix(1);
    } else if (text[0] == '#') {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (const char quote = text[0]; quote == '"' || quote == '\'') {
      text.remove_prefix(1);
      words.push_back({take_until(text, {&quote, 1}), quote});
      if (text.empty() || (text.size() > 1 && kBetweenWords.find(text[1]) == text.npos)) return {};
      text.remove_prefix(1);
    } else {
      words.push_back({take_until(text, kBetweenWords), 0});
    }
  }
  return words;
}

// `"$a" "$b"` is a bare format, but `'$a ' '$b'` and `"%h %t" short` are pieces of a directive.
bool are_pieces(const std::vector<Word>& words, std::string_view text) {
  const auto with_variables = std::ranges::count_if(words, &Word::has_variable);
  return with_variables > 0 &&
         std::ranges::none_of(words,
                              [](const Word& w) { return w.has_variable() && w.quote == 0; }) &&
         (with_variables == 1 || std::ranges::count(words, '\'', &Word::quote) > 0 ||
          text.find("\\\"") != text.npos);
}

}  // namespace

std::string format_in_directive(std::string_view text) {
  text = trimmed(text);
  const std::string name = lower_case(text.substr(0, text.find_first_of(kBetweenWords)));
  const bool apache = name == "logformat" || name == "customlog";
  const bool directive = apache || name == "log_format";
  std::optional<std::vector<Word>> words = words_of(text);
  insist(words || !directive,
         "the quotes in the log format do not pair up; check that the shell left them alone");
  if (!words || !(directive || are_pieces(*words, text))) return take_until(text, {});

  // The word after these is the format's name, or the log's path.
  if (words->size() > 2 &&
      (name == "customlog" || (!apache && directive && !(*words)[1].has_variable())))
    words->erase(words->begin() + 1);
  std::string format;
  for (const Word& word : *words) {
    if (word.has_variable() || (word.quote != 0 && !apache)) format += word.text;
  }
  return format;
}

}  // namespace sketchdb
