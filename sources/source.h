// A source hands out chunks of whole lines, and says how far its streams have been read. One thread
// at a time.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/position.h"
#include "sketches/error.h"

namespace sketchdb {

constexpr size_t kLongestLine = size_t{1} << 20U;
constexpr size_t kShownOfLongLine = 1000;

// Where some lines come from.
struct Origin {
  std::string name;    // For messages.
  size_t reading = 0;  // Which of the pipeline's schemas reads them.
  std::string stream;  // Or the start of the names of several, which one good line then proves.
  uint64_t lines = 0;  // Before the next chunk. Whoever numbers the lines keeps it up.
};

// The least stays in the second-level cache between reading, hashing and parsing.
constexpr size_t kLeastChunk = size_t{1} << 18U;
constexpr size_t kLargestChunk = size_t{1} << 22U;

// Of a line that came in a message.
struct Postmark {
  Time time = kStartOfTime;  // Stands in for a missing one, unless it is this.
  int32_t partition = 0;
  int64_t offset = 0;
};

struct Chunk {
  size_t wanted_size = kLeastChunk;
  std::unique_ptr<char[]> buffer;  // Reused from one chunk to the next.
  std::string_view lines;          // In `buffer`, with room for a parser to read past them.
  bool too_long = false;           // `lines` is then the start of one line past the limit.
  std::shared_ptr<Origin> origin;
  std::vector<Postmark> postmarks;  // None, or one for each line.

  // Room for the largest chunk and one more line. Only the part that is used takes memory.
  char* space() {
    if (!buffer) buffer = std::make_unique_for_overwrite<char[]>(kLargestChunk + 2 * kLongestLine);
    return buffer.get();
  }
};

// What has been read since the last commit must be dropped, and read again from the stored
// positions.
class StartOver : public Error {
 public:
  using Error::Error;
};

enum class Poll : uint8_t { kReady, kIdle, kDone };

// Finds the stored streams that content with a given first line could belong to.
using StreamLookup = std::function<std::vector<Stream>(const std::string& family)>;

class Source {
 public:
  virtual ~Source() = default;

  // Waits for a moment at most, and is then idle.
  virtual Poll next(Chunk& chunk) = 0;

  // The input of all chunks since the last call, with one range for each stream.
  virtual std::vector<Range> take_ranges() = 0;

  // The input that it knows to have lost since the last call.
  virtual std::vector<Gap> take_gaps() { return {}; }
};

}  // namespace sketchdb
