// Calls the rules' checks, once for each subject. A rule's work on one project or DAG file is a unit.
#pragma once

#include <span>
#include <vector>

#include "rules/rule.h"

namespace pipelint {

// The findings of each rule, from all but its check of comments. Of those that repeat one another, it keeps
// what the rule declares.
std::vector<Findings> check_subjects(std::span<const rules::Rule* const> chosen,
                                     const rules::Workspace& workspace, Inputs& inputs,
                                     const FactHashes& facts);

}  // namespace pipelint
