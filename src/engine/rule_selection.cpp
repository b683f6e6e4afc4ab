#include "engine/rule_selection.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "rules/rule_names.h"

namespace pipelint {

std::string_view family_of(std::string_view rule) { return rule.substr(0, rule.find('/')); }

bool names_rule(std::string_view name, std::string_view rule) {
  return name == rule || name == family_of(rule);
}

bool names_rule(const std::vector<std::string>& names, std::string_view rule) {
  return has_item(names, rule) || has_item(names, family_of(rule));
}

std::vector<std::string> selectable_names(const std::vector<rules::Rule>& rules) {
  std::vector<std::string> names;
  for (const rules::Rule& rule : rules) {
    if (!has_item(names, family_of(rule.name))) names.emplace_back(family_of(rule.name));
    names.push_back(rule.name);
  }
  return names;
}

std::string describe_unknown_rule(std::string_view name, const std::vector<std::string>& known) {
  return fmt::format("unknown rule `{}`; {}", name, rules::advise_on_rule_name(name, known));
}

void validate_rule_names(const Request& request, const Analysis& analysis) {
  const std::vector<std::string> known = selectable_names(analysis.rules);
  for (const auto& names : {request.select.value_or(std::vector<std::string>()), request.ignore}) {
    for (const std::string& name : names) {
      if (!has_item(known, name)) throw UserError(describe_unknown_rule(name, known));
    }
  }
  for (const Located<std::string>& name : analysis.settings->rule_names) {
    if (has_item(known, name.value)) continue;
    const SourcePtr file = request.config ? request.config : analysis.source(name.span.file);
    throw error_at(*file, name.span.begin, describe_unknown_rule(name.value, known));
  }
}

bool is_selected(std::string_view rule, const Request& request, const Options& options) {
  const auto& select = request.select ? request.select : options.select;
  return (!select || names_rule(*select, rule)) && !names_rule(request.ignore, rule) &&
         !names_rule(options.ignore, rule);
}

bool is_selected_anywhere(std::string_view rule, const Request& request, const Settings& settings) {
  return is_selected(rule, request, settings.options) ||
         std::any_of(settings.overrides.begin(), settings.overrides.end(), [&](const Override& override) {
           return override.options.select && is_selected(rule, request, override.options);
         });
}

bool is_asked_for(std::string_view rule, const Request& request) {
  return request.select && has_item(*request.select, rule);
}

Severity configured_severity(const Finding& finding, const Options& options) {
  for (const std::string& name : {finding.rule, std::string(family_of(finding.rule))}) {
    if (const auto found = options.severity.find(name); found != options.severity.end()) return found->second;
  }
  return finding.severity;
}

}  // namespace pipelint
