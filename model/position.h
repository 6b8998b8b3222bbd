// Where a stream of input stands. Storing this with the cells is what counts each line once.
#pragma once

#include <string>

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

// The input from offset `from` up to `to`.
struct Range {
  std::string stream;
  uint64_t from = 0;
  Position to;
};

// Events that existed in this span of time, and whose cells were lost.
struct Gap {
  Span times;
  std::string cause;
};

}  // namespace sketchdb
