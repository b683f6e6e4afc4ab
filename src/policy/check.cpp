#include "policy/check.h"

#include <fmt/core.h>

#include "base/text.h"
#include "policy/match.h"

namespace pipelint::policy {
namespace {

// How a node breaks a policy, as the rest of a sentence about it.
struct Breach {
  std::string phrase;
  std::vector<Label> links;
};

std::string noun_of(Key key) {
  if (key == Key::Meta) return "meta key";
  if (key == Key::Reconciled) return "test that compares it with the inputs that it merges";
  if (key == Key::Materialized) return "materialization";
  return key == Key::Contract ? "enforced contract" : std::string(name_of(key));
}

std::vector<std::string> patterns_where(const Clause& clause, const Subject& subject, Truth wanted) {
  const Known<std::string> values = values_of(subject, clause.key);
  std::vector<std::string> texts;
  for (const Pattern& pattern : clause.patterns) {
    if (matches(clause.key, pattern, values) == wanted) texts.push_back(pattern.text);
  }
  return texts;
}

std::string describe_flag(Key key, bool present) {
  return (present ? "has its own " : "has no ") + noun_of(key);
}

std::string describe_value(const Clause& clause, const Subject& subject, std::string_view verb,
                           Truth wanted) {
  const std::vector<std::string> values = values_of(subject, clause.key).items;
  if (values.empty()) return "has no " + noun_of(clause.key);
  const std::string patterns = quoted_list(patterns_where(clause, subject, wanted), "or");
  if (clause.key == Key::Name) return fmt::format("has a name that {} {}", verb, patterns);
  return fmt::format("has the {} `{}`, which {} {}", noun_of(clause.key), values.back(), verb, patterns);
}

std::string_view verb_of(Key key) {
  if (key == Key::DependsOn) return "depends on";
  if (key == Key::UsedBy) return "is used by";
  if (key == Key::ConflictsWith) return "differs in type or description from";
  if (key == Key::Merges) return "merges";
  return key == Key::Parent ? "belongs to" : "has";
}

std::optional<Breach> unmet(const Clause& clause, const Subject& subject) {
  if (has_several_values(clause.key)) {
    const std::vector<std::string> missing = patterns_where(clause, subject, Truth::No);
    if (missing.empty()) return std::nullopt;
    return Breach{fmt::format("lacks the {}{} {}", noun_of(clause.key), missing.size() > 1 ? "s" : "",
                              quoted_list(missing))};
  }
  if (holds(clause, subject) != Truth::No) return std::nullopt;
  if (is_flag(clause.key)) return Breach{describe_flag(clause.key, !clause.wanted)};
  if (!is_about_neighbours(clause.key))
    return Breach{describe_value(clause, subject, "does not match", Truth::No)};
  return Breach{fmt::format("{} {} that the policy asks for", verb_of(clause.key),
                            clause.key == Key::Column ? "no column" : "nothing")};
}

Breach forbidden_neighbours(const Clause& clause, const Subject& subject) {
  Breach breach;
  std::vector<std::string> names;
  for (const Neighbour& neighbour : subject.neighbours(clause.key).items) {
    if (holds(clause.nested, *neighbour.subject, &subject) != Truth::Yes) continue;
    const Identity other = neighbour.subject->identity();
    if (has_item(names, other.label)) continue;
    names.push_back(other.label);
    breach.links.push_back({neighbour.link ? neighbour.link : other.span,
                            fmt::format("{} `{}`", name_of(other.kind), other.label)});
  }
  breach.phrase = fmt::format("{} {}", verb_of(clause.key), quoted_list(names));
  return breach;
}

std::optional<Breach> violated(const Clause& clause, const Subject& subject) {
  if (holds(clause, subject) != Truth::Yes) return std::nullopt;
  if (is_flag(clause.key)) return Breach{describe_flag(clause.key, clause.wanted)};
  if (is_about_neighbours(clause.key)) return forbidden_neighbours(clause, subject);
  if (!has_several_values(clause.key))
    return Breach{describe_value(clause, subject, "matches the forbidden", Truth::Yes)};
  return Breach{fmt::format("has the forbidden {} {}", noun_of(clause.key),
                            quoted_list(patterns_where(clause, subject, Truth::Yes)))};
}

bool is_selected(const Policy& policy, const Subject& subject) {
  return holds(policy.select, subject) == Truth::Yes &&
         std::all_of(policy.exceptions.begin(), policy.exceptions.end(),
                     [&](const Condition& exception) { return holds(exception, subject) == Truth::No; });
}

void check_subject(const Policy& policy, const Subject& subject, Findings& findings) {
  if (!is_selected(policy, subject)) return;
  std::vector<std::string> phrases;
  std::vector<Label> links;
  const auto add = [&](std::optional<Breach> breach) {
    if (!breach) return;
    phrases.push_back(std::move(breach->phrase));
    links.insert(links.end(), breach->links.begin(), breach->links.end());
  };
  for (const Clause& clause : policy.require) add(unmet(clause, subject));
  for (const Clause& clause : policy.forbid) add(violated(clause, subject));
  if (phrases.empty()) return;
  Identity identity = subject.identity();
  findings.push_back({
      .severity = policy.severity,
      .subject = std::move(identity.id),
      .message = fmt::format("{} `{}` {}", identity.kind == Kind::Dag ? "DAG" : name_of(identity.kind),
                             identity.label, join(phrases, " and ")),
      .span = identity.span,
      .related = std::move(links),
      .help = policy.help,
      .also_in = std::move(identity.files),
  });
}

}  // namespace

void check(const Policy& policy, const Pipeline& pipeline, Findings& findings) {
  const World world{pipeline, Ownership(pipeline)};
  const auto kinds = std::find_if(policy.select.begin(), policy.select.end(),
                                  [](const Clause& clause) { return clause.key == Key::Kind; });
  for (size_t index = 0; index < kind_names().size(); ++index) {
    const auto kind = static_cast<Kind>(index);
    const auto names_kind = [&](const Pattern& pattern) { return pattern.text == name_of(kind); };
    if (std::none_of(kinds->patterns.begin(), kinds->patterns.end(), names_kind)) continue;
    const bool is_airflow = kind == Kind::Dag || kind == Kind::Task;
    for (const SubjectPtr& subject : is_airflow ? airflow_subjects(world, kind) : dbt_subjects(world, kind)) {
      check_subject(policy, *subject, findings);
    }
  }
}

}  // namespace pipelint::policy
