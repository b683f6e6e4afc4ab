#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <unordered_set>

#include "base/limits.h"
#include "base/text.h"
#include "rules/snowflake/clustering.h"

namespace pipelint::rules {
namespace {

using graph::Rate;
using graph::Table;
using graph::WriteKind;
using graph::Writer;
using Writers = std::vector<const Writer*>;

constexpr double kDefaultThreshold = 12;
constexpr size_t kWritersShown = 4;

bool has_rate(const Writer* writer) { return writer->job && writer->job->rate; }
bool rewrites(const Writer* writer) { return writer->kind == WriteKind::Rewriting; }

// Those that are not ordered: the most frequent first, and of equals, the one that rewrites.
Writers scattering_writers(const Table& table) {
  Writers writers;
  for (const Writer& writer : table.writers) {
    if (writer.kind != WriteKind::Ordered) writers.push_back(&writer);
  }
  const auto weight = [](const Writer* writer) {
    return std::pair(has_rate(writer) ? writer->job->rate->per_day() : -1, writer->kind);
  };
  std::stable_sort(writers.begin(), writers.end(),
                   [&](const Writer* a, const Writer* b) { return weight(a) > weight(b); });
  return writers;
}

// The statements of one run are one batch, so that a job counts once.
Writers one_for_each_job(const Writers& writers) {
  Writers counted;
  std::unordered_set<const void*> runs;
  for (const Writer* writer : writers) {
    if (!has_rate(writer)) break;
    const graph::Job& job = *writer->job;
    if (!runs.insert(job.task != nullptr ? static_cast<const void*>(job.task) : &job).second) continue;
    const auto excludes = [&](const Writer* other) { return graph::are_alternatives(job, *other->job); };
    const std::span rivals(counted.data(), std::min(counted.size(), limits::kAlternatives));
    if (std::none_of(rivals.begin(), rivals.end(), excludes)) counted.push_back(writer);
  }
  return counted;
}

// How often a table is written, and how that is known.
struct Evidence {
  Writers writers;
  std::optional<Rate> rate;
  std::string source;  // ends the message
  std::optional<Label> place;
};

Evidence stated(const Writers& writers, const graph::StatedRate& rate, std::string source) {
  return {{writers[0]}, Rate::daily(rate.per_day), std::move(source), rate.place};
}

Evidence scheduled(const Writers& writers) {
  Evidence evidence{writers, Rate()};
  std::vector<std::string> names;
  for (const Writer* writer : writers) {
    *evidence.rate += *writer->job->rate;
    if (!has_item(names, writer->job->name)) names.push_back(writer->job->name);
  }
  evidence.source = names.size() <= 2
                        ? "by " + join(names, " and ")
                        : fmt::format("by {} and {}", names[0], count_of(names.size() - 1, "other job"));
  return evidence;
}

// The first source that knows decides.
Evidence weigh(const Table& table, const Writers& writers, double threshold) {
  if (table.measured) return stated(writers, *table.measured, "as the DML history shows");
  const Writers counted = one_for_each_job(writers);
  Evidence jobs = scheduled(counted);
  if (table.declared && table.declared->per_day >= jobs.rate->per_day()) {
    return stated(writers, *table.declared, "as its meta declares");
  }
  const auto rewriting = std::find_if(writers.begin(), writers.end(), rewrites);
  // A rare insert says nothing of how often a merge runs.
  const bool is_open = rewriting != writers.end() && !has_rate(*rewriting);
  if (!counted.empty() && (!is_open || table.declared || jobs.rate->per_day() >= threshold)) return jobs;
  if (table.tagged) return stated(writers, *table.tagged, "going by its tag");
  return {rewriting != writers.end() ? Writers{*rewriting} : Writers()};
}

std::vector<Label> story_of(const Evidence& evidence) {
  std::vector<Label> story;
  const auto tell = [&](const std::vector<Label>& places) {
    for (const Label& place : places) {
      if (!has_item(story, place)) story.push_back(place);
    }
  };
  for (size_t index = 0; index < std::min(evidence.writers.size(), kWritersShown); ++index) {
    const Writer& writer = *evidence.writers[index];
    tell(writer.places);
    if (writer.job) tell(writer.job->places);
  }
  if (evidence.place) story.push_back(*evidence.place);
  return story;
}

std::string advice(const Table& table, const Evidence& evidence) {
  const std::string drop = "drop the key, if queries do not need it" + full_refresh_note(table);
  if (!evidence.rate) {
    return (table.node != nullptr ? "if it runs only a few times a day, say so with `meta: {pipelint: "
                                    "{writes_per_day: N}}` or under "
                                    "`[dbt.schedules]`; else bound the write on the key's first column, or "
                                  : "show how often it is written with `[snowflake] dml-history`; if that is "
                                    "often, write in fewer batches, or ") +
           drop;
  }
  if (table.kind == warehouse::TableKind::Dynamic) return "lengthen the target lag, or " + drop;
  const char* confine = !rewrites(evidence.writers[0]) ? "lead the key with the load date"
                        : table.node != nullptr
                            ? "lead the key with a date that `incremental_predicates` bound"
                            : "lead the key with a date that the write's condition bounds";
  return fmt::format("write in fewer, larger batches; or {}; or {}", confine, drop);
}

Finding report(const Table& table, const Evidence& evidence) {
  const Writer& first = *evidence.writers[0];
  const std::string how_often = evidence.rate ? evidence.rate->display() + ", " + evidence.source
                                              : "on every run, and its schedule was not found";
  Finding finding = finding_at_key(
      table,
      fmt::format("`{}` is clustered by `{}` but {} by {} {}", table.display_name(), table.key->display(),
                  rewrites(&first) ? "rewritten" : "added to", first.action, how_often),
      advice(table, evidence));
  finding.label = "Snowflake reclusters what these writes scatter, and bills for it";
  finding.related = story_of(evidence);
  // New rows mostly fall at the top of such a key.
  const warehouse::KeyPart& leading = table.key->parts[0];
  const bool rises =
      warehouse::is_counter(leading) || (!evidence.rate && warehouse::is_time_like(leading, table));
  if (first.may_be_confined || rises) finding.severity = Severity::Note;
  return finding;
}

}  // namespace

void snowflake_cluster_key_high_dml(const Context& context, Findings& findings) {
  for (const Table* table : clustered_tables(context)) {
    const Writers writers = scattering_writers(*table);
    if (writers.empty() || table->key->suspended ||
        table->key->parts[0].form == warehouse::KeyPart::Form::Unknown ||
        table->kind == warehouse::TableKind::Hybrid) {
      continue;
    }
    const double threshold =
        context.settings.at(table->span.file.path()).snowflake_high_dml_per_day.value_or(kDefaultThreshold);
    const Evidence evidence = weigh(*table, writers, threshold);
    if (evidence.writers.empty() || (evidence.rate && evidence.rate->per_day() < threshold)) continue;
    findings.push_back(report(*table, evidence));
  }
}

}  // namespace pipelint::rules
