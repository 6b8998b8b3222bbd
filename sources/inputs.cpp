#include "sources/inputs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "model/text.h"
#include "sources/recognise.h"

namespace sketchdb {

std::vector<std::optional<uint64_t>> check_inputs(const std::vector<std::string>& paths) {
  std::vector<std::optional<uint64_t>> sizes;
  for (const std::string& path : paths) {
    struct stat status{};
    if (path != "-" && (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0)) {
      fail_on_file("read", path);
    }
    if (S_ISDIR(status.st_mode))
      throw Error(printable(path) + " is a folder; name the files in it");
    sizes.push_back(S_ISREG(status.st_mode) ? std::optional<uint64_t>(status.st_size)
                                            : std::nullopt);
  }
  return sizes;
}

Inputs::Inputs(std::vector<std::string> paths, std::unique_ptr<Format> format, StreamLookup lookup,
               const std::atomic<bool>& stop)
    : paths_(std::move(paths)),
      format_(std::move(format)),
      lookup_(std::move(lookup)),
      stop_(stop) {
  for (const std::optional<uint64_t> size : check_inputs(paths_)) {
    sized_ = sized_ && size;
    starts_.push_back(starts_.back() + size.value_or(0));
  }
}

std::vector<Stream> Inputs::streams_like(const std::string& family) {
  std::vector<Stream> streams = lookup_(family);
  std::erase_if(streams, [&](const Stream& stream) { return reached_.contains(stream.name); });
  for (const auto& [name, position] : reached_) {
    if (position.family == family || position.marks.empty()) streams.push_back({name, position});
  }
  return streams;
}

void Inputs::open(const std::string& path) {
  const bool piped = path == "-";
  origin_ = std::make_shared<Origin>(Origin{piped ? "stdin" : path, {}, 0});
  Content content(piped ? File::standard_input() : File(path, O_RDONLY));
  rereadable_ = !piped && content.is_regular();
  Recognition known;
  if (rereadable_)
    known = recognise(content, [&](const std::string& family) { return streams_like(family); });
  report_.known_lines += known.lines;
  if (known.covered) return;
  origin_->stream =
      known.stream.empty() ? new_stream_name(rereadable_ ? "file" : "pipe") : known.stream;
  origin_->lines = known.lines;
  recorded_ = known.counted.offset();
  at_end_ = false;
  reader_.emplace(std::move(content), std::move(known.counted), *format_);
}

void Inputs::record_progress() {
  if (!reader_ || reader_->counted().offset() == recorded_) return;
  const Fingerprint& counted = reader_->counted();
  const std::string& stream = origin_->stream;
  Range& range = ranges_.try_emplace(stream, Range{stream, recorded_, {}}).first->second;
  recorded_ = counted.offset();
  range.to = {recorded_, {}, {}, {}};
  if (rereadable_) range.to = reached_[stream] = counted.position();
}

void Inputs::close() {
  record_progress();
  reader_.reset();
}

Poll Inputs::read(LineReader& reader, Chunk& chunk) {
  if (at_end_) return Poll::kDone;
  if (!stop_) {
    const Poll poll = reader.next(chunk);
    bytes_done_ = starts_[opened_ - 1] + reader.content().raw_offset();
    if (poll != Poll::kDone) return poll;
  } else if (rereadable_) {
    report_.interrupted = true;
    return Poll::kDone;
  }
  at_end_ = true;
  if (!reader.holds_last_line()) return Poll::kDone;
  // A pipe's last words cannot be read again later, so they are taken or rejected now.
  if (rereadable_ && reader.last_line_is_torn()) {
    report_.unfinished.push_back(origin_->name);
    return Poll::kDone;
  }
  reader.take_last_line(chunk);
  return Poll::kReady;
}

Poll Inputs::next(Chunk& chunk) {
  while (reader_ || (opened_ < paths_.size() && !stop_)) {
    try {
      if (!reader_) open(paths_[opened_++]);
      const Poll poll = reader_ ? read(*reader_, chunk) : Poll::kDone;
      chunk.origin = origin_;
      if (poll != Poll::kDone) return poll;
    } catch (const Error& error) {  // The other inputs are still worth reading.
      report_.failures.push_back(fmt::format("{}: {}", printable(origin_->name), error.what()));
    }
    close();
  }
  if (opened_ < paths_.size()) report_.interrupted = true;
  return Poll::kDone;
}

std::vector<Range> Inputs::take_ranges() {
  record_progress();
  std::vector<Range> ranges;
  for (auto& [stream, range] : std::exchange(ranges_, {})) ranges.push_back(std::move(range));
  return ranges;
}

std::optional<double> Inputs::progress() const {
  if (!sized_ || starts_.back() == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(bytes_done_) / static_cast<double>(starts_.back()));
}

}  // namespace sketchdb
