#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "workspace/inputs.h"

namespace pipelint::airflow {

enum class IgnoreSyntax { Glob, Regexp, Either };

// The .airflowignore files of a workspace. Each covers its own folder and all below it.
class IgnoreFiles {
 public:
  IgnoreFiles(Inputs& inputs, const std::vector<std::string>& files);

  // The outermost folder above the path that has such a file, or null.
  const std::string* outermost_folder(std::string_view path) const;

  bool ignores(std::string_view path, std::string_view dag_folder, IgnoreSyntax syntax) const;

  struct Patterns;

 private:
  std::vector<std::shared_ptr<const Patterns>> files_;
};

}  // namespace pipelint::airflow
