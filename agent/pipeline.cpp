#include "agent/pipeline.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

namespace sketchdb {
namespace {

using Timer = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kProgressInterval{200};
constexpr int kMostUsualThreads = 8;

struct Round {
  std::deque<CellTable> tables;    // One for each worker.
  std::deque<ChunkReport> chunks;  // In the order in which they were read.
  std::vector<Range> ranges;
  std::vector<Gap> gaps;
  size_t cells = 0;
  size_t memory = 0;
  size_t busy = 0;  // Chunks that are still being folded.
  Timer::time_point first_chunk_at;
  bool last = false;
};

size_t mean_cell_size(const Round& round) {
  size_t events = 0;
  for (const ChunkReport& chunk : round.chunks) events += chunk.tally.accepted;
  return events / (round.cells + 1);
}

class Pipeline {
 public:
  Pipeline(std::span<const Schema> readings, Source& source, Sink& sink,
           const PipelineOptions& options)
      : readings_(readings),
        calendar_(readings[0].timezone),
        source_(source),
        sink_(sink),
        options_(options),
        open_(new_round()) {}

  void run() {
    {
      std::vector<std::jthread> threads;
      guarded([&] {
        for (size_t i = 0; i < options_.threads; ++i) {
          threads.emplace_back([this, i] { guarded([&] { work(i); }); });
        }
        while (commit_next()) {
        }
      });
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <typename Task>
  void guarded(Task task) {
    try {
      task();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      changed_.notify_all();
    }
  }

  std::unique_ptr<Round> new_round() {
    auto round = std::make_unique<Round>();
    for (size_t i = 0; i < options_.threads; ++i)
      round->tables.emplace_back(CellMaker(readings_[0], 0, ++tables_made_, events_per_cell_));
    return round;
  }

  // Waiting here for the previous round's commit is what pushes back on the source.
  void close_round(std::unique_lock<std::mutex>& lock, bool last) {
    changed_.wait(lock, [&] { return !closed_ || failure_; });
    if (failure_) return;
    lock.unlock();  // The source may have to ask its server.
    std::vector<Range> ranges = source_.take_ranges();
    lock.lock();
    open_->ranges = std::move(ranges);
    open_->gaps = source_.take_gaps();
    open_->last = last;
    closed_ = std::exchange(open_, last ? nullptr : new_round());
    changed_.notify_all();
  }

  // Where times are shuffled, every round rewrites the same cells,
  // so longer rounds pay. Otherwise short ones keep the cells in the cache.
  size_t budget() const {
    return shuffled_ ? options_.round_budget * 5 / 2 : options_.round_budget;
  }

  bool is_due(const Round& round) const {
    return round.memory >= budget() ||
           (!round.chunks.empty() &&
            Timer::now() - round.first_chunk_at >= options_.flush_interval);
  }

  // Reads a chunk and books it into the open round. Null once there are no more.
  std::pair<Round*, ChunkReport*> next_chunk(Chunk& chunk) {
    const std::scoped_lock reading(source_mutex_);
    std::pair<Round*, ChunkReport*> booked;
    // A source that has thrown may be past lines that no chunk has, so no one else must ask it.
    guarded([&] { booked = read_chunk(chunk); });
    return booked;
  }

  std::pair<Round*, ChunkReport*> read_chunk(Chunk& chunk) {
    std::unique_lock lock(mutex_);
    while (open_ && !failure_) {
      if (is_due(*open_)) {
        close_round(lock, false);
        continue;
      }
      lock.unlock();
      const Poll poll = source_.next(chunk);
      lock.lock();
      if (poll == Poll::kDone) close_round(lock, true);
      if (poll != Poll::kReady) continue;
      if (open_->chunks.empty()) open_->first_chunk_at = Timer::now();
      ++open_->busy;
      return {open_.get(), &open_->chunks.emplace_back()};
    }
    return {};
  }

  void work(size_t index) {
    std::deque<Worker> workers;
    for (const Schema& reading : readings_)
      workers.emplace_back(reading, calendar_, options_.worker);
    Chunk chunk;
    for (;;) {
      const auto [round, report] = next_chunk(chunk);
      if (round == nullptr) return;
      CellTable& table = round->tables[index];
      const size_t before = table.memory();
      const size_t cells_before = table.size();
      *report = workers[chunk.origin->reading].fold(chunk, table);
      const size_t after = table.memory() + report->memory();
      // Workers that take turns at short chunks would each make a part of every cell.
      const bool roomy = options_.threads > 1 && after < before + budget() / (4 * options_.threads);
      chunk.wanted_size = roomy ? std::min(2 * chunk.wanted_size, kLargestChunk) : kLeastChunk;

      const std::scoped_lock lock(mutex_);
      round->memory = round->memory + after - before;
      round->cells += table.size() - cells_before;
      lines_ += report->tally.lines();
      if (--round->busy == 0 && round == closed_.get()) changed_.notify_all();
    }
  }

  // Returns false after the last round.
  bool commit_next() {
    std::unique_lock lock(mutex_);
    const bool ready = changed_.wait_for(
        lock, kProgressInterval, [&] { return failure_ || (closed_ && closed_->busy == 0); });
    if (failure_) return false;
    const uint64_t lines = lines_;
    const size_t open_cells = (open_ ? open_->cells : 0) + (closed_ ? closed_->cells : 0);
    Round* round = ready ? closed_.get() : nullptr;
    lock.unlock();
    if (options_.on_progress) options_.on_progress(lines, open_cells);
    if (round == nullptr) return true;

    const size_t events_per_cell = mean_cell_size(*round);
    commit(*round);
    const bool more = !round->last;
    lock.lock();
    events_per_cell_ = events_per_cell;

    closed_.reset();
    changed_.notify_all();
    return more;
  }

  // A stream's position waits until a line of it is accepted, so a wrong format consumes nothing.
  // With no line in doubt, it can only have moved over a gap or a hole.
  std::vector<Range> proven_ranges(std::vector<Range> ranges) {
    for (Range& range : ranges) {
      const auto [held, is_new] = held_.try_emplace(range.stream, range);
      if (!is_new) held->second.to = std::move(range.to);
    }
    ranges.clear();
    std::erase_if(held_, [&](const auto& held) {
      const Range& range = held.second;
      const auto after = proven_.upper_bound(range.stream);
      const bool proven = range.from == range.to.offset || doubted_.empty() ||
                          (after != proven_.begin() && range.stream.starts_with(*std::prev(after)));
      if (proven) ranges.push_back(range);
      return proven;
    });
    return ranges;
  }

  void commit(Round& round) {
    Tally tally;
    std::vector<Rejection> rejections;
    for (ChunkReport& chunk : round.chunks) {
      for (Rejection& rejection : chunk.rejections) {
        rejection.line += chunk.origin->lines;
        rejections.push_back(std::move(rejection));
      }
      chunk.origin->lines += chunk.tally.lines();
      const std::string& stream = chunk.origin->stream;
      if (chunk.tally.accepted > 0) {
        proven_.insert(stream);
        doubted_.erase(stream);
      } else if (chunk.tally.lines() > 0 && !proven_.contains(stream)) {
        doubted_.insert(stream);
      }
      tally.add(chunk.tally);
    }
    if (options_.on_rejections && !rejections.empty()) options_.on_rejections(rejections);

    for (size_t i = 1; i < round.tables.size(); ++i) {
      for (Cell& cell : round.tables[i].release()) round.tables[0].absorb(std::move(cell));
    }
    Batch batch{round.tables[0].release(),
                proven_ranges(std::move(round.ranges)),
                std::move(round.gaps),
                {}};
    if (!batch.cells.empty()) {
      const Time middle = batch.cells[batch.cells.size() / 2].bucket.from;
      shuffled_ = middle < std::exchange(last_bucket_, batch.cells.back().bucket.from);
    }
    for (const auto& [field, key] : tally.lookalikes) {
      if (tally.fields[field].present == 0) batch.lookalikes[field] = key;
    }
    Receipt receipt;
    if (!batch.ranges.empty() || !batch.gaps.empty()) {
      const std::vector<Range> ranges = options_.on_stored ? batch.ranges : std::vector<Range>();
      receipt = sink_.take(std::move(batch));
      if (!receipt.taken) throw StartOver("the store has moved on without this run; run it again");
      if (options_.on_stored) options_.on_stored(ranges);
    }
    if (options_.on_flush) options_.on_flush(tally, receipt);
  }

  std::span<const Schema> readings_;
  const Calendar calendar_;
  Source& source_;
  Sink& sink_;
  const PipelineOptions& options_;

  std::mutex source_mutex_;  // Taken before `mutex_`.
  std::mutex mutex_;
  std::atomic<bool> shuffled_ = false;
  uint64_t tables_made_ = 0;
  size_t events_per_cell_ = 0;  // In the last round that was committed.
  std::condition_variable changed_;
  std::unique_ptr<Round> open_;
  std::unique_ptr<Round> closed_;
  uint64_t lines_ = 0;
  std::exception_ptr failure_;

  // Only the committing thread touches these.
  std::map<std::string, Range> held_;
  std::set<std::string> proven_;
  std::set<std::string> doubted_;
  Time last_bucket_ = kStartOfTime;
};

}  // namespace

void run_pipeline(std::span<const Schema> readings, Source& source, Sink& sink,
                  const PipelineOptions& options) {
  Pipeline(readings, source, sink, options).run();
}

size_t usual_thread_count() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return kMostUsualThreads;
  return static_cast<size_t>(std::clamp(CPU_COUNT(&cores), 1, kMostUsualThreads));
}

}  // namespace sketchdb
