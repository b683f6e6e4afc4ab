// Find references, and rename.
#pragma once

#include "lsp/locator.h"

// The results, as JSON. The workspace must have an analysis.
namespace pipelint::lsp {

std::string references(FileId file, const Json& params, Locator& locator);
std::string prepare_rename(FileId file, const Json& params, Locator& locator);

// Throws ProtocolError, with the reason, unless its edits are complete.
std::string rename(FileId file, const Json& params, Locator& locator);

}  // namespace pipelint::lsp
