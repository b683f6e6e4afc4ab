#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/invocation.h"
#include "cli/progress.h"
#include "engine/rule_selection.h"
#include "report/inspect.h"
#include "report/manual.h"

// The commands that only describe: explain, rules and inspect.
namespace pipelint::cli {
namespace {

// The manuals must stay at hand while the settings are wrong.
std::vector<rules::Rule> available_rules(const Arguments& arguments) {
  try {
    return load_rules(prepare(arguments).request);
  } catch (const UserError& error) {
    tell(std::string("policies are left out: ") + error.what());
    return rules::built_in_rules();
  }
}

}  // namespace

int run_explain(const Arguments& arguments) {
  const std::vector<rules::Rule> all = available_rules(arguments);
  const report::Painter painter{wants_color(arguments)};
  std::vector<rules::Rule> named = all;
  std::erase_if(named, [&](const rules::Rule& rule) { return !names_rule(arguments.rule, rule.name); });
  if (named.empty()) throw UserError(describe_unknown_rule(arguments.rule, selectable_names(all)));
  emit(arguments, named.size() == 1 ? report::render_manual(named.front(), painter)
                                    : report::render_rule_list(named, painter));
  return kClean;
}

int run_rules(const Arguments& arguments) {
  emit(arguments, report::render_rule_list(available_rules(arguments), {wants_color(arguments)}));
  return kClean;
}

int run_inspect(const Arguments& arguments) {
  const Invocation invocation = prepare(arguments);
  const Analysis& analysis = with_progress(load_workspace, invocation.request);
  const report::InspectView view{invocation.request.scope,
                                 [&](FileId file) { return invocation.folders.from_current(file); }};
  emit(arguments, report::render_inspection(analysis.pipeline, view));
  return kClean;
}

}  // namespace pipelint::cli
