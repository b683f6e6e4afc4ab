#include "report/tax_tables.h"

#include <fmt/core.h>

#include <cmath>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "pipeline/owners/owner_map.h"
#include "report/markdown_text.h"
#include "report/terminal.h"
#include "tickets/buckets.h"

namespace pipelint::report {
namespace {

using tickets::Hours;
using tickets::Share;

constexpr std::string_view kCaveat =
    "These are elapsed hours, not hours of work. Counts show a change in load only against a baseline of "
    "hours.";
constexpr std::string_view kNoDomain = "(no domain)";

std::string hours_text(double hours) { return fmt::format("{}", std::round(hours * 100) / 100); }

size_t findings_in(const TaxReport& report, const std::string& domain, const std::string& bucket) {
  const auto found = report.findings.find({domain, bucket});
  return found != report.findings.end() ? found->second : 0;
}

// Its first `names` columns hold the user's text, and the rest numbers.
struct TaxTable {
  std::string title;
  size_t names = 1;
  std::vector<std::vector<std::string>> rows;  // the header first

  void add(std::vector<std::string> cells, const Hours& hours) {
    cells.insert(cells.end(), {std::to_string(hours.tickets), hours_text(hours.coordination),
                               hours_text(hours.engineering), hours_text(hours.pager)});
    rows.push_back(std::move(cells));
  }
};

TaxTable table_with(std::string title, std::vector<std::string> header) {
  const size_t names = header.size();
  header.insert(header.end(), {"Tickets", "Coordination", "Engineering", "Pager"});
  return {std::move(title), names, {std::move(header)}};
}

std::vector<TaxTable> tables_of(const TaxReport& report) {
  TaxTable domains = table_with("Hours by domain", {"Domain"});
  TaxTable buckets = table_with("By bucket", {"Domain", "Bucket"});
  TaxTable months = table_with("By month opened", {"Domain", "Month"});
  TaxTable open = table_with("Still open, and not counted above", {"Domain"});
  buckets.rows[0].emplace_back("Open findings");
  const auto add = [&](const std::string& domain, const Share& share) {
    const std::string name(domain.empty() ? kNoDomain : domain);
    domains.add({name}, share.total);
    for (const auto& [bucket, hours] : share.buckets) {
      buckets.add({name, bucket}, hours);
      buckets.rows.back().push_back(std::to_string(findings_in(report, domain, bucket)));
    }
    for (const auto& [month, hours] : share.months) months.add({name, month}, hours);
  };
  for (const auto& [domain, share] : report.tax.domains) add(domain, share);
  if (report.tax.without_domain.total.tickets > 0) add("", report.tax.without_domain);
  for (const auto& [domain, hours] : report.tax.open)
    open.add({std::string(domain.empty() ? kNoDomain : domain)}, hours);
  std::vector<TaxTable> tables{domains, buckets, months, open};
  std::erase_if(tables, [](const TaxTable& table) { return table.rows.size() == 1; });
  return tables;
}

std::string aligned(const TaxTable& table) {
  std::vector<size_t> widths(table.rows[0].size());
  for (const auto& row : table.rows) {
    for (size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], display_width(printable(row[at])));
  }
  std::string text = table.title + "\n";
  for (const auto& row : table.rows) {
    for (size_t at = 0; at < row.size(); ++at) {
      const std::string cell = printable(row[at]);
      const std::string padding(widths[at] - display_width(cell), ' ');
      text += "  " + (at < table.names ? cell + padding : padding + cell);
    }
    text += "\n";
  }
  return text + "\n";
}

void write_hours(JsonWriter& json, const Hours& hours) {
  json.key("tickets").number(hours.tickets).key("coordination_hours").literal(hours_text(hours.coordination));
  json.key("engineering_hours")
      .literal(hours_text(hours.engineering))
      .key("pager_hours")
      .literal(hours_text(hours.pager));
  json.key("people").literal(hours_text(hours.people));
}

void write_domain(JsonWriter& json, const std::string& domain) {
  domain.empty() ? json.key("domain").null() : json.key("domain").string(domain);
}

void write_share(JsonWriter& json, const std::string& domain, const Share& share, const TaxReport& report) {
  write_domain(json.begin_object(), domain);
  write_hours(json, share.total);
  json.key("buckets").begin_array();
  for (const auto& [bucket, hours] : share.buckets) {
    write_hours(json.begin_object().key("bucket").string(bucket), hours);
    json.key("open_findings").number(findings_in(report, domain, bucket)).end_object();
  }
  json.end_array().key("months").begin_array();
  for (const auto& [month, hours] : share.months) {
    write_hours(json.begin_object().key("month").string(month), hours);
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace

TaxReport tax_report(const SourceFile& export_file, const Analysis& analysis) {
  TaxReport report{tickets::price(tickets::read_tickets(export_file, analysis.settings->tickets))};
  const OwnerMap owners(analysis.pipeline);
  for (const Finding& finding : analysis.findings) {
    if (finding.severity != Severity::Note)
      ++report.findings[{to_lower(owners.of(finding).domain),
                         std::string(tickets::bucket_of_rule(finding.rule))}];
  }
  return report;
}

std::optional<TaxReport> tax_in_settings(const Analysis& analysis) {
  const std::optional<Located<std::string>>& path = analysis.settings->tickets.export_path;
  if (!path) return std::nullopt;
  if (const SourcePtr file = analysis.source(FileId(path->value))) return tax_report(*file, analysis);
  throw UserError(
      fmt::format("{}: the ticket export {} does not exist", path->span.file.path(), path->value));
}

std::string render_tax_text(const TaxReport& report) {
  std::string text;
  for (const TaxTable& table : tables_of(report)) text += aligned(table);
  return text.empty() ? "The export holds no tickets.\n" : text.append(kCaveat) + "\n";
}

std::string render_tax_markdown(const TaxReport& report) {
  std::string text;
  for (TaxTable& table : tables_of(report)) {
    std::vector<std::string> rows;
    for (auto row = table.rows.begin() + 1; row != table.rows.end(); ++row) {
      for (size_t at = 0; at < table.names; ++at) (*row)[at] = markdown_code((*row)[at]);
      rows.push_back(join(*row, " | "));
    }
    text += "### " + table.title + "\n";
    add_markdown_table(text, join(table.rows[0], " | "), rows, std::string::npos);
    text += "\n";
  }
  return text.empty() ? "The export holds no tickets.\n" : text.append(kCaveat) + "\n";
}

void write_tax(JsonWriter& json, const TaxReport& report) {
  json.begin_object().key("version").number(1).key("domains").begin_array();
  for (const auto& [domain, share] : report.tax.domains) write_share(json, domain, share, report);
  write_share(json.end_array().key("no_domain"), "", report.tax.without_domain, report);
  json.key("open").begin_array();
  for (const auto& [domain, hours] : report.tax.open) {
    write_domain(json.begin_object(), domain);
    write_hours(json, hours);
    json.end_object();
  }
  json.end_array().key("note").string(kCaveat).end_object();
}

}  // namespace pipelint::report
