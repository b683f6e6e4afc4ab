#include "rules/airflow/helpers/dag_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/path.h"
#include "base/text.h"

namespace pipelint::rules {

using namespace airflow;

Finding reached_from(Finding finding, const Definition& about) {
  const bool is_shown = std::any_of(finding.related.begin(), finding.related.end(),
                                    [&](const Label& label) { return label.span == about.site; });
  if (about.site && about.site.file != finding.span.file && !is_shown)
    finding.related.push_back({about.site, "reached from here"});
  if (!about.guard.is_always()) finding.severity = std::min(finding.severity, Severity::Warning);
  return finding;
}

void for_each_dag(const Pipeline& pipeline, const std::function<void(const DagFile&, const Dag&)>& each) {
  for (const auto& file : pipeline.airflow->files) {
    for (const Dag& dag : file->dags) each(*file, dag);
  }
}

std::string subject_of(const Dag& dag, const Definition& part) { return dag.name() + "." + part.name(); }

std::string subject_of(const DagFile& file, Span span, std::string_view what) {
  const bool has_dag = span.file == file.file && !file.dags.empty() && file.dags[0].id;
  return fmt::format("{}.{}", has_dag ? std::string_view(*file.dags[0].id) : paths::stem(span.file.path()),
                     what);
}

void add_rule_origin(Finding& finding, const Task& task) {
  const TriggerRule& rule = task.trigger_rule;
  const bool is_inherited = rule.origin == TriggerRule::Origin::DefaultArgs;
  if (rule.span && rule.span != finding.span)
    finding.related.push_back(
        {rule.span, is_inherited ? "trigger rule set here, in `default_args`" : "trigger rule set here"});
  if (rule.value_span) finding.related.push_back({rule.value_span, "its value comes from here"});
}

std::optional<std::string> misspelt_name(std::string_view name, const std::vector<std::string>& names) {
  const std::vector<std::string> close = closest_names(name, names);
  if (close.size() != 1) return std::nullopt;
  const auto simplified = [](std::string_view text) { return replace_all(to_lower(text), "-", "_"); };
  if (simplified(name) == simplified(close[0])) return close[0];
  // The word in which they first differ.
  auto begin = std::ranges::mismatch(name, close[0]).in1;
  const auto end = std::find_if_not(begin, name.end(), is_letter);
  if (end != name.end() && is_digit(*end)) return std::nullopt;
  while (begin != name.begin() && is_letter(begin[-1])) --begin;
  constexpr std::ptrdiff_t kShortestWord = 4;
  const size_t allowed = end - begin >= 2 * kShortestWord ? 2 : 1;
  return end - begin >= kShortestWord && edit_distance(name, close[0]) <= allowed ? std::optional(close[0])
                                                                                  : std::nullopt;
}

std::optional<Fix> replace_in_quotes(Span span, std::string_view old_text, const std::string& new_text) {
  if (span.end - span.begin != old_text.size() + 2) return std::nullopt;
  return Fix{fmt::format("use `{}`", new_text), {{{span.file, span.begin + 1, span.end - 1}, new_text}}};
}

}  // namespace pipelint::rules
