#include "tickets/tax.h"

namespace pipelint::tickets {

void Hours::add(const Ticket& ticket) {
  using enum Ticket::Resolution;
  const double elapsed = ticket.elapsed_hours.value_or(0);
  ++tickets;
  coordination += ticket.resolution == Config || ticket.resolution == Access ? elapsed : 0;
  engineering += (ticket.resolution == Code ? elapsed : 0) + ticket.review_hours;
  pager += ticket.on_call_hours;
  people += ticket.people;
}

Tax price(const std::vector<Ticket>& tickets) {
  Tax tax;
  for (const Ticket& ticket : tickets) {
    if (!ticket.elapsed_hours) {
      tax.open[ticket.domain].add(ticket);
      continue;
    }
    Share& share = ticket.domain.empty() ? tax.without_domain : tax.domains[ticket.domain];
    share.total.add(ticket);
    share.buckets[ticket.bucket].add(ticket);
    share.months[ticket.month].add(ticket);
  }
  return tax;
}

}  // namespace pipelint::tickets
