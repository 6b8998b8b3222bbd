#include "sources/formats/fragments.h"

#include "sources/formats/lines.h"
#include "sources/formats/ndjson.h"

namespace sketchdb {
namespace {

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

Fragment fragment(std::string_view line, std::string_view stream, bool final,
                  std::string_view content) {
  if (stream != "stdout" && stream != "stderr") return {line, Fragment::kMalformed, false, {}};
  return {line, final ? Fragment::kFinal : Fragment::kPartial, stream == "stderr", content};
}

class DockerLines final : public LineHandler {
 public:
  DockerLines(std::string_view lines, Arena& arena, std::vector<Fragment>& fragments)
      : rest_(lines), arena_(arena), fragments_(fragments) {}

  void take(const Records& records) override {
    for (size_t row = 0; row < records.size(); ++row) {
      std::string_view log = records.values(row)[0];
      const bool final = log.ends_with('\n');
      if (final) log.remove_suffix(1);
      const bool one_line = (final || !log.empty()) && log.find('\n') == log.npos;
      fragments_.push_back(fragment(take_line(rest_), one_line ? records.values(row)[1] : "", final,
                                    arena_.keep(log)));
    }
  }
  void reject(std::string_view /*line*/, Reason /*reason*/, std::string_view /*detail*/) override {
    fragments_.push_back({take_line(rest_), Fragment::kMalformed, false, {}});
  }
  void blank() override { fragments_.push_back({take_line(rest_), Fragment::kBlank, false, {}}); }

 private:
  std::string_view rest_;
  Arena& arena_;
  std::vector<Fragment>& fragments_;
};

}  // namespace

// TIME STREAM TAGS CONTENT, where the first tag is P for a partial line or F for a final one.
void read_cri(std::string_view lines, Arena& /*arena*/, std::vector<Fragment>& fragments) {
  while (!lines.empty()) {
    const std::string_view line = take_line(lines);
    if (content_of(line).empty()) {
      fragments.push_back({line, Fragment::kBlank, false, {}});
      continue;
    }
    std::string_view rest = line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
    rest.remove_prefix(static_cast<size_t>(content_of(line).data() - line.data()));
    take_word(rest);
    const std::string_view stream = take_word(rest);
    const std::string_view tags = take_word(rest);
    const std::string_view tag = tags.substr(0, tags.find(':'));
    fragments.push_back(fragment(line, tag == "P" || tag == "F" ? stream : "", tag == "F", rest));
  }
}

// {"log": CONTENT, "stream": STREAM}, where only a final piece ends in a newline.
void read_docker(std::string_view lines, Arena& arena, std::vector<Fragment>& fragments) {
  thread_local const std::unique_ptr<Format> json = make_ndjson({}, {"log", "stream"});
  DockerLines handler(lines, arena, fragments);
  json->parse(lines, handler);
}

}  // namespace sketchdb
