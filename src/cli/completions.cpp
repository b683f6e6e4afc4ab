#include "cli/completions.h"

#include <fmt/core.h>

#include "base/text.h"

namespace pipelint::cli {
namespace {

// Without what the quoting of any of the shells would need escaped.
std::string plain_help(std::string help) {
  std::erase_if(help, [](char c) { return contains("'\\[]`$", {&c, 1}); });
  return help;
}

// With nothing offered, bash completes file names.
std::string bash_script(const std::vector<CommandHelp>& commands) {
  std::vector<std::string> names;
  std::string arms;
  for (const CommandHelp& command : commands) {
    names.push_back(command.name);
    std::vector<std::string> flags;
    for (const FlagHelp& flag : command.flags) {
      flags.push_back("--" + flag.name);
      if (flag.takes_value)
        arms +=
            fmt::format("    '{} --{} '*) words='{}' ;;\n", command.name, flag.name, join(flag.choices, " "));
    }
    arms += fmt::format("    '{} '*' -'*) words='{}' ;;\n", command.name, join(flags, " "));
    if (!command.choices.empty())
      arms += fmt::format("    '{} '*) words='{}' ;;\n", command.name, join(command.choices, " "));
  }
  return fmt::format(R"sh(_pipelint() {{
  local words=
  case "${{COMP_WORDS[1]}} $3 $2" in
{}  esac
  [ "$COMP_CWORD" = 1 ] && words='{}'
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}}
complete -o default -F _pipelint pipelint
)sh",
                     arms, join(names, " "));
}

std::string zsh_script(const std::vector<CommandHelp>& commands) {
  const auto values = [](const std::vector<std::string>& choices) {
    return choices.empty() ? "_files" : "(" + join(choices, " ") + ")";
  };
  std::string names;
  std::string arms;
  for (const CommandHelp& command : commands) {
    names += fmt::format("    '{}:{}'\n", command.name, plain_help(command.help));
    arms += fmt::format("    {}) _arguments", command.name);
    for (const FlagHelp& flag : command.flags)
      arms += fmt::format(" '*--{}[{}]{}'", flag.name, plain_help(flag.help),
                          flag.takes_value ? ":value:" + values(flag.choices) : "");
    arms += fmt::format(" '*:argument:{}' ;;\n", values(command.choices));
  }
  return fmt::format(R"sh(_pipelint() {{
  local -a names=(
{}  )
  if (( CURRENT == 2 )); then _describe command names; return; fi
  shift words
  (( CURRENT-- ))
  case $words[1] in
{}  esac
}}
compdef _pipelint pipelint
)sh",
                     names, arms);
}

std::string fish_script(const std::vector<CommandHelp>& commands) {
  std::string script;
  for (const CommandHelp& command : commands) {
    script += fmt::format("complete -c pipelint -n __fish_use_subcommand -f -a {} -d '{}'\n", command.name,
                          plain_help(command.help));
    const std::string start =
        fmt::format("complete -c pipelint -n '__fish_seen_subcommand_from {}'", command.name);
    if (!command.choices.empty()) script += fmt::format("{} -f -a '{}'\n", start, join(command.choices, " "));
    for (const FlagHelp& flag : command.flags) {
      const std::string value = !flag.choices.empty() ? " -x -a '" + join(flag.choices, " ") + "'"
                                : flag.takes_value    ? " -r"
                                                      : "";
      script += fmt::format("{} -l {}{} -d '{}'\n", start, flag.name, value, plain_help(flag.help));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const std::string& shell, const std::vector<CommandHelp>& commands) {
  if (shell == "fish") return fish_script(commands);
  return shell == "zsh" ? zsh_script(commands) : bash_script(commands);
}

}  // namespace pipelint::cli
