// The mentions of a column outside SQL: in properties files, configs, tests and contracts.
#pragma once

#include "lsp/rename/mentions.h"

namespace pipelint::lsp {

void add_property_mentions(const Analysis& analysis, const DataFlow& flow, const Dataset& dataset,
                           const std::string& column, const std::string& new_name, Mentions& mentions);

}  // namespace pipelint::lsp
