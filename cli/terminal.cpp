#include "cli/terminal.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <limits>

#include "model/file.h"

namespace sketchdb {
namespace {

constexpr double kRedrawSeconds = 0.15;
constexpr std::string_view kClearLine = "\r\x1b[K";

std::atomic<bool> stop_requested;

// There is nowhere left to report a failure to write to stderr.
void to_stderr(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail_on_file("write", "stdout");
  }
}

void remark(std::string_view line) { to_stderr(fmt::format("{}\n", line)); }
void complain(std::string_view message) { remark(fmt::format("sketchdb: {}", message)); }

const std::atomic<bool>& stop_on_signal() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Under nohup.
    action.sa_handler = [](int /*number*/) { stop_requested = true; };
    // A second Ctrl-C ends the process at once. Supervisors repeat SIGTERM without meaning that.
    action.sa_flags = SA_RESTART | (number == SIGINT ? static_cast<int>(SA_RESETHAND) : 0);
    sigaction(number, &action, nullptr);
  }
  return stop_requested;
}

const std::atomic<bool>& prepare_to_keep_running() {
  // A closed stderr, or a limit on file size, must not end a process that holds unflushed lines.
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;  // Each followed file and each sender's connection stays open.
    setrlimit(RLIMIT_NOFILE, &files);
  }
  return stop_on_signal();
}

ProgressLine::ProgressLine()
    : start_(std::chrono::steady_clock::now()),
      next_at_(isatty(STDERR_FILENO) != 0 ? kRedrawSeconds
                                          : std::numeric_limits<double>::infinity()) {}

ProgressLine::~ProgressLine() {
  if (drawn_) to_stderr(kClearLine);
}

double ProgressLine::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ProgressLine::show(std::optional<double> share, std::string_view text) {
  constexpr int kWidth = 24;
  if (seconds() < next_at_) return;
  next_at_ = seconds() + kRedrawSeconds;
  drawn_ = true;
  const std::string bar = share
                              ? fmt::format("[{:<{}}] {:3.0f}%  ",
                                            std::string(static_cast<size_t>(*share * kWidth), '#'),
                                            kWidth, *share * 100)
                              : "";
  to_stderr(fmt::format("{}{}{}", kClearLine, bar, text));
}

}  // namespace sketchdb
