#include <fmt/core.h>

#include "rules/rule.h"
#include "rules/rule_names.h"
#include "workspace/suppression.h"

namespace pipelint::rules {

void suppression_unknown_rule(const Context& context, Findings& findings) {
  for (const Suppression& suppression : context.audit->unknown) {
    const std::string& name = suppression.rule.value;
    findings.push_back({
        .subject = name,
        .message = name.empty() ? "this suppression names no rule"
                                : fmt::format("suppression of unknown rule `{}`", name),
        .span = suppression.rule.span,
        .label = "suppresses nothing",
        .help = name.empty() ? "write `pipelint: ignore[family/rule]` or `pipelint: ignore-file[family/rule]`"
                             : advise_on_rule_name(name, context.audit->rule_names),
    });
  }
}

}  // namespace pipelint::rules
