#include "sources/stream_reader.h"

#include <utility>

#include "sources/recognise.h"

namespace sketchdb {

StreamReader::StreamReader(File file, bool as_pipe, Origin origin, Format& format, Ledger& ledger)
    : content_(std::move(file), as_pipe),
      rereadable_(content_.is_regular()),
      origin_(std::make_shared<Origin>(std::move(origin))),
      format_(format),
      ledger_(ledger) {
  if (!rereadable_) start(new_stream_name("pipe"), {});
}

void StreamReader::start(std::string stream, Fingerprint counted) {
  origin_ = std::make_shared<Origin>(
      Origin{origin_->name, origin_->reading, std::move(stream), known_lines_});
  lines_.emplace(content_, std::move(counted), format_);
}

// A file that has given nothing yet may since have been read under another name.
bool StreamReader::needs_recognising() const {
  if (!rereadable_) return false;
  return !lines_ || lines_->counted().offset() == 0 ||
         ledger_.has_moved_on(stream(), lines_->counted().offset());
}

bool StreamReader::recognise() {
  lines_.reset();
  vetted_ = false;
  content_.restart();
  Recognition known = sketchdb::recognise(
      content_, [&](const std::string& family) { return ledger_.streams_like(family); });
  known_lines_ = known.lines;
  const bool is_known = !known.stream.empty();
  if (!known.covered)
    start(is_known ? known.stream : new_stream_name("file"), std::move(known.counted));
  return is_known;
}

void StreamReader::book(uint64_t from, Chunk& chunk) {
  const Fingerprint& counted = lines_->counted();
  ledger_.advance(stream(), from,
                  rereadable_ ? counted.position() : Position{counted.offset(), {}, {}, {}});
  chunk.origin = origin_;
}

Poll StreamReader::next(Chunk& chunk) try {
  if (!lines_) return Poll::kDone;
  if (rereadable_ && !std::exchange(vetted_, true)) content_.vet();
  const uint64_t from = lines_->counted().offset();
  const Poll poll = lines_->next(chunk);
  book(from, chunk);
  return poll;
} catch (const Error&) {
  lines_.reset();
  throw;
}

StreamReader::LastLine StreamReader::take_last_line(Chunk& chunk) {
  if (!lines_ || !lines_->holds_last_line()) return LastLine::kNone;
  // A pipe's last words cannot be read again later, so they are taken or rejected now.
  if (rereadable_ && lines_->last_line_is_torn()) return LastLine::kTorn;
  const uint64_t from = lines_->counted().offset();
  lines_->take_last_line(chunk);
  book(from, chunk);
  return LastLine::kTaken;
}

}  // namespace sketchdb
