// Makes a file system that ignores case answer as Linux's do, since that is where pipelines run.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string_view>

#include "base/hash.h"
#include "platform/file_system.h"

namespace pipelint {

// Paths start at the workspace root. Any thread may call it.
class ExactNames {
 public:
  using List = std::function<platform::FolderContents(std::string_view folder)>;
  using Exists = std::function<bool(std::string_view path)>;

  ExactNames(List list, Exists exists) : list_(std::move(list)), exists_(std::move(exists)) {}

  // Whether the file system ignores case, and a name on the way is not spelt so in its folder.
  bool rule_out(std::string_view path) const;

 private:
  bool ignores_case() const;
  bool lacks(std::string_view folder, std::string_view name) const;

  List list_;
  Exists exists_;
  mutable std::once_flag probed_;
  mutable bool ignores_case_ = false;
  mutable std::mutex mutex_;
  mutable StringMap<StringSet> names_;  // by folder
};

}  // namespace pipelint
