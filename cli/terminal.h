// The process's own streams and signals.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <string_view>

namespace sketchdb {

// To stdout. Throws Error if it cannot be written, as on a full disk.
void print(std::string_view text);

// One line to stderr: a remark, or an error with the program's name.
void remark(std::string_view line);
void complain(std::string_view message);

// From now on SIGINT, SIGTERM and SIGHUP set the result, so that work can end in good order.
const std::atomic<bool>& stop_on_signal();

// The same, for a process that serves: it also outlives a closed pipe, and may open many files.
const std::atomic<bool>& prepare_to_keep_running();

// A line on stderr that redraws itself, if that is a terminal and the work takes a while.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(std::optional<double> share, std::string_view text);
  double seconds() const;

 private:
  std::chrono::steady_clock::time_point start_;
  double next_at_;
  bool drawn_ = false;
};

}  // namespace sketchdb
