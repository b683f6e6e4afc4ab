// Tries a rename on a copy of the workspace, before the editor is given its edits.
#pragma once

#include <optional>

#include "lsp/rename/mentions.h"

namespace pipelint::lsp {

// What it would break, or the first node whose columns would not be what the rename means them to be. The
// edits must be sorted. Both names are in lower case, and empty unless a column is renamed.
std::optional<Label> harm_of_rename(const Analysis& analysis, Request request, const Mentions& mentions,
                                    const std::string& old_column, const std::string& new_column);

}  // namespace pipelint::lsp
