#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workspace/inputs.h"

namespace pipelint {

// The CODEOWNERS files of the workspace and of its consumers, read as GitHub reads them.
struct CodeOwners {
  struct Line {
    std::string checkout;            // the folder that the patterns start at
    std::vector<std::string> globs;  // a path is matched by any of them
    Located<std::string> owners;     // empty when the line clears ownership
  };
  std::vector<Line> lines;

  std::optional<Located<std::string>> owners_of(std::string_view path) const;
};

std::shared_ptr<const CodeOwners> load_code_owners(Inputs& inputs);

}  // namespace pipelint
