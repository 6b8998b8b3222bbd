// An nginx log_format or an Apache LogFormat, as it is pasted from the server's config.
#pragma once

#include <string>
#include <vector>

namespace sketchdb {

struct LogVariable {
  std::string name;   // nginx's, which Apache's directives are given too.
  int decimals = 0;   // A whole number of 10^-decimals seconds is to be read as seconds.
  std::string after;  // Fixed text; empty for the last, and for a host before its path.
};

struct LogFormat {
  std::string start;
  std::vector<LogVariable> variables;

  // Takes the bare string, or the whole directive with its name and quotes. Throws UsageError.
  static LogFormat parse(std::string_view text);

 private:
  void join_neighbours();
};

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names);

}  // namespace sketchdb
