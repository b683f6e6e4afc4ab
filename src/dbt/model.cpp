#include "dbt/model.h"

namespace pipelint::dbt {

const Project* find_project(const Repository& repository, std::string_view name) {
  const Project* found = nullptr;
  for (const auto& project : repository.projects) {
    if (project->name != name) continue;
    if (found != nullptr) return nullptr;
    found = project.get();
  }
  return found;
}

Ref find_in_other_project(const Repository& repository, const RelationCall& call) {
  const Project* project = find_project(repository, call.scope);
  return project != nullptr ? resolve(*project, project->own(), call) : Ref{&call, RefState::OtherProject};
}

}  // namespace pipelint::dbt
