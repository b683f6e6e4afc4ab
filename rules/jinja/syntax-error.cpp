#include "base/path.h"
#include "dbt/model.h"
#include "rules/rule.h"

namespace pipelint::rules::jinja_syntax_error {
namespace {

void check_files(const Context& context, Findings& findings) {
  for (const SyntaxError& error : context.pipeline().dbt->jinja_errors) {
    findings.push_back(
        {.severity = Severity::Error,
         .subject = std::string(paths::stem(error.span.file.path())),
         .message = error.message,
         .span = error.span,
         .help = "mend the Jinja: dbt refuses the whole project while one file does not parse"});
  }
}

}  // namespace

Declaration declare() { return {.workspace = check_files, .finds_syntax_errors = true}; }

}  // namespace pipelint::rules::jinja_syntax_error
