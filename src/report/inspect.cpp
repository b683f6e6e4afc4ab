#include "report/inspect.h"

namespace pipelint::report {

std::string render_inspection(const Pipeline& pipeline, const InspectView& view) {
  JsonWriter json;
  json.begin_object().key("version").number(1);
  write_dags(json.key("dags"), *pipeline.airflow, view);
  write_models(json.key("models"), *pipeline.dbt_with_sources, view);
  return json.end_object().finish();
}

}  // namespace pipelint::report
