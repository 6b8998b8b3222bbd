#include "cli/reference.h"

#include "cli/command.h"
#include "model/text.h"

namespace sketchdb {
namespace {

class Recorder final : public Options {
 public:
  explicit Recorder(CommandReference& command) : command_(command) {}

  void describe(const std::string& summary, const std::string& examples) override {
    command_.summary = summary;
    command_.examples = examples;
  }
  void required(const std::string& name, std::string& /*value*/, const std::string& help) override {
    add(name, name.starts_with('-') ? "VALUE" : "", help).required = true;
  }
  void optional(const std::string& name, const std::string& form,
                std::optional<std::string>& /*value*/, const std::string& help) override {
    add(name, form, help);
  }
  void repeated(const std::string& name, const std::string& form,
                std::vector<std::string>& /*values*/, const std::string& help) override {
    add(name, form, help).repeats = true;
  }
  void flag(const std::string& name, bool& /*value*/, const std::string& help) override {
    add(name, "", help);
  }

  Parameter& add(const std::string& names, const std::string& form, const std::string& help) {
    return command_.parameters.emplace_back(Parameter{split(names, ','), form, help});
  }

 private:
  CommandReference& command_;
};

}  // namespace

bool Parameter::names_a_file() const {
  if (is_positional()) return names[0] != "SQL" && choices().empty();
  return form == "PATH" || form.starts_with("FILE");
}

std::vector<std::string> Parameter::choices() const {
  if (form.find(':') != form.npos) return {};  // The list would be of one part of the value.
  std::vector<std::string> values;
  bool more = true;  // Another value may come here.
  bool last = false;
  for (std::string word : split(help, ' ')) {
    const bool comma = word.ends_with(',');
    if (comma) word.pop_back();
    if (word == "or") {
      last = more = true;
    } else if (word == "(default)") {
      more = comma;
    } else if (more && word == lower_case(word) && word.find('[') == word.npos) {
      values.push_back(word);
      if (last) return values;
      more = comma;
    } else {
      break;
    }
  }
  return {};
}

std::vector<CommandReference> command_references() {
  std::vector<CommandReference> references;
  for (const auto& [name, declare] : kCommands) {
    Recorder recorder(references.emplace_back(CommandReference{name, {}, {}, {}}));
    declare(recorder);
    recorder.add("--help", "", "Describe this command");
  }
  return references;
}

}  // namespace sketchdb
