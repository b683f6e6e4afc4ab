#include "engine/run_rules.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "engine/rule_checks.h"
#include "engine/rule_selection.h"
#include "engine/superseded.h"
#include "engine/suppressions.h"
#include "pipeline/impact/counterparts.h"
#include "workspace/discovery.h"
#include "workspace/mount_tree.h"
#include "workspace/snapshot.h"

namespace pipelint {
namespace {

void append(Findings& to, Findings more) { std::move(more.begin(), more.end(), std::back_inserter(to)); }

void sort_and_drop_repeats(Findings& findings) {
  const auto place = [](const Finding* finding) {
    return std::tie(finding->span, finding->rule, finding->message);
  };
  std::vector<Finding*> order;  // findings are large, and slow to move about
  order.reserve(findings.size());
  for (Finding& finding : findings) order.push_back(&finding);
  std::stable_sort(order.begin(), order.end(), [&](auto* a, auto* b) { return place(a) < place(b); });
  order.erase(std::unique(order.begin(), order.end(), [&](auto* a, auto* b) { return place(a) == place(b); }),
              order.end());
  Findings sorted;
  sorted.reserve(order.size());
  for (Finding* finding : order) sorted.push_back(std::move(*finding));
  findings = std::move(sorted);
}

class RuleRunner {
 public:
  RuleRunner(const Request& request, const Analysis& analysis, Snapshot& snapshot, const Scope& fixes_for)
      : request_(request),
        analysis_(analysis),
        settings_(*analysis.settings),
        inputs_(snapshot.inputs()),
        workspace_{.pipeline = analysis.pipeline,
                   .settings = settings_,
                   .base = analysis.base ? &*analysis.base : nullptr,
                   .is_edited = [this](FileId file) { return is_edited(file); },
                   .fixes_for = fixes_for,
                   .derived_values = derived_values_} {}

  RuleResults run() {
    RuleResults results{.findings = find(nullptr)};
    drop_replaced(results.findings);
    Suppressions suppressions(analysis_.snapshot->files_read());
    if (analysis_.base) mark_old_comments(suppressions);
    results.suppressed = suppressions.apply(results.findings);

    const SuppressionAudit audit =
        suppressions.audit(selectable_names(analysis_.rules),
                           [&](const Suppression& comment) { return was_looked_for(comment); });
    Findings about_comments = find(&audit);
    append(results.suppressed, suppressions.apply(about_comments));
    append(results.findings, std::move(about_comments));
    sort_and_drop_repeats(results.findings);
    return results;
  }

 private:
  bool is_edited(FileId file) const {
    const SourcePtr before = analysis_.base_snapshot->read(file);
    const SourcePtr now = analysis_.source(file);
    return before && now ? before->text != now->text : before != now;
  }

  void mark_old_comments(Suppressions& suppressions) const {
    std::vector<const SourceFile*> gone = analysis_.base_snapshot->files_read();
    std::erase_if(gone,
                  [&](const SourceFile* file) { return !file->has_directive || analysis_.source(file->id); });
    for (const SourceFile* file : analysis_.snapshot->files_read()) {
      if (!file->has_directive) continue;
      if (const SourcePtr earlier = analysis_.base_snapshot->read(file->id)) {
        suppressions.mark_old(*file, *earlier);
        continue;
      }
      for (const SourceFile* earlier : gone) {
        if (are_alike(*earlier, *file)) suppressions.mark_old(*file, *earlier);
      }
    }
  }

  bool should_run(const rules::Rule& rule, const SuppressionAudit* audit) const {
    if ((rule.declaration.comments != nullptr) != (audit != nullptr)) return false;
    if (rule.declaration.needs_base() && !analysis_.base) return false;
    return rule.declaration.finds_syntax_errors || is_selected_anywhere(rule.name, request_, settings_);
  }

  std::vector<Findings> check_comments(const std::vector<const rules::Rule*>& chosen,
                                       const SuppressionAudit& audit) {
    std::vector<Findings> by_rule(chosen.size());
    for (size_t at = 0; at < chosen.size(); ++at)
      chosen[at]->declaration.comments(rules::Context(workspace_, inputs_), audit, by_rule[at]);
    return by_rule;
  }

  // With an audit it runs the rules about comments, and without one all others.
  Findings find(const SuppressionAudit* audit) {
    std::vector<const rules::Rule*> chosen;
    for (const rules::Rule& rule : analysis_.rules) {
      if (should_run(rule, audit)) chosen.push_back(&rule);
    }
    std::vector<Findings> by_rule =
        audit != nullptr
            ? check_comments(chosen, *audit)
            : check_subjects(chosen, workspace_, inputs_, context_facts(workspace_, request_.fixes_for));
    Findings findings;
    for (size_t index = 0; index < chosen.size(); ++index) {
      for (Finding& finding : by_rule[index]) {
        finding.rule = chosen[index]->name;
        if (admit(finding, chosen[index]->declaration)) findings.push_back(std::move(finding));
      }
    }
    return findings;
  }

  // Completes a finding, and says whether it is wanted at its path.
  bool admit(Finding& finding, const rules::Declaration& rule) {
    const bool breaks_consumer = rule.needs_base() && find_mount(finding.span.file.path());
    if (!breaks_consumer && !is_checked(finding.span.file, analysis_)) return false;
    has_syntax_errors_ |= rule.finds_syntax_errors;
    const Options& options = options_at(finding.span.file);
    finding.severity = configured_severity(finding, options);
    finding.fingerprint = stable_digest(finding.rule + "\n" + finding.subject);
    std::erase_if(finding.related, [](const Label& label) { return !label.span; });
    return is_selected(finding.rule, request_, options);
  }

  const Options& options_at(FileId file) {
    if (settings_.overrides.empty()) return settings_.options;
    auto found = options_.find(file);
    if (found == options_.end()) found = options_.emplace(file, settings_.at(file.path())).first;
    return found->second;
  }

  bool was_looked_for(const Suppression& comment) {
    if (has_syntax_errors_) return false;
    const Options& options = options_at(comment.rule.span.file);
    return std::all_of(analysis_.rules.begin(), analysis_.rules.end(), [&](const rules::Rule& rule) {
      if (!names_rule(comment.rule.value, rule.name)) return true;
      return !rule.declaration.needs_base() && !rule.declaration.comments &&
             is_selected(rule.name, request_, options);
    });
  }

  const Request& request_;
  const Analysis& analysis_;
  const Settings& settings_;
  Inputs inputs_;
  rules::DerivedValues derived_values_;
  rules::Workspace workspace_;
  std::unordered_map<FileId, Options> options_;
  bool has_syntax_errors_ = false;
};

}  // namespace

RuleResults run_rules(const Request& request, const Analysis& analysis, Snapshot& snapshot,
                      const Scope& fixes_for) {
  RuleResults results = RuleRunner(request, analysis, snapshot, fixes_for).run();
  snapshot.finish();
  return results;
}

bool is_checked(FileId file, const Analysis& analysis) {
  return !analysis.settings->excludes(file.path()) && !analysis.discovery->is_ignored(file.path()) &&
         !find_mount(file.path());
}

}  // namespace pipelint
