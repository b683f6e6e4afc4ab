#include <fmt/core.h>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/fix_writer.h"
#include "cli/invocation.h"
#include "cli/progress.h"
#include "engine/baseline.h"
#include "engine/fix.h"
#include "engine/stale_entries.h"
#include "platform/native_path.h"
#include "report/diff.h"
#include "report/report.h"
#include "report/terminal.h"
#include "workspace/disk.h"
#include "workspace/tracked_tree.h"
#include "workspace/unit_cache.h"

namespace pipelint::cli {
namespace {

int report_findings(const Arguments& arguments, const Invocation& invocation, const Analysis& analysis,
                    size_t fixed = 0) {
  const report::Report report{invocation.request,     analysis, invocation.folders, arguments.verbose,
                              wants_color(arguments), fixed};
  for (const report::Format& format : report::formats()) {
    if (format.name == arguments.format) emit(arguments, format.render(report));
  }
  const auto threshold = parse_severity(arguments.fail_on);
  const bool fails =
      threshold && std::any_of(analysis.findings.begin(), analysis.findings.end(),
                               [&](const Finding& finding) { return finding.severity >= *threshold; });
  return fails ? kFindings : kClean;
}

// It keeps the entries whose subject this run did not check.
int write_baseline(const Arguments& arguments, const Invocation& invocation, const Analysis& analysis) {
  const Request& request = invocation.request;
  Baseline baseline = baseline_of(analysis.findings);
  if (const SourcePtr file = read_named_file(*arguments.write_baseline, invocation.folders)) {
    if (!is_baseline(*file))
      throw UserError(platform::to_native(*arguments.write_baseline) +
                      " is not a baseline, so it is not overwritten");
    const Baseline others = entries_to_keep(*file, request, analysis);
    baseline.insert(baseline.end(), others.begin(), others.end());
  }
  disk::write_atomically(*arguments.write_baseline, format_baseline(baseline));
  tell(fmt::format("{} now lists {}", platform::to_native(*arguments.write_baseline),
                   count_of(baseline.size(), "finding")));
  return kClean;
}

FixResult compute_fixes(const Invocation& invocation, Analysis analysis,
                        const FindingTest& wanted = nullptr) {
  const auto stored = [&](const std::string& path) {
    return disk::read_bytes(paths::join(invocation.folders.root, path)).bytes;
  };
  FixResult result = fix_findings(invocation.request, std::move(analysis), stored, wanted);
  for (const std::string& reason : result.skipped) tell(reason);
  return result;
}

// The diff must stay exact for `git apply`, so only a terminal gets it made printable.
std::string for_terminal(std::string_view diff, report::Painter painter) {
  std::string text;
  for (std::string_view line : split(diff.substr(0, diff.size() - 1), '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::string shown = report::printable(line);
    text += line.starts_with('+')   ? painter.paint("32", shown)
            : line.starts_with('-') ? painter.paint("31", shown)
                                    : shown;
    text += '\n';
  }
  return text;
}

int show_diff(const Arguments& arguments, const Invocation& invocation, const FixResult& result) {
  std::string diff;
  for (const auto& [path, file] : result.files)
    diff += report::render_diff(invocation.folders.from_current(FileId(path)), file);
  const bool for_people = !diff.empty() && (writes_to_terminal(arguments) || wants_color(arguments));
  emit(arguments, for_people ? for_terminal(diff, {wants_color(arguments)}) : diff);
  tell(fmt::format("--fix would mend {} in {}", count_of(result.fixes, "finding"),
                   count_of(result.files.size(), "file")));
  return diff.empty() ? kClean : kFindings;
}

int apply_fixes(const Arguments& arguments, const Invocation& invocation, const Analysis& analysis) {
  FixWriter writer(invocation.folders.root);
  const FixResult result = compute_fixes(
      invocation, analysis, [&](const Finding& finding) { return writer.can_write(*finding.fix); });
  const FixWriter::Outcome outcome = writer.write(result);
  if (writer.has_failed() && outcome.files == 0) return kFailure;
  const int status =
      report_findings(arguments, invocation,
                      outcome.files == result.files.size() ? result.remaining
                                                           : analyze(invocation.request, &result.remaining),
                      outcome.fixes);
  return writer.has_failed() ? kFailure : status;
}

// Right after `init` the baseline lists every finding, and --fix would seem to do nothing.
void tell_of_fixes_in_baseline(const Arguments& arguments, const Invocation& invocation,
                               const Analysis& analysis) {
  if (analysis.hidden.in_baseline == 0) return;
  Request request = invocation.request;
  const auto count_fixable = [&](const Analysis& of) {
    return static_cast<size_t>(
        std::count_if(of.findings.begin(), of.findings.end(),
                      [&](const Finding& finding) { return is_fixable(finding, request); }));
  };
  request.use_baseline = false;
  const size_t shown = count_fixable(analysis);
  const size_t all = count_fixable(analyze(request, &analysis));
  if (all <= shown) return;
  const report::Folders& folders = invocation.folders;
  std::string target = arguments.baseline ? platform::to_native(*arguments.baseline)
                                          : folders.from_current(FileId(analysis.settings->baseline->value));
  // Only a run over the whole workspace drops entries.
  if (folders.current != folders.root) target += " " + paths::relative(folders.root, folders.current);
  tell(
      fmt::format("--fix leaves {} that the baseline lists; to pay that off, run `pipelint check --fix "
                  "--no-baseline`, then `pipelint check --write-baseline {}`",
                  count_of(all - shown, "fixable finding"), target));
}

int act_on_findings(const Arguments& arguments, const Invocation& invocation, const Analysis& analysis) {
  if (arguments.write_baseline) return write_baseline(arguments, invocation, analysis);
  if (!arguments.fix && !arguments.diff) return report_findings(arguments, invocation, analysis);
  if (arguments.fix && !invocation.is_checked_out) {
    tell("nothing is fixed, since the commit that is checked is not the one checked out");
    return report_findings(arguments, invocation, analysis);
  }
  tell_of_fixes_in_baseline(arguments, invocation, analysis);
  return arguments.diff ? show_diff(arguments, invocation, compute_fixes(invocation, analysis))
                        : apply_fixes(arguments, invocation, analysis);
}

}  // namespace

int run_check(const Arguments& arguments) {
  const Invocation invocation = prepare(arguments);
  Request request = invocation.request;
  if (invocation.is_git && !arguments.no_cache) request.cache = cache_of_repository(invocation.folders.root);
  while (true) {
    try {
      const int status = act_on_findings(arguments, invocation, with_progress(analyze, request));
      if (request.cache) request.cache->save();
      return status;
    } catch (const CacheDamaged&) {
      request.cache = nullptr;
    } catch (const IndexOutdated&) {
      continue;
    }
  }
}

}  // namespace pipelint::cli
