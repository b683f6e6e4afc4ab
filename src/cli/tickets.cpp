// The command that prices the maintenance tax.
#include <fmt/core.h>

#include "base/error.h"
#include "base/json_writer.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/invocation.h"
#include "cli/progress.h"
#include "platform/native_path.h"
#include "report/tax_tables.h"

namespace pipelint::cli {

int run_tickets(const Arguments& arguments) {
  Invocation invocation = prepare(arguments);
  const SourcePtr file = read_named_file(arguments.ticket_file, invocation.folders);
  if (!file)
    throw UserError(fmt::format("no such ticket export: {}", platform::to_native(arguments.ticket_file)));
  invocation.request.use_baseline = false;  // what it lists is still open
  invocation.request.fixes_for.paths.clear();
  const report::TaxReport report = report::tax_report(*file, with_progress(analyze, invocation.request));
  if (arguments.answer_format == "json") {
    JsonWriter json;
    write_tax(json, report);
    emit(arguments, json.finish());
  } else {
    emit(arguments,
         arguments.answer_format == "markdown" ? render_tax_markdown(report) : render_tax_text(report));
  }
  return kClean;
}

}  // namespace pipelint::cli
