#pragma once

#include <memory>
#include <string>
#include <vector>

#include "contracts/model.h"
#include "workspace/inputs.h"
#include "workspace/scope.h"
#include "workspace/settings.h"

namespace pipelint::contracts {

// `linked_paths` are files that something else names as its contract; those that do not exist are passed
// over.
std::shared_ptr<const Repository> load(Inputs& inputs, const Settings& settings, const Scope& scope,
                                       const std::vector<std::string>& linked_paths);

}  // namespace pipelint::contracts
