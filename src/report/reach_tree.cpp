#include "report/reach_tree.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/json_writer.h"
#include "base/text.h"
#include "pipeline/owners/owner_map.h"
#include "report/markdown_text.h"
#include "report/terminal.h"

namespace pipelint::report {
namespace {

constexpr size_t kMostLimitsShown = 5;

std::string_view tie_in_words(Tie tie, bool is_upstream) {
  switch (tie) {
    case Tie::Star: return "through `*`";
    case Tie::Filters: return "only in a join or a filter";
    case Tie::MayUse: return "perhaps";
    case Tie::Writes: return is_upstream ? "writes it" : "written";
    default: return {};
  }
}

// The items in the order in which a tree shows them, each with whether it is its parent's last.
std::vector<std::pair<const Reached*, bool>> depth_first(const Reach& reach) {
  std::vector<std::vector<size_t>> children(reach.items.size());
  for (size_t at = 1; at < reach.items.size(); ++at) children[reach.items[at].parent].push_back(at);
  std::vector<std::pair<const Reached*, bool>> order;
  for (std::vector<size_t> pending{0}; !pending.empty();) {
    const size_t at = pending.back();
    pending.pop_back();
    order.emplace_back(&reach.items[at], at == 0 || children[reach.items[at].parent].back() == at);
    pending.insert(pending.end(), children[at].rbegin(), children[at].rend());
  }
  return order;
}

// Gives lines whose names stand in backticks, for a format to escape.
class ReachWords {
 public:
  explicit ReachWords(const ReachReport& report)
      : report_(report), places_(report.analysis), owners_(report.analysis.pipeline) {}

  std::string item(const Reached& item) {
    std::string text =
        fmt::format("{} {}", item.kind, quoted(item.name + (item.column.empty() ? "" : "." + item.column)));
    if (const std::string_view tie = tie_in_words(item.tie, report_.is_upstream); !tie.empty())
      text += fmt::format(", {}", tie);
    if (item.is_repeat) text += ", listed elsewhere too";
    if (item.span) text += "  " + place(item.span);
    if (const std::string team = team_of(item); !team.empty()) text += "  (" + quoted(team) + ")";
    return text;
  }

  std::string total() const {
    std::map<std::string, std::set<std::string>> by_kind;
    std::set<std::string> teams;
    for (const Reached& item : std::span(report_.reach.items).subspan(1)) {
      by_kind[item.kind].insert(item.name);
      teams.insert(team_of(item));
    }
    teams.erase("");
    std::vector<std::string> counts;
    counts.reserve(by_kind.size());
    for (const auto& [kind, names] : by_kind)
      counts.push_back(count_of(names.size(), kind == "analysis" ? "analysis file" : kind));
    const std::string_view side = report_.is_upstream ? "Upstream" : "Downstream";
    std::string text =
        fmt::format("{}: {}", side, counts.empty() ? "nothing that was seen" : join(counts, ", "));
    if (!teams.empty()) text += "; of " + quoted_list({teams.begin(), teams.end()});
    return text + (report_.reach.is_cut ? ". More lies beyond --depth." : ".");
  }

  std::vector<std::string> limits() {
    const std::vector<Unseen>& all = report_.reach.limits;
    const size_t shown = report_.verbose ? all.size() : std::min(all.size(), kMostLimitsShown);
    std::vector<std::string> lines;
    for (const Unseen& limit : std::span(all).first(shown))
      lines.push_back(place(limit.span) + ": " + limit.reason);
    if (shown < all.size())
      lines.push_back(count_of(all.size() - shown, "more place") + " (--verbose lists them)");
    lines.emplace_back(report_.is_upstream
                           ? "what loads a source or a table from outside the repository is not seen"
                           : "readers outside the repository are seen only with --consumer");
    return lines;
  }

 private:
  static std::string quoted(std::string_view name) { return "`" + replace_all(name, "`", "'") + "`"; }

  std::string team_of(const Reached& item) const { return item.span ? owners_.at(item.span).team : ""; }

  std::string place(Span span) {
    return quoted(
        fmt::format("{}:{}", report_.folders.from_current(span.file), places_.range(span).begin.line));
  }

  const ReachReport& report_;
  Places places_;
  OwnerMap owners_;
};

std::string plain_line(std::string_view words) { return printable(replace_all(words, "`", "")) + "\n"; }

void write_text_or_null(JsonWriter& json, std::string_view key, std::string_view text) {
  text.empty() ? json.key(key).null() : json.key(key).string(text);
}

void write_line_of(JsonWriter& json, Span span, const ReachReport& report, Places& places) {
  write_text_or_null(json, "path", span ? report.folders.from_current(span.file) : "");
  span ? json.key("line").number(places.range(span).begin.line) : json.key("line").null();
}

}  // namespace

std::string render_reach_text(const ReachReport& report) {
  ReachWords words(report);
  std::string text;
  std::vector<std::string> indents{""};  // by depth
  for (const auto& [item, is_last] : depth_first(report.reach)) {
    if (item->depth > 0) {
      indents.resize(item->depth);
      text += indents.back() + (is_last ? "└─ " : "├─ ");
      indents.push_back(indents.back() + (is_last ? "   " : "│  "));
    }
    text += plain_line(words.item(*item));
  }
  text += "\n" + plain_line(words.total()) + "Where knowledge ends:\n";
  for (const std::string& line : words.limits()) text += "  " + plain_line(line);
  return text;
}

std::string render_reach_markdown(const ReachReport& report) {
  ReachWords words(report);
  std::string text;
  for (const auto& [item, is_last] : depth_first(report.reach))
    text += std::string(item->depth * 2, ' ') + "- " + markdown_message(words.item(*item)) + "\n";
  text += "\n" + markdown_message(words.total()) + "\n\nWhere knowledge ends:\n\n";
  for (const std::string& line : words.limits()) text += "- " + markdown_message(line) + "\n";
  return text;
}

std::string render_reach_json(const ReachReport& report) {
  Places places(report.analysis);
  const OwnerMap owners(report.analysis.pipeline);
  JsonWriter json;
  json.begin_object()
      .key("version")
      .number(1)
      .key("direction")
      .string(report.is_upstream ? "upstream" : "downstream");
  json.key("items").begin_array();
  for (const Reached& item : report.reach.items) {
    json.begin_object().key("kind").string(item.kind).key("name").string(item.name);
    write_text_or_null(json, "column", item.column);
    json.key("tie").string(tie_name(item.tie));
    item.depth == 0 ? json.key("parent").null() : json.key("parent").number(item.parent);
    json.key("depth").number(item.depth).key("repeat").boolean(item.is_repeat);
    write_line_of(json, item.span, report, places);
    const Owner owner = item.span ? owners.at(item.span) : Owner();
    write_text_or_null(json, "owner", owner.team);
    write_text_or_null(json, "domain", owner.domain);
    json.end_object();
  }
  json.end_array().key("cut").boolean(report.reach.is_cut).key("unseen").begin_array();
  for (const Unseen& limit : report.reach.limits) {
    write_line_of(json.begin_object(), limit.span, report, places);
    json.key("reason").string(limit.reason).end_object();
  }
  return json.end_array().end_object().finish();
}

}  // namespace pipelint::report
