#include <fmt/core.h>

#include "rules/airflow/dag_findings.h"

namespace pipelint::rules {

void airflow_dynamic_start_date(const Context& context, Findings& findings) {
  OncePerPlace once(findings);
  for (const auto& file : context.pipeline.airflow->files) {
    for (const airflow::MovingDate& date : file->evidence->moving_dates) {
      Finding finding{
          .subject = date.owner,
          .message =
              fmt::format("the `start_date` of `{}` moves every time the DAG file is parsed", date.owner),
          .span = date.span,
          .help = "use a fixed date, such as `pendulum.datetime(2025, 1, 1)`, with `catchup=False`"};
      if (!date.span.contains(date.clock)) finding.related.push_back({date.clock, "the clock is read here"});
      once.add(std::move(finding));
    }
  }
}

}  // namespace pipelint::rules
