#include <CLI/CLI.hpp>
#include <map>

#include "cli/command.h"
#include "cli/terminal.h"
#include "model/text.h"
#include "sketches/error.h"

namespace sketchdb {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

class Cli11Options final : public Options {
 public:
  explicit Cli11Options(CLI::App& app) : app_(app) {}

  void describe(const std::string& summary, const std::string& examples) override {
    app_.description(summary)->footer("Examples:\n" + examples);
  }
  void required(const std::string& name, std::string& value, const std::string& help) override {
    app_.add_option(name, value, help)->type_name("")->required();
  }
  void optional(const std::string& name, const std::string& form, std::optional<std::string>& value,
                const std::string& help) override {
    const auto keep = [&value](const std::string& given) { value = given; };
    app_.add_option_function<std::string>(name, keep, help)->type_name(form);
  }
  void repeated(const std::string& name, const std::string& form, std::vector<std::string>& values,
                const std::string& help) override {
    app_.add_option(name, values, help)->type_name(form)->allow_extra_args(!name.starts_with('-'));
  }
  void flag(const std::string& name, bool& value, const std::string& help) override {
    app_.add_flag(name, value, help);
  }

 private:
  CLI::App& app_;
};

std::string usage_fault(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const std::vector<std::string> extra = app.remaining(true);
  std::vector<std::string> names;
  if (chosen.empty()) {
    names.reserve(kCommands.size());
    for (const auto& command : kCommands) names.push_back(command.first);
    if (extra.empty()) return "name a command; " + suggest("", names);
    if (extra[0].starts_with('-'))
      return "unknown option " + quote(extra[0]) + "; name a command first, or see --help";
    return "unknown command " + quote(extra[0]) + "; " + suggest(extra[0], names);
  }
  const std::string help = "see `sketchdb " + chosen[0]->get_name() + " --help`";
  if (extra.empty()) return printable(error.what()) + "; " + help;
  if (!extra[0].starts_with('-')) {
    return "unexpected argument " + quote(extra[0]) +
           "; put a value that has spaces in quotes, or " + help;
  }
  for (const CLI::Option* option : chosen[0]->get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  const std::string typed = extra[0].substr(0, extra[0].find('='));
  return "unknown option " + quote(typed) + "; " + suggest(typed, names);
}

int run(int argc, char** argv) {
  CLI::App app(kSummary, "sketchdb");
  app.set_version_flag("--version", "sketchdb " SKETCHDB_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  std::map<const CLI::App*, Run> runs;
  for (const auto& [name, declare] : kCommands) {
    CLI::App* command = app.add_subcommand(name)->group("Commands");
    Cli11Options options(*command);
    runs[command] = declare(options);
  }
  app.footer(std::string("Examples:\n") + kExamples +
             "\n\n`sketchdb COMMAND --help` has more. Exit status: " + kExitStatus);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw UsageError(usage_fault(app, error));
  }
  return runs.at(app.get_subcommands()[0])();
}

}  // namespace
}  // namespace sketchdb

int main(int argc, char** argv) {
  using namespace sketchdb;
  try {
    return run(argc, argv);
  } catch (const UsageError& error) {
    complain(error.what());
    return kBadUsage;
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return kFailed;
}
