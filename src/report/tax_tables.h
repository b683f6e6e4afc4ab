// The output formats of `pipelint tickets`.
#pragma once

#include <map>
#include <string>

#include "engine/analysis.h"
#include "tickets/tax.h"

namespace pipelint {
class JsonWriter;
}

namespace pipelint::report {

struct TaxReport {
  tickets::Tax tax;
  std::map<std::pair<std::string, std::string>, size_t>
      findings;  // errors and warnings, by domain and bucket
};

TaxReport tax_report(const SourceFile& export_file, const Analysis& analysis);

// Of the export that `[tickets] export` names, if it does.
std::optional<TaxReport> tax_in_settings(const Analysis& analysis);

std::string render_tax_text(const TaxReport& report);
std::string render_tax_markdown(const TaxReport& report);
void write_tax(JsonWriter& json, const TaxReport& report);

}  // namespace pipelint::report
