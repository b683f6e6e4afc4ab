#include "workspace/uncommitted.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

namespace pipelint {

bool may_be_uncommitted(Inputs& inputs, std::string_view path) {
  const SourcePtr submodules = inputs.read(".gitmodules");
  for (std::string_view folder = path; !folder.empty();) {
    if (inputs.kind(folder) == EntryKind::Unreachable) return true;
    if (submodules && contains(submodules->text + "\n", "= " + std::string(folder) + "\n")) return true;
    folder = paths::parent(folder);
    const SourcePtr ignores = inputs.read(paths::join(folder, ".gitignore"));
    if (ignores && IgnorePatterns(ignores->text).covers(paths::relative(path, folder))) return true;
  }
  return false;
}

}  // namespace pipelint
