#include "sources/follower.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "model/text.h"

namespace sketchdb {
namespace {

using namespace std::chrono_literals;

constexpr auto kLongestDrain = 10s;
constexpr auto kRetryAfterFailure = 1s;
constexpr auto kLongestStall = 5s;  // Of a program that is compressing a log.
// Recognising a large file reads all of it, so that is given at most this share of the time. A log
// and its copy would otherwise take their stream from each other at every chunk.
constexpr int kPausePerRecognition = 10;

}  // namespace

Follower::Follower(FollowerOptions options, const std::atomic<bool>& stop)
    : options_(std::move(options)), stop_(stop), ledger_(options_.lookup) {}

void Follower::complain(Watched& file, const std::string& message) const {
  if (std::exchange(file.complaint, message) != message) options_.complain(message);
}

void Follower::open(Watched& file) try {
  if (is_part_of_database(file.listed.path, options_.database)) {
    file.finished = file.listed.state;
    return;
  }
  File opened(file.listed.path, O_RDONLY | O_NONBLOCK);
  if (status_of(opened).id != file.listed.id) return;  // It was renamed since it was listed.
  FollowedGlobs& globs = options_.globs[file.globs];
  file.reader = std::make_unique<StreamReader>(std::move(opened), false,
                                               Origin{file.listed.path, globs.reading, {}, 0},
                                               *globs.format, ledger_);
} catch (const Error& error) {
  const bool moved = access(file.listed.path.c_str(), F_OK) != 0;
  if (!moved) complain(file, error.what());
}

void Follower::watch(const ListedFile& listed, size_t globs) {
  const auto [entry, is_new] = files_.try_emplace(listed.id);
  Watched& file = entry->second;
  if (!is_new && file.has_name) return;  // An earlier glob or link has it.
  file.named_at = Timer::now();
  if (!file.reader) file.globs = globs;
  const bool was_named = file.reader && !file.listed.rotated;
  file.listed = listed;
  file.listed.rotated = listed.rotated && !was_named;
  file.has_name = true;
  if (!file.reader && listed.state != file.finished) open(file);
}

void Follower::list() {
  for (auto& [id, file] : files_) file.has_name = false;
  for (const bool rotated : {false, true}) {
    for (size_t i = 0; i < options_.globs.size(); ++i) {
      for (const std::string& pattern : options_.globs[i].patterns) {
        const std::vector<ListedFile> found = rotated ? list_rotated(pattern) : list_files(pattern);
        for (const ListedFile& listed : found) watch(listed, i);
        if (rotated) continue;
        // Rotation leaves a log's name empty for a moment, so one miss means nothing.
        uint64_t& misses = misses_[pattern];
        misses = found.empty() ? misses + 1 : 0;
        if (misses == 2)
          options_.complain(fmt::format("no readable file matches {} for now", quote(pattern)));
      }
    }
  }
}

void Follower::look_at(Watched& file) try {
  file.before = std::exchange(
      file.now, file.reader ? status_of(file.reader->content().file()).state : file.listed.state);
  if (file.now != file.before) {
    file.changed_at = Timer::now();
    file.retry_at = {};
  }
  if (file.now.size < file.before.size) file.recognise_at = {};
  if (deadline_) file.before = file.now;
} catch (const Error& error) {  // A network file system forgets files that are still open.
  complain(file, error.what());
  file.reader.reset();
}

void Follower::poll() {
  next_poll_ = Timer::now() + options_.poll_interval;
  list();
  turns_.clear();
  for (auto& [id, file] : files_) {
    look_at(file);
    if (is_pending(file)) turns_.push_back(id);
  }
  std::ranges::sort(turns_, std::greater(), [&](FileId id) { return files_[id].now.modified; });
  tidy();
}

bool Follower::is_abandoned(const Watched& file) const {
  return !file.has_name &&
         Timer::now() - std::max(file.named_at, file.changed_at) > options_.patience;
}

bool Follower::is_pending(const Watched& file) const {
  return file.reader && (file.now != file.finished || is_abandoned(file)) &&
         (deadline_ || Timer::now() >= file.retry_at);
}

bool Follower::is_history(const Watched& file) const {
  return file.listed.rotated && file.now.modified < options_.rotated_since();
}

void Follower::tidy() {
  const size_t dropped = std::erase_if(
      files_, [](const auto& entry) { return !entry.second.has_name && !entry.second.reader; });
  std::set<std::string> in_use;
  std::vector<uint64_t> lags(options_.globs.size());
  for (const auto& [id, file] : files_) {
    if (!file.reader) continue;
    if (dropped > 0) in_use.insert(file.reader->stream());
    if (file.now != file.finished)
      lags[file.globs] +=
          file.now.size - std::min(file.now.size, file.reader->content().raw_offset());
  }
  if (dropped > 0) ledger_.forget_all_but(in_use);
  for (size_t i = 0; i < lags.size(); ++i) {
    if (options_.globs[i].lag != nullptr) *options_.globs[i].lag = lags[i];
  }
}

// Returns whether the file is to be read now.
bool Follower::recognise(Watched& file) {
  const Timer::time_point start = Timer::now();
  if (start < file.recognise_at && !deadline_) return false;
  const bool known = file.reader->recognise();
  file.recognise_at = Timer::now() + kPausePerRecognition * (Timer::now() - start);
  if (known || !is_history(file)) return true;
  file.finished = file.now;
  file.reader.reset();
  return false;
}

// Reads only what was there at the last poll too. Between its copy and its truncation, logrotate
// discards lines, and counting some of them by luck would leave a total that no file accounts for.
bool Follower::read(Watched& file, Chunk& chunk) {
  StreamReader& reader = *file.reader;
  const bool at_rest = file.now == file.before;
  // Asked once, since a file of a byte or two may yet turn out to be compressed.
  const bool compressed = reader.content().is_compressed();
  if (compressed && !at_rest) return false;
  if (reader.needs_recognising() && !recognise(file)) return false;
  reader.content().read_no_further_than(std::min(file.now.size, file.before.size));
  const Poll poll = reader.next(chunk);
  if (poll == Poll::kIdle) turns_.push_back(file.listed.id);
  if (poll != Poll::kDone || !at_rest) return poll == Poll::kReady;

  file.finished = file.now;
  file.complaint.clear();
  if (!compressed && !is_abandoned(file)) return false;
  const bool taken = reader.take_last_line(chunk) == StreamReader::LastLine::kTaken;
  file.reader.reset();
  return taken;
}

void Follower::fail(Watched& file, const Error& error) {
  const bool being_written = dynamic_cast<const CutShort*>(&error) != nullptr &&
                             Timer::now() - file.changed_at < kLongestStall;
  file.retry_at = Timer::now() + (being_written ? kLongestStall : kRetryAfterFailure);
  if (being_written) return;
  if (!is_history(file))
    complain(file, fmt::format("{}: {}", printable(file.listed.path), error.what()));
  // Bad content stays bad until the file changes, but a failed read is worth another try.
  if (dynamic_cast<const FileError*>(&error) == nullptr) file.finished = file.now;
  if (is_abandoned(file)) file.reader.reset();
}

Poll Follower::next(Chunk& chunk) {
  if (!deadline_ && (stop_ || Timer::now() >= next_poll_)) {
    if (stop_) deadline_ = Timer::now() + kLongestDrain;
    poll();
  }
  while (!turns_.empty() && (!deadline_ || Timer::now() < *deadline_)) {
    Watched& file = files_[turns_.front()];
    turns_.pop_front();
    try {
      if (!read(file, chunk)) continue;
      if (file.reader) turns_.push_back(file.listed.id);
      return Poll::kReady;
    } catch (const ContentReplaced&) {
      file.recognise_at = {};
      turns_.push_back(file.listed.id);
    } catch (const Error& error) {
      fail(file, error);
    }
  }
  return deadline_ ? Poll::kDone : Poll::kIdle;
}

}  // namespace sketchdb
