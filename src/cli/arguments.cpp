#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "platform/native_path.h"
#include "report/report.h"

namespace pipelint::cli {
namespace {

using Names = std::vector<std::string>;

const Names kShells = {"bash", "zsh", "fish"};

CLI::Option* add_text(CLI::App& command, const std::string& flag, const std::string& kind,
                      std::optional<std::string>& into, const std::string& help) {
  return command
      .add_option_function<std::string>(
          flag, [&into](const std::string& text) { into = text; }, help)
      ->type_name(kind)
      ->take_last();
}

void add_choice(CLI::App& command, const std::string& flag, const Names& choices, std::string& into,
                const std::string& help) {
  const auto choose = [&into, choices, flag](const std::string& text) {
    if (!has_item(choices, text))
      throw UserError(flag + " takes " + quoted_list(choices, "or") + ", not `" + text + "`");
    into = text;
  };
  into = choices.front();
  command.add_option_function<std::string>(flag, choose, help + " (default: " + into + ")")
      ->type_name(join(choices, "|"))
      ->take_last();
}

// It takes one word each time, so that a path may follow.
void add_repeatable(CLI::App& command, const std::string& flag, const std::string& kind,
                    const std::function<void(const std::string&)>& take, const std::string& help) {
  command.add_option(flag, help)
      ->type_name(kind)
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each(take);
}

void add_rule_names(Names& into, const std::string& list) {
  for (const std::string_view name : split(list, ',')) {
    if (!trim(name).empty()) into.emplace_back(trim(name));
  }
}

void add_color(CLI::App& command, Arguments& arguments) {
  add_choice(command, "--color", {"auto", "always", "never"}, arguments.color, "Colour; auto heeds NO_COLOR");
}

void add_file_options(CLI::App& command, Arguments& arguments) {
  add_text(command, "--config", "FILE", arguments.config, "Use this settings file alone");
  add_text(command, "--output", "FILE", arguments.output, "Write to a file instead of standard output");
}

void add_catalog(CLI::App& command, Arguments& arguments) {
  add_text(command, "--catalog", "FILE", arguments.catalog,
           "Take the columns of dbt's sources from this catalog.json");
}

void add_workspace_options(CLI::App& command, Arguments& arguments, const std::string& paths_help) {
  command.add_option("PATH", arguments.paths, paths_help + " (default: the current folder)")->type_name("");
  add_file_options(command, arguments);
  add_catalog(command, arguments);
}

void add_consumer(CLI::App& command, Arguments& arguments) {
  add_repeatable(
      command, "--consumer", "DIR", [&](const std::string& folder) { arguments.consumers.push_back(folder); },
      "Another checkout whose pipelines count as readers");
}

void add_comparison_options(CLI::App& check, Arguments& arguments) {
  auto* base = add_text(check, "--base", "REV", arguments.base,
                        "Report only what is new since the merge base with REV");
  auto* changes = check
                      .add_flag("--changes", arguments.changes,
                                "In a hook: report only what the commit or push introduces")
                      ->excludes(base);
  check.add_flag("--tracked-only", arguments.tracked_only, "See only files that git tracks");
  add_text(check, "--baseline", "FILE", arguments.baseline, "Leave out the findings that FILE lists");
  check.add_flag("--no-baseline", arguments.no_baseline, "Report and fix what the baseline lists too");
  add_text(check, "--write-baseline", "FILE", arguments.write_baseline,
           "List today's findings in FILE, and exit 0")
      ->excludes(base)
      ->excludes(changes)
      ->excludes("--fix")
      ->excludes("--diff");
  add_consumer(check, arguments);
}

void add_check(CLI::App& app, Arguments& arguments) {
  CLI::App& check = *app.add_subcommand("check", "Report what will break or cost");
  add_workspace_options(check, arguments, "Show the findings in these files and folders");
  Names formats;
  for (const report::Format& format : report::formats()) formats.emplace_back(format.name);
  add_choice(check, "--format", formats, arguments.format, "How to write the findings");
  const auto select = [&](const std::string& list) {
    add_rule_names(arguments.select ? *arguments.select : arguments.select.emplace(), list);
  };
  add_repeatable(check, "--select", "RULE,...", select, "Run only these rules or families");
  add_repeatable(
      check, "--ignore", "RULE,...", [&](const std::string& list) { add_rule_names(arguments.ignore, list); },
      "Leave out these rules or families");
  add_choice(check, "--fail-on", {"warning", "error", "never"}, arguments.fail_on,
             "The lowest severity that exits 1");
  check.add_flag("--fix", arguments.fix, "Apply fixes, then report what remains");
  check.add_flag("--diff", arguments.diff, "Show what --fix would change; exit 1 if anything");
  add_comparison_options(check, arguments);
  check.add_flag("--no-cache", arguments.no_cache, "Neither read nor write the cache in git's folder");
  check.add_flag("-v,--verbose", arguments.verbose, "List notes, and what could not be seen");
  add_color(check, arguments);
  check.footer("Exit status: 0 clean, 1 findings, 2 wrong usage or settings.");
}

void add_compile(CLI::App& app, Arguments& arguments) {
  CLI::App& compile = *app.add_subcommand("compile", "Print a dbt model's SQL, with its Jinja rendered");
  compile.add_option("MODEL", arguments.model, "A model, snapshot, test or analysis: its name or its file")
      ->type_name("")
      ->required();
  compile.add_flag("--incremental", arguments.incremental, "Render it with is_incremental() true");
  add_file_options(compile, arguments);
}

void add_impact(CLI::App& app, Arguments& arguments) {
  CLI::App& impact =
      *app.add_subcommand("impact", "Show all that reads a model, source, table, macro or column");
  impact.add_option("NAME[.COLUMN]", arguments.model, "Such as orders, orders.total or shop.raw_orders.id")
      ->type_name("")
      ->required();
  impact.add_flag("--upstream", arguments.upstream, "Show where it comes from, and the jobs that write it");
  impact
      .add_option_function<size_t>(
          "--depth", [&](size_t depth) { arguments.depth = depth; }, "Go no further than N steps")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  add_choice(impact, "--format", {"text", "json", "markdown"}, arguments.answer_format, "How to write it");
  add_consumer(impact, arguments);
  impact.add_flag("-v,--verbose", arguments.verbose, "List every place where knowledge ends");
  add_catalog(impact, arguments);
  add_file_options(impact, arguments);
}

void add_ls(CLI::App& app, Arguments& arguments) {
  CLI::App& ls = *app.add_subcommand("ls", "List dbt nodes by a selection, or those that a change affects");
  ls.add_option("-s,--select", arguments.node_select, "As dbt's, such as tag:daily +orders")
      ->type_name("SELECTOR");
  ls.add_option("--exclude", arguments.node_exclude, "As dbt's")->type_name("SELECTOR");
  add_text(ls, "--selector", "NAME", arguments.selector, "One of selectors.yml");
  ls.add_option("--resource-type", arguments.resource_types,
                "Only these (default: what `dbt build` needs named)")
      ->type_name("TYPE")
      ->check(CLI::IsMember(
          {"model", "seed", "snapshot", "test", "unit_test", "source", "exposure", "analysis", "function"}));
  add_text(ls, "--base", "REV", arguments.base, "Only what the change since the merge base with REV affects");
  add_file_options(ls, arguments);
}

void add_tickets(CLI::App& app, Arguments& arguments) {
  CLI::App& tickets = *app.add_subcommand("tickets", "Price the maintenance tax from a ticket export");
  tickets.add_option("FILE", arguments.ticket_file, "A CSV export")->type_name("")->required();
  add_choice(tickets, "--format", {"text", "json", "markdown"}, arguments.answer_format, "How to write it");
  add_file_options(tickets, arguments);
}

void add_commands(CLI::App& app, Arguments& arguments) {
  add_check(app, arguments);
  CLI::App& explain = *app.add_subcommand("explain", "Show a rule's manual");
  explain.add_option("RULE", arguments.rule, "A rule, such as dbt/missing-not-null")
      ->type_name("")
      ->required();
  add_color(explain, arguments);
  add_color(*app.add_subcommand("rules", "List the rules"), arguments);
  app.add_subcommand("init", "Write settings and a baseline, and show how to add the hook and the CI step");
  add_workspace_options(*app.add_subcommand("inspect", "Print the DAGs and models as JSON"), arguments,
                        "Print those in these files and folders");
  add_compile(app, arguments);
  add_impact(app, arguments);
  add_ls(app, arguments);
  add_tickets(app, arguments);
  add_workspace_options(*app.add_subcommand("report", "Write the pipeline and its findings as one HTML page"),
                        arguments, "Show what is in these files and folders");
  CLI::App& graph = *app.add_subcommand("graph", "Print the lineage from DAG to model to consumer");
  add_workspace_options(graph, arguments, "Print what is in these files and folders, and next to it");
  add_choice(graph, "--format", {"mermaid", "dot", "openlineage"}, arguments.graph_format, "How to write it");
  app.add_subcommand("completions", "Print the script that completes these commands in a shell")
      ->add_option("SHELL", arguments.shell, "bash, zsh or fish")
      ->type_name("")
      ->check(CLI::IsMember(kShells).description(""))
      ->required();
  app.add_subcommand("lsp", "Run the language server, for an editor")
      ->add_flag("--stdio")
      ->description("Speak on standard input and output, as it always does");
}

// add_choice shows the choices as the type of the value.
FlagHelp describe_flag(const CLI::Option& option) {
  FlagHelp flag{option.get_lnames().front(), option.get_description(), option.get_items_expected_max() > 0};
  const std::string type = option.get_type_name();
  for (const std::string_view choice : split(type, '|')) {
    if (choice != type) flag.choices.emplace_back(choice);
  }
  return flag;
}

// CLI11 would only say that a command is required.
void reject_unknown_command(CLI::App& app, const std::string& word) {
  Names commands;
  for (const CLI::App* command : app.get_subcommands(nullptr)) commands.push_back(command->get_name());
  if (word.starts_with('-') || has_item(commands, word)) return;
  throw UserError("unknown command `" + word + "`; " +
                  did_you_mean(word, commands).value_or("the commands are " + quoted_list(commands)));
}

void convert_paths(Arguments& arguments) {
  const auto convert = [](std::string& path) { path = platform::from_native(path); };
  std::ranges::for_each(arguments.paths, convert);
  std::ranges::for_each(arguments.consumers, convert);
  convert(arguments.model);  // a name has no separator, and stays as it is
  convert(arguments.ticket_file);
  for (std::optional<std::string>* path : {&arguments.output, &arguments.config, &arguments.catalog,
                                           &arguments.baseline, &arguments.write_baseline}) {
    if (*path) convert(**path);
  }
}

}  // namespace

std::vector<CommandHelp> describe_commands() {
  Arguments unused;
  CLI::App app;
  add_commands(app, unused);
  std::vector<CommandHelp> commands;
  for (CLI::App* own : app.get_subcommands(nullptr)) {
    CommandHelp& command = commands.emplace_back(CommandHelp{own->get_name(), own->get_description()});
    for (const CLI::Option* option : own->get_options()) {
      if (!option->get_lnames().empty()) command.flags.push_back(describe_flag(*option));
    }
    if (command.name == "completions") command.choices = kShells;
    if (command.name != "explain") continue;
    for (const rules::Rule& rule : rules::built_in_rules()) command.choices.push_back(rule.name);
  }
  return commands;
}

Arguments parse_arguments(const std::vector<std::string>& words) {
  Arguments arguments;
  CLI::App app("pipelint checks Airflow DAGs, dbt projects and Snowflake definitions without running them.",
               "pipelint");
  app.set_version_flag("--version", "pipelint " + std::string(version()));
  app.allow_windows_style_options(false);  // `/x` is a path
  app.require_subcommand(0, 1);
  add_commands(app, arguments);
  if (words.size() > 1) reject_unknown_command(app, words[1]);
  try {
    app.parse(Names(words.rbegin(), words.rend() - (words.empty() ? 0 : 1)));  // CLI11 takes them backwards
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw UserError(std::string(error.what()) + "; see --help");
    app.exit(error);
    return {};
  }
  if (app.get_subcommands().empty()) throw UserError("no command given; try `pipelint check`, or see --help");
  arguments.command = app.get_subcommands().front()->get_name();
  convert_paths(arguments);
  return arguments;
}

}  // namespace pipelint::cli
