#include "report/map/page.h"

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/text.h"

namespace pipelint::report {
namespace {

std::string_view asset(std::string_view name) { return embedded_file(fmt::format("report/data/{}", name)); }

// With the notice that its licence asks for, and without its pointer to a source map that is not here.
std::string layout_library() {
  const std::string_view code = embedded_file("dagre/dist/dagre.min.js");
  return fmt::format("/* dagre\n{}*/\n{}", embedded_file("dagre/LICENSE"), code.substr(0, code.rfind("/*!")));
}

}  // namespace

// All of the repository's text is in the data. With no `<` there, none of it can end its element.
std::string render_page(const Report& report) {
  const std::string scripts = fmt::format(
      "<script type=\"application/json\" "
      "id=\"data\">{}</script>\n<script>\n{}</script>\n<script>\n{}{}{}{}{}{}{}</script>\n",
      replace_all(page_data(report), "<", "\\u003c"), layout_library(), asset("common.js"),
      asset("address.js"), asset("views.js"), asset("map.js"), asset("tables.js"), asset("platform.js"),
      asset("findings.js"));
  const std::string page = replace_all(asset("page.html"), "<!-- style -->",
                                       fmt::format("<style>\n{}</style>", asset("page.css")));
  return replace_all(page, "<!-- scripts -->", scripts);
}

}  // namespace pipelint::report
