// Turns edits into the protocol's WorkspaceEdit.
#pragma once

#include "lsp/locator.h"

namespace pipelint::lsp {

// The edits as a WorkspaceEdit, in JSON. Nothing when this client, or one of the files, cannot take them.
// A file is moved after it has been edited.
using FileMove = std::optional<std::pair<FileId, FileId>>;
std::optional<std::string> workspace_edit(const std::vector<Edit>& edits, Locator& locator,
                                          const FileMove& move = {});

// One edit that turns the file's text into another, and leaves alone the lines that they start and end with.
Edit edit_towards(const SourceFile& file, std::string_view after);

}  // namespace pipelint::lsp
