#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "rules/airflow/dag_findings.h"
#include "rules/airflow/task_graph.h"

namespace pipelint::rules {
namespace {

using namespace airflow;

constexpr Release kFirstCheck{2, 10, 4};

// Faults that Airflow's own tracker records for some releases only.
struct KnownBug {
  std::string_view rule;
  bool in_group = false;  // else: mapped over a task that a branch may skip
  Release first;
  Release fixed;
  std::string_view effect;
};

constexpr std::string_view kTooEarly = "is judged before the group is expanded";
constexpr std::string_view kFailsWhenSkipped = "may end `upstream_failed` when that task is skipped";
constexpr std::array<KnownBug, 6> kKnownBugs{{
    {"one_success", true, {2, 5, 0}, {2, 10, 5}, kTooEarly},
    {"one_failed", true, {2, 5, 0}, {2, 10, 5}, kTooEarly},
    {"one_done", true, {2, 5, 0}, {2, 10, 5}, kTooEarly},
    {"none_failed_min_one_success",
     true,
     {2, 8, 0},
     {3, 1, 0},
     "may be skipped before the group is expanded"},
    {"none_failed", false, {2, 4, 0}, {3, 0, 0}, kFailsWhenSkipped},
    {"all_done", false, {2, 4, 0}, {3, 1, 0}, kFailsWhenSkipped},
}};

// Where each rule is written, and for how many tasks of the repository.
using RuleUses = std::map<Span, size_t>;

std::optional<Fix> change_rule(const TriggerRule& rule, const std::string& better, const RuleUses& uses) {
  const bool is_own =
      rule.origin == TriggerRule::Origin::Task || rule.origin == TriggerRule::Origin::Assignment;
  if (!is_own || !rule.span || uses.at(rule.span) != 1) return std::nullopt;
  const std::string title = fmt::format("use the trigger rule `{}`", better);
  const std::string member = "." + to_upper(*rule.value);
  if (!rule.value_span && rule.written.ends_with(member))
    return Fix{
        title,
        {{make_span(rule.span.file, rule.span.end - member.size() + 1, rule.span.end), to_upper(better)}}};
  if (!rule.value_span && rule.written.size() > 2 && is_one_of(rule.written.substr(0, 1), {"'", "\""}))
    return replace_in_quotes(rule.span, *rule.value, better);
  // A constant may serve others too, so it stays, and this task stops using it.
  const std::string_view name = last_name(rule.written);
  if (!name.empty() && name == to_upper(name) && std::all_of(name.begin(), name.end(), is_word_char))
    return Fix{title, {{rule.span, fmt::format("\"{}\"", better)}}};
  return std::nullopt;
}

class MappingCheck {
 public:
  MappingCheck(const DagFile& file, const Dag& dag, const RuleUses& uses, OncePerPlace& findings)
      : evidence_(*file.evidence), dag_(dag), uses_(uses), findings_(findings) {}

  void run() {
    for (size_t index = 0; index < dag_.tasks.size(); ++index) {
      const Task& task = dag_.tasks[index];
      if (!task.trigger_rule.value || task.trigger_rule.value == "all_success") continue;
      if (task.mapping && !task.mapping->sources.empty()) check_task(index);
      for (std::optional<size_t> group = task.group; group; group = dag_.groups[*group].parent) {
        if (dag_.groups[*group].mapping && check_member(task, *group)) break;
      }
    }
    for (auto& [finding, about] : notes_) findings_.add(std::move(finding), *about);
  }

 private:
  std::string source_name(const Mapping& mapping) const { return dag_.tasks[mapping.sources[0].task].name(); }

  std::string outcome(const Mapping& mapping) const {
    if (mapping.refused && evidence_.version.high >= kFirstCheck) return "Airflow refuses the file here";
    const bool is_race = std::all_of(mapping.sources.begin(), mapping.sources.end(),
                                     [](const auto& one) { return one.nested; });
    return is_race ? "the instances start before their values exist"
                   : "it cannot be expanded, and ends `upstream_failed`";
  }

  Finding describe(const Task& task, const Mapping& mapping, std::string message) const {
    Finding finding{.severity = Severity::Error,
                    .subject = subject_of(dag_, task),
                    .message = std::move(message),
                    .span = mapping.span};
    add_rule_origin(finding, task);
    if (!mapping.sources.empty())
      finding.related.push_back({mapping.sources[0].span,
                                 fmt::format("this has no value until `{}` has run", source_name(mapping))});
    return finding;
  }

  void report(Finding finding, const Task& task, const Mapping& mapping, const std::string& better) {
    const bool is_inherited = task.trigger_rule.origin == TriggerRule::Origin::DefaultArgs;
    finding.label = outcome(mapping);
    finding.help = fmt::format("{} that waits for all of its parents, such as `{}`",
                               is_inherited ? "give this task its own rule, one" : "use a rule", better);
    finding.fix = change_rule(task.trigger_rule, better, uses_);
    findings_.add(std::move(finding), task);
  }

  const TaskGraph& graph(const Guard& guard) {
    if (!graph_ || !(graph_guard_ == guard)) graph_.emplace(dag_, guard);
    graph_guard_ = guard;
    return *graph_;
  }

  std::vector<bool> before_sources(const Task& task, const Mapping& mapping) {
    std::vector<size_t> producers;
    producers.reserve(mapping.sources.size());
    for (const Mapping::Source& source : mapping.sources) producers.push_back(source.task);
    return reachable(graph(task.guard).parents, producers);
  }

  void check_task(size_t index) {
    const Task& task = dag_.tasks[index];
    const Mapping& mapping = *task.mapping;
    const std::string& rule = *task.trigger_rule.value;
    const std::string message =
        fmt::format("task `{}` has the trigger rule `{}`, but is mapped over the result of `{}`", task.name(),
                    rule, source_name(mapping));
    if (rule == "always") return report(describe(task, mapping, message), task, mapping, "all_done");
    if (rule != "one_success" && rule != "one_done") return note_known_bug(task, mapping, false);

    if (graph(task.guard).parents[index].size() < 2) return;
    const std::vector<bool> earlier = before_sources(task, mapping);
    for (const size_t parent : graph(task.guard).parents[index]) {
      if (!earlier[parent]) continue;
      Finding finding = describe(task, mapping, message);
      finding.related.push_back(
          {dag_.tasks[parent].span,
           fmt::format("its parent `{}` finishes first, and releases it", dag_.tasks[parent].name())});
      return report(std::move(finding), task, mapping,
                    rule == "one_done" ? "all_done" : "none_failed_min_one_success");
    }
  }

  // True if the task is at fault in this group.
  bool check_member(const Task& task, size_t index) {
    const Group& group = dag_.groups[index];
    Mapping mapping = *group.mapping;
    if (task.trigger_rule.value != "always") {
      if (!mapping.sources.empty()) note_known_bug(task, mapping, true);
      return false;
    }
    mapping.refused &= task.group == index;
    if (mapping.sources.empty() && (!mapping.refused || evidence_.version.high < kFirstCheck)) return false;
    const std::string over = mapping.sources.empty()
                                 ? "and has dependencies"
                                 : fmt::format("over the result of `{}`", source_name(mapping));
    Finding finding =
        describe(task, mapping,
                 fmt::format("task `{}` has the trigger rule `always`, but its group `{}` is mapped {}",
                             task.name(), group.name(), over));
    finding.subject = subject_of(dag_, group);
    report(std::move(finding), task, mapping, "all_done");
    return true;
  }

  bool may_be_skipped(const Task& task, const Mapping& mapping) {
    const std::vector<bool> earlier = before_sources(task, mapping);
    for (size_t index = 0; index < earlier.size(); ++index) {
      if (!earlier[index]) continue;
      const std::string name = to_lower(last_name(dag_.tasks[index].operator_name));
      if (contains(name, "branch") || name.starts_with("short")) return true;
    }
    return false;
  }

  void note_known_bug(const Task& task, const Mapping& mapping, bool in_group) {
    const Version& version = evidence_.version;
    for (const KnownBug& bug : kKnownBugs) {
      if (bug.rule != *task.trigger_rule.value || bug.in_group != in_group || !version.is_stated() ||
          version.low < bug.first || version.high >= bug.fixed ||
          (!in_group && !may_be_skipped(task, mapping)))
        continue;
      Finding finding =
          describe(task, mapping,
                   fmt::format("on {}, task `{}` with the trigger rule `{}` is mapped over `{}`, and {}",
                               version.describe(), task.name(), bug.rule, source_name(mapping), bug.effect));
      finding.severity = Severity::Note;
      finding.help = fmt::format("try that path in a run, or move to Airflow {}.{}.{} or later",
                                 bug.fixed.major, bug.fixed.minor, bug.fixed.patch);
      notes_.emplace_back(std::move(finding), &task);
    }
  }

  const Evidence& evidence_;
  const Dag& dag_;
  const RuleUses& uses_;
  OncePerPlace& findings_;
  std::optional<TaskGraph> graph_;
  Guard graph_guard_;
  std::vector<std::pair<Finding, const Task*>>
      notes_;  // added last, so that none hides an error at its place
};

}  // namespace

void airflow_mapped_trigger_rule(const Context& context, Findings& findings) {
  RuleUses uses;
  for_each_dag(context, [&](const DagFile& /*file*/, const Dag& dag) {
    for (const Task& task : dag.tasks) ++uses[task.trigger_rule.span];
  });
  OncePerPlace once(findings);
  for_each_dag(context,
               [&](const DagFile& file, const Dag& dag) { MappingCheck(file, dag, uses, once).run(); });
}

}  // namespace pipelint::rules
