#include "airflow/astro_project.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"

namespace pipelint::airflow {
namespace {

bool holds_dags(Inputs& inputs, const std::string& folder) {
  return std::ranges::any_of(inputs.list(folder)->entries, [](const FolderEntry& entry) {
    return entry.kind == EntryKind::Folder || entry.name.ends_with(".py");
  });
}

bool is_named_by_an_image(Inputs& inputs, std::string_view folder) {
  const std::string_view project = paths::parent(folder);
  return std::ranges::any_of(inputs.list(project)->entries, [&](const FolderEntry& entry) {
    const bool is_image = contains(entry.name, "Dockerfile") || contains(entry.name, "compose");
    const SourcePtr file = is_image ? inputs.read(paths::join(project, entry.name)) : nullptr;
    return file && contains(file->text, paths::file_name(folder));
  });
}

}  // namespace

bool is_left_out_of_astro_project(Inputs& inputs, const Deployment& deployment, std::string_view dag_folder) {
  for (std::string_view branch = dag_folder; !branch.empty(); branch = paths::parent(branch)) {
    const std::string_view project = paths::parent(branch);
    if (inputs.kind(paths::join(project, ".astro")) != EntryKind::Folder) continue;
    const auto is_own = [&](const Version& pin) { return paths::is_within(pin.span.file.path(), branch); };
    return branch != dag_folder && holds_dags(inputs, paths::join(project, "dags")) &&
           !is_named_by_an_image(inputs, branch) && std::ranges::none_of(deployment.pins, is_own);
  }
  return false;
}

}  // namespace pipelint::airflow
