#include "base/path.h"
#include "dbt/model.h"
#include "rules/rule.h"

namespace pipelint::rules {

void jinja_syntax_error(const Context& context, Findings& findings) {
  for (const SyntaxError& error : context.pipeline.dbt->jinja_errors) {
    findings.push_back(
        {.severity = Severity::Error,
         .subject = std::string(paths::stem(error.span.file.path())),
         .message = error.message,
         .span = error.span,
         .help = "mend the Jinja: dbt refuses the whole project while one file does not parse"});
  }
}

}  // namespace pipelint::rules
