// What a command declares to the command line. Only main.cpp sees CLI11, which is slow to compile.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sketchdb {

// A name without dashes is positional. Each variable must outlive the command's run.
class Options {
 public:
  virtual ~Options() = default;

  virtual void describe(const std::string& summary, const std::string& examples) = 0;
  virtual void required(const std::string& name, std::string& value, const std::string& help) = 0;
  // `form` shows the value in the help, as in "PATH".
  virtual void optional(const std::string& name, const std::string& form,
                        std::optional<std::string>& value, const std::string& help) = 0;
  virtual void repeated(const std::string& name, const std::string& form,
                        std::vector<std::string>& values, const std::string& help) = 0;
  virtual void flag(const std::string& name, bool& value, const std::string& help) = 0;
};

// Declares a command's options, and returns what runs it and gives the exit status.
using Run = std::function<int()>;

Run inspect_command(Options& options);
Run agent_command(Options& options);
Run serve_command(Options& options);
Run create_command(Options& options);
Run ingest_command(Options& options);
Run query_command(Options& options);
Run info_command(Options& options);
Run audit_command(Options& options);
Run merge_command(Options& options);
Run export_command(Options& options);
Run import_command(Options& options);
Run alter_command(Options& options);
Run check_command(Options& options);
Run compact_command(Options& options);
Run backup_command(Options& options);
Run completions_command(Options& options);
Run manual_command(Options& options);

// By name, in the order of the help.
extern const std::vector<std::pair<std::string, Run (*)(Options&)>> kCommands;

constexpr const char* kSummary =
    "An embedded database of mergeable sketches. Every answer carries its error bound.";
constexpr const char* kExamples =
    R"(  sketchdb create traffic.sk --dims service --sketch ip:distinct --sketch latency_ms:histogram
  sketchdb ingest traffic.sk events.ndjson
  sketchdb query traffic.sk "SELECT day, approx_count_distinct(ip) GROUP BY day")";
constexpr const char* kExitStatus = "0 done, 1 failed, 2 bad usage or SQL.";

}  // namespace sketchdb
