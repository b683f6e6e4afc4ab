#include <fmt/core.h>

#include "base/path.h"
#include "base/text.h"
#include "pipeline/cosmos/options.h"
#include "pipeline/cosmos/own_selector.h"
#include "pipeline/jobs/airflow_task.h"

// The ways in which Airflow runs dbt.
namespace pipelint::graph {
namespace {

MappedText command_text(const AirflowTask& task, const Value& value) {
  if (!contains(value.text, "{")) return task.text_of(value);
  return warehouse::expand_in_command(task.text_of(value), task.template_values());
}

shell::Environment environment_of(const AirflowTask& task) {
  shell::Environment environment;
  for (const std::string_view name : {"env", "env_vars", "environment"}) {
    const Value* variables = task.argument(name);
    if (variables == nullptr || variables->kind != Value::Kind::Mapping) continue;
    for (const airflow::Entry& variable : variables->entries) {
      environment.variables[variable.name] = command_text(task, variable.value).text();
    }
  }
  for (const std::string_view name : {"cwd", "working_dir"}) {
    if (const Value* folder = task.argument(name)) environment.folder = command_text(task, *folder).text();
  }
  return environment;
}

void add_script(const AirflowTask& task, const Value& script, CommandFinder& finder) {
  if (script.kind != Value::Kind::String) return;
  const bool is_template =
      !contains(script.text, " ") && (script.text.ends_with(".sh") || script.text.ends_with(".bash"));
  const SourcePtr file = is_template ? task.find_template(script.text) : nullptr;
  finder.add_script(file ? warehouse::expand_in_command(MappedText(*file), task.template_values())
                         : command_text(task, script),
                    environment_of(task));
}

// A container's command. An image that is named for dbt is taken to have it as its entry point.
void add_argument_vector(const AirflowTask& task, const Value* program, const Value* arguments,
                         CommandFinder& finder) {
  shell::Environment environment = environment_of(task);
  shell::Command command{{}, std::move(environment.folder), std::move(environment.variables)};
  for (const Value* list : {program, arguments}) {
    for (const Value* word : each_of(list)) command.words.push_back(command_text(task, *word));
  }
  if (command.words.empty()) return;
  const Value* image = task.argument("image");
  const bool starts_with_verb =
      is_one_of(command.words[0].text(), {"run", "build", "snapshot", "seed", "test"});
  if (program == nullptr && starts_with_verb && image != nullptr && contains(image->text, "dbt")) {
    command.words.emplace(command.words.begin(), "dbt", command.words[0].span());
  }
  finder.add_command(command);
}

void add_container_commands(const AirflowTask& task, CommandFinder& finder) {
  add_argument_vector(task, task.argument("cmds"), task.argument("arguments"), finder);
  const Value* command = task.argument("command");
  if (command != nullptr && command->kind == Value::Kind::List) {
    add_argument_vector(task, task.argument("entrypoint"), command, finder);
  } else if (command != nullptr) {
    add_script(task, *command, finder);
  }
  const Value* overrides = task.argument("overrides");
  if (overrides == nullptr) return;
  for (const Value* container : each_of(find_argument(overrides->entries, "containerOverrides"))) {
    add_argument_vector(task, nullptr, find_argument(container->entries, "command"), finder);
  }
}

bool is_true(const Value* value) {
  return value != nullptr && value->kind == Value::Kind::Boolean && value->as_number() != 0;
}

void add_selection(const AirflowTask& task, const std::vector<airflow::Entry>& arguments,
                   DbtCommand& command) {
  for (const std::string_view name : {"select", "models", "exclude", "selector"}) {
    for (const Value* value : each_of(find_argument(arguments, name))) {
      const MappedText terms = command_text(task, *value);
      // A path of the deployment means nothing here.
      const bool is_known = !contains(terms.text(), "path:/");
      command.add_terms(name == "models" ? "select" : name, is_known ? terms.text() : std::string(1, kHole),
                        terms.span());
    }
  }
}

// "run" for DbtRunLocalOperator; empty for any operator that is not one of dbt's verbs.
std::string verb_of(const AirflowTask& task) {
  for (const std::string_view name : task.class_names()) {
    for (const std::string_view verb : {"Run", "Build", "Snapshot", "Seed", "Test"}) {
      if (name.starts_with("Dbt" + std::string(verb)) && !name.starts_with("DbtRunOperation"))
        return to_lower(verb);
    }
  }
  return "";
}

void add_operator_work(const AirflowTask& task, std::string verb) {
  DbtCommand command{std::move(verb), task.definition.span};
  for (const std::string_view name : {"project_dir", "dir"}) {
    if (const Value* folder = task.argument(name)) command.project_folder = task.text_of(*folder).text();
  }
  add_selection(task, task.arguments, command);
  command.full_refresh = is_true(task.argument("full_refresh"));
  command.has_vars = task.argument("vars") != nullptr;
  if (command.has_vars) command.vars = kHole;
  // The repository's own operator may make anything of its arguments.
  const bool is_own = !task.task->external_bases.empty() && !contains(task.task->external_bases[0], "Dbt");
  if (!task.task->arguments_complete || is_own || task.argument("dbt_cmd_flags") != nullptr) {
    command.may_select_more = command.may_select_less = true;
  }
  task.work.dbt.push_back({task.make_job(), std::move(command)});
}

// Empty unless it is a known string or a whole number.
std::string plain_text(const Value* value) {
  if (value != nullptr && value->kind == Value::Kind::Number)
    return fmt::format("{:.0f}", value->as_number());
  return value != nullptr && value->known_text() != nullptr ? value->text : "";
}

}  // namespace

void add_dbt_work(const AirflowTask& task) {
  CommandFinder finder = task.files.command_finder();
  for (const Value* scripts :
       {&task.task->returned, task.argument("bash_command"), task.argument("steps_override")}) {
    for (const Value* script : each_of(scripts)) add_script(task, *script, finder);
  }
  add_container_commands(task, finder);
  std::vector<DbtCommand> commands = finder.take();
  for (DbtCommand& command : commands) task.work.dbt.push_back({task.make_job(), std::move(command)});
  if (!commands.empty()) return;
  if (std::string verb = verb_of(task); !verb.empty()) add_operator_work(task, std::move(verb));
  if (task.task->is_a("DbtCloudRunJobOperator") && task.argument("steps_override") == nullptr) {
    task.work.cloud_triggers.push_back(
        {task.make_job(), plain_text(task.argument("job_id")), plain_text(task.argument("job_name"))});
  }
}

void add_cosmos_work(const AirflowTask& task, bool arguments_complete) {
  DbtCommand command{"build", task.definition.span};
  if (const Value* project = task.argument("project_config")) {
    if (const Value* manifest = find_argument(project->entries, "manifest_path"))
      command.project_folder = paths::parent(paths::parent(manifest->text));
    command.has_vars = find_argument(project->entries, "dbt_vars") != nullptr;
    if (command.has_vars) command.vars = kHole;
  }
  const Value* render = task.argument("render_config");
  if (render != nullptr) add_selection(task, render->entries, command);
  if (const Value* folder = cosmos::project_path(task.arguments))
    command.project_folder = task.text_of(*folder).text();
  command.is_selected_by_cosmos = cosmos::selects_by_itself(task.arguments);
  // A saved `dbt ls` is a selection of its own.
  const bool is_known = render == nullptr ? arguments_complete
                                          : render->kind == Value::Kind::Object && render->complete &&
                                                find_argument(render->entries, "dbt_ls_path") == nullptr;
  if (!is_known) command.may_select_more = command.may_select_less = true;
  if (const Value* shared = task.argument("operator_args")) {
    command.full_refresh = is_true(find_argument(shared->entries, "full_refresh"));
    if (find_argument(shared->entries, "vars") != nullptr) command.vars = kHole;
  }
  task.work.dbt.push_back({task.make_job(), std::move(command)});
}

}  // namespace pipelint::graph
