#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/path.h"

namespace pipelint {

// The files and folders whose findings are wanted. An analysis may skip what cannot affect them.
struct Scope {
  std::vector<std::string> paths{""};

  bool covers(std::string_view path) const {
    return std::any_of(paths.begin(), paths.end(),
                       [&](const auto& own) { return paths::is_within(path, own); });
  }

  // Whether anything in the folder is wanted.
  bool touches(std::string_view folder) const {
    return covers(folder) || std::any_of(paths.begin(), paths.end(),
                                         [&](const auto& own) { return paths::is_within(own, folder); });
  }
};

}  // namespace pipelint
