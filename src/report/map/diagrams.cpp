#include "report/map/diagrams.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "report/terminal.h"

namespace pipelint::report {
namespace {

using Kind = MapNode::Kind;

struct Shape {
  std::string_view mermaid_open;
  std::string_view mermaid_close;
  std::string_view dot;
};

Shape shape_of(const MapNode& node) {
  if (node.is_job()) return {"{{", "}}", "hexagon"};
  if (node.kind == Kind::Exposure) return {"([", "])", "ellipse"};
  if (node.kind == Kind::Model || node.kind == Kind::Snapshot) return {"[", "]", "box"};
  return {"[(", ")]", "cylinder"};
}

std::map<std::string, std::vector<size_t>> nodes_by_domain(const Map& map) {
  std::map<std::string, std::vector<size_t>> domains;
  for (size_t index = 0; index < map.nodes.size(); ++index)
    domains[map.nodes[index].owner.domain].push_back(index);
  return domains;
}

std::string dot_label(std::string_view text) {
  const std::string escaped = replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"");
  return '"' + replace_all(escaped, "&", "&amp;") + '"';
}

}  // namespace

// Mermaid reads HTML, Markdown and its own directives inside a label, so punctuation becomes its code.
std::string mermaid_label(std::string_view text) {
  std::string label;
  for (const char c : printable(text)) {
    const bool is_inert =
        is_word_char(c) || contains(" .-/@,", {&c, 1}) || static_cast<unsigned char>(c) >= 0x80;
    label += is_inert ? std::string(1, c) : fmt::format("#{};", static_cast<int>(c));
  }
  return '"' + (label.empty() ? " " : label) + '"';
}

std::string render_mermaid(const Map& map) {
  std::string text = "flowchart LR\n";
  for (const auto& [domain, members] : nodes_by_domain(map)) {
    if (!domain.empty()) text += fmt::format("  subgraph d{}[{}]\n", members.front(), mermaid_label(domain));
    for (const size_t index : members) {
      const Shape shape = shape_of(map.nodes[index]);
      text += fmt::format("{}n{}{}{}{}\n", domain.empty() ? "  " : "    ", index, shape.mermaid_open,
                          mermaid_label(map.nodes[index].name), shape.mermaid_close);
    }
    if (!domain.empty()) text += "  end\n";
  }
  for (const MapEdge& edge : map.edges)
    text += fmt::format("  n{} {} n{}\n", edge.from, map.nodes[edge.from].is_job() ? "-.->" : "-->", edge.to);
  return text;
}

std::string render_dot(const Map& map) {
  std::string text = "digraph pipeline {\n  rankdir=LR;\n";
  for (const auto& [domain, members] : nodes_by_domain(map)) {
    if (!domain.empty())
      text += fmt::format("  subgraph cluster_{} {{\n    label={};\n", members.front(), dot_label(domain));
    for (const size_t index : members) {
      text += fmt::format("{}n{} [label={}, shape={}];\n", domain.empty() ? "  " : "    ", index,
                          dot_label(map.nodes[index].name), shape_of(map.nodes[index]).dot);
    }
    if (!domain.empty()) text += "  }\n";
  }
  for (const MapEdge& edge : map.edges)
    text += fmt::format("  n{} -> n{}{};\n", edge.from, edge.to,
                        map.nodes[edge.from].is_job() ? " [style=dashed]" : "");
  return text + "}\n";
}

}  // namespace pipelint::report
