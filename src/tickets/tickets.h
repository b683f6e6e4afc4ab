// A ticket export, as docs/tickets.md describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/source.h"
#include "workspace/settings.h"

namespace pipelint::tickets {

struct Ticket {
  enum class Resolution : uint8_t { None, Code, Config, Access };

  std::string domain;                   // in lower case; may be empty
  std::string bucket;                   // one of the six, or its category in lower case
  std::string month;                    // in which it was opened: "2026-03"
  std::optional<double> elapsed_hours;  // nothing while it is open
  Resolution resolution = Resolution::None;
  double review_hours = 0;
  double on_call_hours = 0;
  double people = 0;
};

// Throws a UserError that names the line when the file cannot be understood.
std::vector<Ticket> read_tickets(const SourceFile& file, const TicketSettings& settings);

}  // namespace pipelint::tickets
