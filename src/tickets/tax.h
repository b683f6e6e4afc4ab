// The maintenance tax: the hours that tickets took, by domain, bucket and month.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tickets/tickets.h"

namespace pipelint::tickets {

struct Hours {
  size_t tickets = 0;
  double coordination = 0;
  double engineering = 0;
  double pager = 0;
  double people = 0;

  void add(const Ticket& ticket);
};

struct Share {
  Hours total;
  std::map<std::string, Hours> buckets;
  std::map<std::string, Hours> months;
};

struct Tax {
  std::map<std::string, Share> domains;  // of closed tickets, as is the next
  Share without_domain;
  std::map<std::string, Hours> open;  // by domain, which may be empty
};

Tax price(const std::vector<Ticket>& tickets);

}  // namespace pipelint::tickets
