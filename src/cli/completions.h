// Writes the scripts that complete pipelint's commands in a shell.
#pragma once

#include <string>
#include <vector>

namespace pipelint::cli {

struct FlagHelp {
  std::string name;  // without its dashes
  std::string help;
  bool takes_value = false;
  std::vector<std::string> choices;  // without any, the value may be a file
};

struct CommandHelp {
  std::string name;
  std::string help;
  std::vector<FlagHelp> flags;
  std::vector<std::string> choices;  // of its argument
};

// For "bash", "zsh" or "fish".
std::string completion_script(const std::string& shell, const std::vector<CommandHelp>& commands);

}  // namespace pipelint::cli
