#include "engine/analysis.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "engine/base_settings.h"
#include "engine/baseline.h"
#include "engine/compare.h"
#include "engine/incoming.h"
#include "engine/production.h"
#include "engine/rule_selection.h"
#include "engine/run_rules.h"
#include "engine/stale_entries.h"
#include "engine/superseded.h"
#include "pipeline/change/edits.h"
#include "policy/load.h"
#include "workspace/discovery.h"
#include "workspace/settings_files.h"
#include "workspace/snapshot.h"

namespace pipelint {
namespace {

std::vector<rules::Rule> all_rules(Inputs& inputs, const Settings& settings) {
  std::vector<rules::Rule> all = rules::built_in_rules();
  for (rules::Rule& rule : policy::load_policies(inputs, settings)) all.push_back(std::move(rule));
  return all;
}

// An analysis whose rules have not run, with the snapshot that they will add units to.
struct Loaded {
  Analysis analysis;
  std::shared_ptr<Snapshot> snapshot;
};

// A catalog that git ignores is not in a base, which then takes that of `now`.
void load_models(Analysis& analysis, Inputs& inputs, const Scope& scope, const Request& request,
                 const Analysis& now) {
  analysis.discovery = discover(inputs, *analysis.settings);
  analysis.pipeline = load_pipeline(inputs, *analysis.settings, scope, [&](const std::string& path) {
    if (request.catalog || path.empty()) return request.catalog;
    const SourcePtr own = inputs.read(path);
    return own ? own : now.source(FileId(path));
  });
}

Loaded load_tree(const Request& request, const Analysis* previous) {
  const auto snapshot = std::make_shared<Snapshot>(
      request.tree, previous != nullptr ? previous->snapshot : nullptr, request.cancelled, request.cache);
  Inputs inputs = snapshot->inputs();
  Analysis analysis{snapshot, load_settings(inputs, request.config, request.scope)};
  analysis.rules = all_rules(inputs, *analysis.settings);
  if (previous != nullptr && previous->settings->hash != analysis.settings->hash) snapshot->forget_previous();
  validate_rule_names(request, analysis);
  // A change may move a file from anywhere, and break a reader anywhere.
  load_models(analysis, inputs, request.base || request.loads_everything ? Scope() : request.scope, request,
              analysis);
  analysis.files_read = snapshot->files_read().size();
  return {std::move(analysis), snapshot};
}

// It also becomes the base of `now`.
Loaded load_base(const Request& request, Analysis& now) {
  const auto snapshot =
      std::make_shared<Snapshot>(request.base, now.snapshot, request.cancelled, request.cache);
  Inputs inputs = snapshot->inputs();
  Analysis before{snapshot, settings_for_base(inputs, request, now.settings), now.rules};
  if (before.settings != now.settings) snapshot->forget_previous();
  load_models(before, inputs, Scope(), request, now);
  now.base = before.pipeline;
  now.base_snapshot = snapshot;
  return {std::move(before), snapshot};
}

bool is_in_scope(const Finding& finding, const Scope& scope) {
  const auto wanted = [&](FileId file) { return scope.covers(file.path()); };
  return wanted(finding.span.file) || std::any_of(finding.also_in.begin(), finding.also_in.end(), wanted) ||
         std::any_of(finding.related.begin(), finding.related.end(),
                     [&](const Label& label) { return wanted(label.span.file); });
}

size_t count_in_scope(const Findings& findings, const Scope& scope) {
  return static_cast<size_t>(std::count_if(
      findings.begin(), findings.end(), [&](const Finding& finding) { return is_in_scope(finding, scope); }));
}

SourcePtr baseline_file(const Request& request, const Analysis& analysis) {
  const auto& setting = analysis.settings->baseline;
  if (!request.use_baseline) return nullptr;
  if (request.baseline || !setting) return request.baseline;
  if (SourcePtr file = analysis.source(FileId(setting->value))) return file;
  throw UserError(
      fmt::format("the baseline {0} is missing; add it to git, or run `pipelint check --write-baseline {0}`",
                  setting->value));
}

void hide_known_findings(const Request& request, Analysis& analysis, const Analysis* before) {
  std::optional<Baseline> baseline;
  if (const SourcePtr file = baseline_file(request, analysis)) baseline = parse_baseline(*file);
  const size_t all = count_in_scope(analysis.findings, request.scope);
  if (baseline) {
    const Baseline unused = apply_baseline(*baseline, analysis.findings);
    analysis.hidden.stale_baseline_entries =
        unused.size() - unchecked_entries(unused, request, analysis).size();
  }
  const size_t unlisted = count_in_scope(analysis.findings, request.scope);
  if (before != nullptr) drop_old_findings(analysis, *before);
  std::erase_if(analysis.findings,
                [&](const Finding& finding) { return !is_in_scope(finding, request.scope); });
  analysis.hidden.in_baseline = all - unlisted;
  analysis.hidden.in_base = unlisted - analysis.findings.size();
}

std::vector<Unseen> unseen_in_scope(const Analysis& analysis, const Scope& scope) {
  std::vector<Unseen> unseen = collect_unseen(analysis.pipeline);
  unseen.insert(unseen.end(), analysis.discovery->unseen.begin(), analysis.discovery->unseen.end());
  std::erase_if(unseen, [&](const Unseen& place) {
    return !scope.covers(place.span.file.path()) || !is_checked(place.span.file, analysis);
  });
  std::sort(unseen.begin(), unseen.end(), [](const Unseen& a, const Unseen& b) {
    return std::tie(a.span, a.reason) < std::tie(b.span, b.reason);
  });
  unseen.erase(std::unique(unseen.begin(), unseen.end()), unseen.end());
  return unseen;
}

}  // namespace

SourcePtr Analysis::source(FileId file) const { return snapshot->read(file); }

Revision Analysis::revision() const {
  return {pipeline, [this](FileId file) { return source(file); }};
}

Revision Analysis::base_revision() const {
  return {*base, [this](FileId file) { return base_snapshot->read(file); }};
}

std::vector<rules::Rule> load_rules(const Request& request) {
  Snapshot snapshot(request.tree);
  Inputs inputs = snapshot.inputs();
  return all_rules(inputs, *load_settings(inputs, request.config, request.scope));
}

Analysis load_workspace(const Request& request, const Analysis* previous) {
  Loaded loaded = load_tree(request, previous);
  if (request.base) load_base(request, loaded.analysis).snapshot->finish();
  loaded.snapshot->finish();
  return std::move(loaded.analysis);
}

Analysis analyze(const Request& request, const Analysis* previous) {
  Loaded now = load_tree(request, previous);
  Analysis analysis = std::move(now.analysis);
  std::optional<Loaded> before;
  if (request.base) before = load_base(request, analysis);
  RuleResults results = run_rules(request, analysis, *now.snapshot, request.fixes_for);
  // The base comes second, and so takes over the findings of all that the change left alone.
  if (before)
    before->analysis.findings = run_rules(request, before->analysis, *before->snapshot, Scope{{}}).findings;
  analysis.findings = std::move(results.findings);
  analysis.hidden.suppressed = count_in_scope(results.suppressed, request.scope);
  hide_known_findings(request, analysis, before ? &before->analysis : nullptr);
  drop_incoming_findings(request, analysis);
  drop_undeployed_findings(request, analysis);
  drop_superseded(analysis.findings);
  analysis.unseen = unseen_in_scope(analysis, request.scope);
  return analysis;
}

}  // namespace pipelint
