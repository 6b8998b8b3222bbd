#include "sources/inputs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "model/text.h"

namespace sketchdb {
namespace {

std::string name_of(const std::string& path) { return path == "-" ? "stdin" : path; }

}  // namespace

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
               const std::atomic<bool>& stop, size_t reading)
    : paths_(std::move(paths)),
      format_(std::move(format)),
      ledger_(std::move(lookup)),
      stop_(stop),
      reading_(reading) {
  for (const std::optional<uint64_t> size : check_inputs(paths_)) {
    sized_ = sized_ && size;
    starts_.push_back(starts_.back() + size.value_or(0));
  }
}

void Inputs::open(const std::string& path) {
  const bool piped = path == "-";
  at_end_ = false;
  StreamReader& reader =
      reader_.emplace(piped ? File::standard_input() : File(path, O_RDONLY), piped,
                      Origin{name_of(path), reading_, {}, 0}, *format_, ledger_);
  if (reader.needs_recognising()) reader.recognise();
  report_.known_lines += reader.known_lines();
}

Poll Inputs::read(StreamReader& reader, Chunk& chunk) {
  if (at_end_) return Poll::kDone;
  if (!stop_) {
    const Poll poll = reader.next(chunk);
    bytes_done_ = starts_[opened_ - 1] + reader.content().raw_offset();
    if (poll != Poll::kDone) return poll;
  } else if (reader.is_rereadable()) {
    report_.interrupted = true;
    return Poll::kDone;
  }
  at_end_ = true;
  const StreamReader::LastLine last = reader.take_last_line(chunk);
  if (last == StreamReader::LastLine::kTorn) report_.unfinished.push_back(paths_[opened_ - 1]);
  return last == StreamReader::LastLine::kTaken ? Poll::kReady : Poll::kDone;
}

Poll Inputs::next(Chunk& chunk) {
  while (reader_ || (opened_ < paths_.size() && !stop_)) {
    try {
      if (!reader_) open(paths_[opened_++]);
      if (const Poll poll = read(*reader_, chunk); poll != Poll::kDone) return poll;
    } catch (const Error& error) {  // The other inputs are still worth reading.
      report_.failures.push_back(
          fmt::format("{}: {}", printable(name_of(paths_[opened_ - 1])), error.what()));
    }
    reader_.reset();
  }
  if (opened_ < paths_.size()) report_.interrupted = true;
  return Poll::kDone;
}

std::optional<double> Inputs::progress() const {
  if (!sized_ || starts_.back() == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(bytes_done_) / static_cast<double>(starts_.back()));
}

}  // namespace sketchdb
