// What the commands declare, as data, from which the completions and the manual page are written.
#pragma once

#include <string>
#include <vector>

namespace sketchdb {

struct Parameter {
  std::vector<std::string> names;  // Such as -o and --output.
  std::string form;                // Of an option's value. Empty for a flag and a positional.
  std::string help;
  bool required = false;
  bool repeats = false;

  bool is_positional() const { return !names[0].starts_with('-'); }
  bool names_a_file() const;
  // The values that it takes, where its help opens by listing them, as in "a (default), b or c".
  std::vector<std::string> choices() const;
};

struct CommandReference {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<Parameter> parameters;
};

std::vector<CommandReference> command_references();

}  // namespace sketchdb
