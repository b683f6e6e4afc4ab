// The output formats of `pipelint impact`.
#pragma once

#include <string>

#include "pipeline/reach/reach.h"
#include "report/places.h"

namespace pipelint::report {

struct ReachReport {
  const Reach& reach;
  const Analysis& analysis;
  Folders folders;
  bool is_upstream = false;
  bool verbose = false;  // it lists every place where knowledge ends
};

std::string render_reach_text(const ReachReport& report);
std::string render_reach_markdown(const ReachReport& report);
std::string render_reach_json(const ReachReport& report);

}  // namespace pipelint::report
