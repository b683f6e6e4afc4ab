#include "rules/context.h"

#include "contracts/model.h"

namespace pipelint::rules {
namespace {

constexpr std::string_view kSodaFact = "soda";
constexpr std::string_view kFixesFact = "fixes";

bool has_any_soda_check(const Workspace& workspace) {
  return !workspace.pipeline.contracts->soda_checks.empty();
}

}  // namespace

bool Context::has_soda_checks() const {
  inputs_.use_fact(kSodaFact);
  return has_any_soda_check(workspace_);
}

const Scope& Context::fixes_for() const {
  inputs_.use_fact(kFixesFact);
  return workspace_.fixes_for;
}

FactHashes context_facts(const Workspace& workspace, const Scope& fixes_for) {
  Hash fixes = 0;
  for (const std::string& path : fixes_for.paths) fixes = hash_combine(fixes + 1, hash_text(path));
  const Hash soda = has_any_soda_check(workspace) ? 1 : 0;
  return [soda, fixes](std::string_view name) { return name == kSodaFact ? soda : fixes; };
}

}  // namespace pipelint::rules
