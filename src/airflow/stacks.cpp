#include "airflow/stacks.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"

namespace pipelint::airflow {
namespace {

// Of the folder's Dockerfile and Compose files, in lower case.
std::string text_of_stack(Inputs& inputs, std::string_view folder) {
  std::string text;
  for (const FolderEntry& entry : inputs.list(folder)->entries) {
    const bool is_compose = entry.name.starts_with("docker-compose.") || entry.name.starts_with("compose.");
    if (!is_compose && entry.name != "Dockerfile") continue;
    if (const SourcePtr file = inputs.read(paths::join(folder, entry.name))) text += to_lower(file->text);
  }
  return text;
}

}  // namespace

bool is_left_out_of_stack(Inputs& inputs, const Deployment& deployment, std::string_view dag_folder) {
  for (std::string_view branch = dag_folder; !branch.empty(); branch = paths::parent(branch)) {
    const std::string_view folder = paths::parent(branch);
    const std::string text = text_of_stack(inputs, folder);
    if (text.empty()) continue;
    if (branch == dag_folder || inputs.kind(paths::join(folder, "dags")) != EntryKind::Folder) return false;
    const auto is_own = [&](const Version& pin) { return paths::is_within(pin.span.file.path(), branch); };
    return (contains(text, "airflow") || contains(text, "astro")) &&
           !contains(text, to_lower(paths::file_name(branch))) &&
           std::ranges::none_of(deployment.pins, is_own);
  }
  return false;
}

}  // namespace pipelint::airflow
