// Where a stream of input stands. Storing this with the cells is what counts each line once.
#pragma once

#include <string>
#include <vector>

#include "model/time.h"

namespace sketchdb {

struct Position {
  uint64_t offset = 0;

  // A stream that is known by its content, as a file is, has these three as well.
  std::string family;  // A hash of its first line.
  std::string digest;  // A hash of all bytes before `offset`.
  std::string marks;   // Short hashes of its prefixes, at line ends that the content itself picks.
};

struct Stream {
  std::string name;
  Position position;
};

// Whether two streams are one, read to perhaps different offsets.
bool same_stream(const Stream& a, const Stream& b);

// A name that no other stream has.
std::string new_stream_name(std::string_view kind);

// A shipped file's stream is named SENDER/NAME, since two hosts can log the very same lines.
// Empty for any other stream.
std::string_view sender_of(std::string_view stream);
bool is_local_file(std::string_view stream);

// The numbering of a sender's batches is a stream too, named SENDER/outbox:ID.
constexpr std::string_view kOutboxInfix = "/outbox";
bool is_outbox(std::string_view stream);

// Some of a store's streams, in order of name: those that start with `prefix`, and those that
// `sender` was the last to move.
struct StreamFilter {
  std::string prefix;
  std::string sender;
  std::string after;
};

// The input from offset `from` up to `to`.
struct Range {
  std::string stream;
  uint64_t from = 0;
  Position to;
  size_t marks_kept = 0;  // Bytes left off the start of `to.marks`, which the stream has already.
};

// Whether a store that refused these ranges has them already, as after a lost reply.
bool stands_at_ends(const std::vector<Range>& ranges, const std::vector<Stream>& standing);

// Events that existed in this span of time, and whose cells were lost.
struct Gap {
  Span times;
  std::string cause;
};

}  // namespace sketchdb
