#include "report/inspect.h"

namespace pipelint::report {

std::string render_inspection([[maybe_unused]] const Pipeline& pipeline,
                              [[maybe_unused]] const InspectView& view) {
  JsonWriter json;
  json.begin_object().key("version").number(1);
  return json.end_object().finish();
}

}  // namespace pipelint::report
