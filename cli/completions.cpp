#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "cli/command.h"
#include "cli/reference.h"
#include "cli/terminal.h"
#include "model/text.h"
#include "sketches/error.h"

namespace sketchdb {
namespace {

using Commands = std::vector<CommandReference>;

std::string spaced(const std::vector<std::string>& words) {
  return fmt::format("{}", fmt::join(words, " "));
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : text) {
    if (special.find(c) != special.npos) out += '\\';
    out += c;
  }
  return out;
}

// All three shells read double quotes alike, but for the backquote, which fish leaves alone.
std::string in_quotes(std::string_view text) { return '"' + escaped(text, "\"$\\`") + '"'; }

std::string bash_offer(const Parameter& parameter) {
  return parameter.names_a_file() ? "compopt -o default"
                                  : "words=" + in_quotes(spaced(parameter.choices()));
}

std::string bash(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const CommandReference& command : commands) {
    names += command.name + " ";
    std::vector<std::string> options;
    for (const Parameter& parameter : command.parameters) {
      if (parameter.is_positional()) continue;
      for (const std::string& name : parameter.names) {
        options.push_back(name);
        if (!parameter.form.empty())
          cases += fmt::format("  '{} {} '*) {} ;;\n", command.name, name, bash_offer(parameter));
      }
    }
    cases += fmt::format("  '{} '*' -'*) words='{}' ;;\n", command.name, spaced(options));
    if (command.parameters[0].is_positional())
      cases += fmt::format("  '{} '*) {} ;;\n", command.name, bash_offer(command.parameters[0]));
  }
  return fmt::format(R"(_sketchdb() {{
  local words='' before=$3
  [[ $before != = ]] || before=${{COMP_WORDS[COMP_CWORD - 2]}}
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '{}--help --version' -- "$2")
    return
  fi
  case "${{COMP_WORDS[1]}} $before $2" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -F _sketchdb sketchdb
)",
                     names, cases);
}

std::string zsh_argument(const Parameter& parameter, const std::string& name) {
  const std::string repeats = parameter.repeats ? "*" : "";
  const std::string choices = spaced(parameter.choices());
  const std::string offer = parameter.names_a_file() ? "_files"
                            : choices.empty()        ? " "
                                                     : "(" + choices + ")";
  if (parameter.is_positional()) return fmt::format("{}:{}:{}", repeats, name, offer);
  const std::string help = escaped(parameter.help, "[]");
  if (parameter.form.empty()) return fmt::format("{}[{}]", name, help);
  return fmt::format("{}{}{}[{}]:{}:{}", repeats, name, name.starts_with("--") ? "=" : "+", help,
                     escaped(parameter.form, ":"), offer);
}

std::string zsh(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const CommandReference& command : commands) {
    names += "    " + in_quotes(command.name + ":" + command.summary) + "\n";
    cases += fmt::format("  {}) _arguments", command.name);
    for (const Parameter& parameter : command.parameters) {
      for (const std::string& name : parameter.names)
        cases += " \\\n    " + in_quotes(zsh_argument(parameter, name));
    }
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef sketchdb
_sketchdb() {{
  local -a names=(
{}  )
  if ((CURRENT == 2)); then
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _sketchdb ]]; then _sketchdb "$@"; else compdef _sketchdb sketchdb; fi
)",
                     names, cases);
}

std::string fish(const Commands& commands) {
  std::string out = "complete -c sketchdb -f\n";
  for (const CommandReference& command : commands) {
    out += fmt::format("complete -c sketchdb -n __fish_use_subcommand -a {} -d {}\n", command.name,
                       in_quotes(command.summary));
    for (const Parameter& parameter : command.parameters) {
      std::string offer = parameter.form.empty() ? "" : " -r";
      offer += parameter.names_a_file() ? " -F" : " -f";
      if (!parameter.choices().empty()) offer += " -a " + in_quotes(spaced(parameter.choices()));
      if (!parameter.is_positional()) {
        for (const std::string& name : parameter.names)
          offer += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
        offer += " -d " + in_quotes(parameter.help);
      } else if (&parameter != command.parameters.data()) {
        continue;  // fish does not count positionals, so the first speaks for all.
      }
      out += fmt::format("complete -c sketchdb -n '__fish_seen_subcommand_from {}'{}\n",
                         command.name, offer);
    }
  }
  return out;
}

}  // namespace

Run completions_command(Options& options) {
  const auto shell = std::make_shared<std::string>();
  options.describe("Print a shell's completions",
                   "  source <(sketchdb completions bash)\n"
                   "  sketchdb completions fish > ~/.config/fish/completions/sketchdb.fish");
  options.required("SHELL", *shell, "bash, zsh or fish");
  return [shell] {
    const auto write = *shell == "bash"   ? bash
                       : *shell == "zsh"  ? zsh
                       : *shell == "fish" ? fish
                                          : nullptr;
    if (write == nullptr)
      throw UsageError("unknown shell " + quote(*shell) + "; name bash, zsh or fish");
    print(write(command_references()));
    return 0;
  };
}

}  // namespace sketchdb
