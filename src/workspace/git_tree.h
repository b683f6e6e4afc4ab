#pragma once

#include <memory>
#include <string>

#include "workspace/file_tree.h"

namespace pipelint {

// The tree at the merge base of `revision` and HEAD. Only files that differ are read from git. The
// rest come from `work_tree`, and so do ignored ones such as installed packages, which makes both
// sides of a comparison see the same of them.
std::shared_ptr<const FileTree> base_tree(const std::string& root, const std::string& revision,
                                          std::shared_ptr<const FileTree> work_tree);

}  // namespace pipelint
