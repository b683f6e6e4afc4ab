#include <fmt/core.h>

#include "base/text.h"
#include "lang/cron/cron.h"
#include "rules/airflow/helpers/dag_findings.h"

namespace pipelint::rules::airflow_invalid_schedule {
namespace {

using namespace airflow;

// Airflow's own presets are case-sensitive; croniter's aliases are not.
const std::vector<std::string> kOwnPresets{"@once", "@continuous", "@quarterly"};

std::optional<std::string> intended_preset(const std::string& text) {
  std::vector<std::string> presets = cron::aliases();
  presets.insert(presets.end(), kOwnPresets.begin(), kOwnPresets.end());
  std::string written = (text.starts_with('@') ? "" : "@") + to_lower(trim(text));
  if (has_item(presets, written)) return written;
  const std::vector<std::string> close = closest_names(written, presets);
  return close.size() == 1 ? std::optional(close[0]) : std::nullopt;
}

std::optional<Finding> check_text(const Schedule& schedule) {
  const std::string& text = schedule.text;
  const cron::Parsed parsed = cron::parse(text, cron::Dialect::Croniter);
  const bool is_bare = schedule.timetable.empty();
  if (parsed.expression || text == "@quarterly" || (is_bare && has_item(kOwnPresets, text)))
    return std::nullopt;

  const Span span = schedule.span;
  const bool is_literal = schedule.is_literal;
  Finding finding{.message = fmt::format("the schedule `{}` is not valid: {}", text, parsed.error.message),
                  .span = span,
                  .help = "cron's fields are minute, hour, day of the month, month and day of the week"};
  if (has_item(kOwnPresets, text)) {
    finding.message = fmt::format("`{}` takes cron, which `{}` is not", schedule.timetable, text);
    finding.help = fmt::format("write `schedule=\"{}\"`, without the timetable", text);
  } else if (is_one_of(to_lower(text), {"none", "@none", "null", ""})) {
    finding.message = fmt::format("the schedule is the string `\"{}\"`, which is read as cron", text);
    finding.help = "for a DAG with no schedule, write `None` without quotes";
    if (is_literal && is_bare) finding.fix = Fix{"use `None`", {{span, "None"}}};
  } else if (const auto preset = intended_preset(text)) {
    finding.message = fmt::format("the schedule `{}` is neither a preset nor cron", text);
    finding.help = fmt::format("did you mean `{}`?", *preset);
    if (is_literal && (is_bare || !has_item(kOwnPresets, *preset)))
      finding.fix = replace_in_quotes(span, text, *preset);
  } else if (is_literal && parsed.error.end - parsed.error.begin < text.size()) {
    finding.span =
        make_span(span.file, span.begin + 1 + parsed.error.begin, span.begin + 1 + parsed.error.end);
  }
  return finding;
}

std::optional<Finding> check_continuous(const Dag& dag) {
  const Entry* limit = find_entry(dag.arguments, "max_active_runs");
  if (limit == nullptr ? !dag.arguments_complete
                       : limit->value.kind != Value::Kind::Number || limit->value.as_number() <= 1)
    return std::nullopt;
  return Finding{.message = "the schedule `@continuous` allows only one run at a time",
                 .span = dag.schedule.span,
                 .help = "give the DAG `max_active_runs=1`"};
}

std::optional<Finding> check(const Dag& dag, const Schedule& schedule) {
  for (const Schedule& part : schedule.parts) {
    if (std::optional<Finding> finding = check(dag, part)) return finding;
  }
  switch (schedule.kind) {
    case Schedule::Kind::Cron:
    case Schedule::Kind::Preset:
      return schedule.text == "@continuous" && schedule.timetable.empty() ? check_continuous(dag)
                                                                          : check_text(schedule);
    case Schedule::Kind::Interval:
      if (schedule.seconds > 0) return std::nullopt;
      return Finding{.message = "the schedule is not a positive duration",
                     .span = schedule.span,
                     .help = "give the time from one run to the next"};
    case Schedule::Kind::Invalid:
      return Finding{
          .message = fmt::format("the schedule cannot be {}", schedule.text),
          .span = schedule.span,
          .help = "give cron, a preset such as `@daily`, a `timedelta`, a timetable, assets or `None`"};
    default: return std::nullopt;
  }
}

bool may_add_presets(const DagFile& file) {
  return std::ranges::any_of(file.evidence->imports,
                             [](const ImportUse& use) { return use.name.value == "cron_presets"; });
}

void check_file(const Context& /*context*/, const DagFile& file, Findings& findings) {
  for (const Dag& dag : file.dags) {
    // Old releases check only cron.
    const Version& version = file.evidence->version;
    const bool is_text =
        dag.schedule.kind == Schedule::Kind::Cron || dag.schedule.kind == Schedule::Kind::Preset;
    if (!is_text && (version.predates_tables() || version.may_be_airflow_1())) continue;
    if (is_text && dag.schedule.text.starts_with('@') && may_add_presets(file)) continue;
    std::optional<Finding> finding = check(dag, dag.schedule);
    if (!finding) continue;
    finding->severity = Severity::Error;
    finding->subject = dag.name();
    if (!dag.span.contains(finding->span))
      finding->related.push_back({dag.schedule.keyword, fmt::format("given to DAG `{}` here", dag.name())});
    findings.push_back(reached_from(std::move(*finding), dag));
  }
}

}  // namespace

Declaration declare() {
  return {.dag_file = check_file, .keep = Keep::FirstAtPlace, .fixes = true, .needs = Needs::DagCode};
}

}  // namespace pipelint::rules::airflow_invalid_schedule
