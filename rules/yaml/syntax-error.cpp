#include "base/path.h"
#include "dbt/model.h"
#include "rules/rule.h"

namespace pipelint::rules {

void yaml_syntax_error(const Context& context, Findings& findings) {
  for (const SyntaxError& error : context.pipeline.dbt->yaml_errors) {
    Finding& finding = findings.emplace_back();
    finding.severity = Severity::Error;
    finding.subject = paths::stem(error.span.file.path());
    finding.message = error.message;
    finding.span = error.span;
    finding.help =
        "mend the YAML: dbt refuses the whole project, and nothing in this file is checked until then";
  }
}

}  // namespace pipelint::rules
