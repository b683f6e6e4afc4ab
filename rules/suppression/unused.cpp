#include <fmt/core.h>

#include "rules/rule.h"
#include "workspace/suppression.h"

namespace pipelint::rules {

void suppression_unused(const Context& context, Findings& findings) {
  for (const Suppression& suppression : context.audit->unused) {
    findings.push_back({
        .subject = suppression.rule.value,
        .message = fmt::format("this suppression of `{}` suppresses nothing", suppression.rule.value),
        .span = suppression.rule.span,
        .label = suppression.whole_file ? "no such finding in this file" : "no such finding here",
        .help = "remove it, or move it to the finding's line or the line above",
    });
  }
}

}  // namespace pipelint::rules
