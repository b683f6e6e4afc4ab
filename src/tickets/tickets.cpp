#include "tickets/tickets.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "lang/sheet/sheet.h"
#include "lang/sheet/timestamps.h"
#include "tickets/buckets.h"

namespace pipelint::tickets {
namespace {

constexpr double kSecondsPerHour = 3'600;

std::string heading_for(const TicketSettings& settings, const std::string& key, const std::string& usual) {
  const auto found = settings.columns.find(key);
  return found != settings.columns.end() ? found->second : usual;
}

std::string_view relabelled(const std::map<std::string, std::string>& labels, std::string_view label) {
  const auto found = std::ranges::find_if(
      labels, [&](const auto& own) { return sheet::heading_of(own.first) == sheet::heading_of(label); });
  return found != labels.end() ? std::string_view(found->second) : label;
}

// Each column that the settings name is needed too, so that a misspelt one does not count as empty.
std::vector<std::string> needed_headings(const TicketSettings& settings) {
  std::vector<std::string> headings;
  for (const std::string usual : {"Domain", "Category", "Opened", "Closed", "Resolution"})
    headings.push_back(heading_for(settings, to_lower(usual), usual));
  for (const auto& [key, heading] : settings.columns) {
    if (!has_item(headings, heading)) headings.push_back(heading);
  }
  return headings;
}

class TicketReader {
 public:
  TicketReader(const SourceFile& file, const TicketSettings& settings)
      : file_(file), settings_(settings), rows_(file, needed_headings(settings), "a ticket export") {}

  std::vector<Ticket> read() && {
    std::vector<std::pair<size_t, std::optional<size_t>>> periods;  // in `times_`
    while (const std::optional<sheet::Row> row = rows_.next_row()) {
      if (is_remark(*row)) continue;
      const std::optional<size_t> opened = read_time(*row, "Opened");
      if (!opened)
        throw rows_.fault(*row, fmt::format("this ticket has nothing under `{}`", heading("Opened")));
      periods.emplace_back(*opened, read_time(*row, "Closed"));
      tickets_.push_back(read_fields(*row, periods.back().second.has_value()));
    }
    sheet::settle_dates(file_, times_);
    for (size_t at = 0; at < tickets_.size(); ++at) {
      const sheet::WrittenTime& opened = times_[periods[at].first];
      tickets_[at].month = opened.time.date().substr(0, 7);
      if (periods[at].second) tickets_[at].elapsed_hours = hours_between(opened, times_[*periods[at].second]);
    }
    return std::move(tickets_);
  }

 private:
  std::string heading(const std::string& usual) const {
    return heading_for(settings_, replace_all(to_lower(usual), " ", "-"), usual);
  }

  std::string_view cell(const sheet::Row& row, const std::string& usual) const {
    return rows_.cell(row, heading(usual));
  }

  // A total or a footnote.
  bool is_remark(const sheet::Row& row) const {
    const auto filled =
        std::ranges::count_if(std::array{"Domain", "Category", "Opened", "Closed", "Resolution"},
                              [&](const char* usual) { return !cell(row, usual).empty(); });
    return filled <= 1 && !sheet::parse_timestamp(cell(row, "Opened")) && cell(row, "Closed").empty();
  }

  std::optional<size_t> read_time(const sheet::Row& row, const std::string& usual) {
    const std::string_view written = cell(row, usual);
    if (written.empty()) return std::nullopt;
    times_.push_back(sheet::read_time(file_, written, row.span));
    return times_.size() - 1;
  }

  double hours_between(const sheet::WrittenTime& opened, const sheet::WrittenTime& closed) const {
    if (opened.time.offset_minutes.has_value() != closed.time.offset_minutes.has_value())
      throw error_at(file_, closed.span.begin, "only one of this ticket's times has a time zone");
    const auto seconds = static_cast<double>(closed.time.seconds() - opened.time.seconds());
    if (seconds < 0) {
      throw error_at(file_, closed.span.begin,
                     fmt::format("this ticket is closed at `{}`, before it is opened at `{}`",
                                 closed.spelling, opened.spelling));
    }
    return seconds / kSecondsPerHour;
  }

  Ticket::Resolution read_resolution(const sheet::Row& row) const {
    const std::string_view written = cell(row, "Resolution");
    const std::string label = to_lower(relabelled(settings_.resolutions, written));
    constexpr std::array<std::string_view, 4> kLabels{"none", "code", "config", "access"};
    const auto found = std::ranges::find(kLabels, label);
    if (found != kLabels.end()) return static_cast<Ticket::Resolution>(found - kLabels.begin());
    throw rows_.fault(row, written.empty()
                               ? "this ticket is closed, and has no resolution"
                               : fmt::format("the resolution `{}` is not `code`, `config` or `access`; say "
                                             "which it means under `[tickets.resolutions]` in pipelint.toml",
                                             written));
  }

  // A number, or a list of names.
  double count_people(const sheet::Row& row) const {
    const std::string_view written = cell(row, "People");
    if (std::ranges::none_of(written, is_letter)) return rows_.count(row, heading("People")).value_or(0);
    return static_cast<double>(split(written, contains(written, ";") ? ';' : ',').size());
  }

  Ticket read_fields(const sheet::Row& row, bool is_closed) const {
    return {.domain = to_lower(relabelled(settings_.domains, cell(row, "Domain"))),
            .bucket = bucket_of_category(relabelled(settings_.categories, cell(row, "Category"))),
            .resolution = is_closed ? read_resolution(row) : Ticket::Resolution::None,
            .review_hours = rows_.amount(row, heading("Review hours")).value_or(0),
            .on_call_hours = rows_.amount(row, heading("On-call hours")).value_or(0),
            .people = count_people(row)};
  }

  const SourceFile& file_;
  const TicketSettings& settings_;
  sheet::Sheet rows_;
  std::vector<sheet::WrittenTime> times_;
  std::vector<Ticket> tickets_;
};

}  // namespace

std::vector<Ticket> read_tickets(const SourceFile& file, const TicketSettings& settings) {
  return TicketReader(file, settings).read();
}

}  // namespace pipelint::tickets
