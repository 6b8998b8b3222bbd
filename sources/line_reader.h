// Cuts one stream's content into chunks of whole lines, in flat memory however long a line is.
#pragma once

#include <exception>

#include "sources/content.h"
#include "sources/fingerprint.h"
#include "sources/formats/format.h"
#include "sources/source.h"

namespace sketchdb {

class LineReader {
 public:
  // `content` stands after the part that `counted` covers. It and `format` must outlive this.
  LineReader(Content& content, Fingerprint counted, Format& format)
      : content_(content),
        counted_(std::move(counted)),
        format_(format),
        in_counted_line_(counted_.mid_line()) {}

  // Is done at the end of the content for now; a last line without a newline is held back.
  Poll next(Chunk& chunk);

  bool holds_last_line() const;
  bool last_line_is_torn() const;
  void take_last_line(Chunk& chunk);

  // Covers all that has been handed out, and no more.
  const Fingerprint& counted() const { return counted_; }

 private:
  void check_start(std::string_view start) const;
  // Returns what is left of `lines` once the end of a line that was counted before is dropped.
  std::string_view hand_out(std::string_view lines);

  Content& content_;
  Fingerprint counted_;
  Format& format_;
  std::string carry_;     // Read, but not yet a whole line or record.
  bool in_counted_line_;  // The line under way was taken, or rejected as too long, already.
  bool discarding_ = false;
  std::exception_ptr fault_;
};

}  // namespace sketchdb
