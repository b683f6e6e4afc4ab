// The output formats of `pipelint check`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/analysis.h"
#include "report/places.h"

namespace pipelint::report {

struct TaxReport;

// The outcome of `pipelint check`, and how to show it.
struct Report {
  const Request& request;
  const Analysis& analysis;
  Folders folders;
  bool verbose = false;
  bool color = false;
  size_t fixed = 0;
  const TaxReport* tax = nullptr;  // for the HTML page, if the settings name an export

  // The findings that a format for people lists: notes only when they were asked for.
  std::vector<const Finding*> listed() const;
};

struct Format {
  std::string_view name;
  std::string (*render)(const Report&);
};

const std::vector<Format>& formats();

// The message, then the help on a line of its own.
std::string message_with_help(const Finding& finding);

std::string render_text(const Report& report);
std::string render_concise(const Report& report);
std::string render_json(const Report& report);
std::string render_sarif(const Report& report);
std::string render_github(const Report& report);
std::string render_gitlab(const Report& report);
std::string render_markdown(const Report& report);

}  // namespace pipelint::report
