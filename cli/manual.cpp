#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/command.h"
#include "cli/reference.h"
#include "cli/terminal.h"

namespace sketchdb {
namespace {

// So that an example can be pasted, no character becomes a typographer's.
std::string roff(std::string_view text) {
  std::string out;
  for (const char c : text) {
    switch (c) {
      case '\\':
        out += "\\e";
        break;
      case '-':
        out += "\\-";
        break;
      case '\'':
        out += "\\(aq";
        break;
      case '`':
        out += "\\(ga";
        break;
      case '~':
        out += "\\(ti";
        break;
      case '^':
        out += "\\(ha";
        break;
      default:
        out += c;
    }
  }
  return out;
}

std::string example(std::string_view lines) { return ".EX\n" + roff(lines) + "\n.EE\n"; }

std::string section(const CommandReference& command) {
  std::string usage = command.name;
  std::string entries;
  for (const Parameter& parameter : command.parameters) {
    std::string head =
        fmt::format("\\fB{}\\fR", roff(fmt::format("{}", fmt::join(parameter.names, ", "))));
    if (!parameter.form.empty()) head += fmt::format(" \\fI{}\\fR", roff(parameter.form));
    if (parameter.repeats) head += " ...";
    if (parameter.required || parameter.is_positional()) usage += " " + head;
    if (parameter.names[0] != "--help")
      entries += fmt::format(".TP\n{}\n\\&{}\n", head, roff(parameter.help));
  }
  return fmt::format(".SS {}\nsketchdb {}\n.PP\n{}.\n{}.PP\n{}", command.name, usage,
                     roff(command.summary), entries, example(command.examples));
}

}  // namespace

Run manual_command(Options& options) {
  options.describe("Print the manual page", "  sketchdb manual | man -l -");
  return [] {
    std::string sections;
    for (const CommandReference& command : command_references()) sections += section(command);
    print(fmt::format(R"(.TH SKETCHDB 1 "" "sketchdb {}"
.nh
.ad l
.SH NAME
sketchdb \- fold events into sketches, and query them
.SH SYNOPSIS
\fBsketchdb\fR \fICOMMAND\fR [\fIOPTION\fR ...] [\fIARGUMENT\fR ...]
.SH DESCRIPTION
{}
.PP
{}.SH COMMANDS
{}.SH EXIT STATUS
{}
.SH SEE ALSO
The pages on schemas, SQL and the agent\(aqs config are in share/doc/sketchdb, under /usr or
wherever else the program is installed.
)",
                      SKETCHDB_VERSION, roff(kSummary), example(kExamples), sections,
                      roff(kExitStatus)));
    return 0;
  };
}

}  // namespace sketchdb
