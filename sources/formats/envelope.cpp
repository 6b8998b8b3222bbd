#include "sources/formats/envelope.h"

#include "model/insist.h"
#include "model/text.h"
#include "sources/formats/fragments.h"

namespace sketchdb {
namespace {

using ReadFragments = void (*)(std::string_view, Arena&, std::vector<Fragment>&);

class Envelope final : public Format {
 public:
  Envelope(std::string name, ReadFragments read, std::unique_ptr<Format> inner)
      : name_(std::move(name)), read_(read), inner_(std::move(inner)) {}

  // The inner format gets one line for each of ours, so that numbers stay true: a blank one for a
  // partial piece, and the joined line at its final piece.
  void parse(std::string_view lines, LineHandler& handler) override {
    const std::vector<Fragment>& fragments = split(lines);
    std::array<const Fragment*, 2> last{};
    for (const Fragment& piece : fragments) {
      if (piece.kind >= Fragment::kPartial) last[piece.on_stderr] = &piece;
    }
    std::array<std::string, 2> open;
    for (const Fragment& piece : fragments) {
      std::string& joined = open[piece.on_stderr];
      if (piece.kind == Fragment::kMalformed) {
        parse_inner(handler);
        handler.reject(piece.line, Reason::kFormatMismatch,
                       "it is not a line of a " + name_ + " log");
      } else if (piece.kind == Fragment::kPartial && last[piece.on_stderr] == &piece) {
        parse_inner(handler);
        handler.reject(piece.line, Reason::kLineTooLong,
                       "its last piece did not come within 1 MiB, or before the end");
      } else {
        if (piece.kind == Fragment::kPartial) joined += piece.content;
        if (piece.kind == Fragment::kFinal)
          unwrapped_.append(std::exchange(joined, {})).append(piece.content);
        unwrapped_ += '\n';
      }
    }
    parse_inner(handler);
  }

  size_t settled_size(std::string_view lines) override {
    std::array<bool, 2> open{};
    size_t settled = 0;
    for (const Fragment& piece : split(lines)) {
      if (piece.kind >= Fragment::kPartial)
        open[piece.on_stderr] = piece.kind == Fragment::kPartial;
      if (!open[0] && !open[1]) settled = static_cast<size_t>(piece.line.end() - lines.begin()) + 1;
    }
    return std::min(settled, lines.size());
  }

  bool is_record(std::string_view text) override {
    const std::string padded = std::string(text).append(kParserPadding, ' ');
    const std::string_view lines(padded.data(), text.size());
    if (text.empty() || settled_size(lines) != text.size()) return false;
    std::string joined;
    for (const Fragment& piece : fragments_) {
      if (piece.on_stderr != fragments_.back().on_stderr) continue;
      joined += piece.content;
      if (piece.kind == Fragment::kFinal && &piece != &fragments_.back()) joined.clear();
    }
    return fragments_.back().kind == Fragment::kFinal && inner_->is_record(joined);
  }

  // Rejected lines are given as the inner format saw them.
  std::vector<std::string> keys_in(std::string_view line) const override {
    return inner_->keys_in(line);
  }
  std::optional<std::vector<std::string>> all_keys() const override { return inner_->all_keys(); }

 private:
  const std::vector<Fragment>& split(std::string_view lines) {
    fragments_.clear();
    arena_.clear();
    read_(lines, arena_, fragments_);
    return fragments_;
  }

  void parse_inner(LineHandler& handler) {
    const size_t size = unwrapped_.size();
    unwrapped_.append(kParserPadding, '\n');
    inner_->parse({unwrapped_.data(), size}, handler);
    unwrapped_.clear();
  }

  std::string name_;
  ReadFragments read_;
  std::unique_ptr<Format> inner_;
  Arena arena_;
  std::vector<Fragment> fragments_;
  std::string unwrapped_;
};

}  // namespace

std::unique_ptr<Format> wrap_in_envelope(const std::string& name, std::unique_ptr<Format> inner) {
  insist(name == "docker" || name == "cri", "unknown envelope {}; choose from docker, cri",
         quote(name));
  return std::make_unique<Envelope>(name, name == "docker" ? read_docker : read_cri,
                                    std::move(inner));
}

}  // namespace sketchdb
