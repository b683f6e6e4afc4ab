#include "airflow/eval/deployed_paths.h"

#include <algorithm>

#include "base/path.h"

namespace pipelint::airflow::eval {

std::optional<std::string> find_deployed(Session& session, std::string_view path, EntryKind kind) {
  if (std::optional<std::string> inside = is_known_text(path) ? python::workspace_path(path) : std::nullopt)
    return session.inputs().kind(*inside) == kind ? inside : std::nullopt;
  path.remove_prefix(path.rfind(kHole) + 1);
  while (!path.empty()) {
    for (std::string_view home = session.candidate.path; !home.empty() && path[0] != '/';) {
      home = paths::parent(home);
      std::string found = paths::join(home, path);
      if (!paths::leaves_root(found) && session.inputs().kind(found) == kind) return found;
    }
    path.remove_prefix(std::min(path.find('/'), path.size() - 1) + 1);
  }
  return std::nullopt;
}

std::optional<Value> dag_folder_setting(Session& session, Span span) {
  if (session.candidate.status != Candidate::Status::Imported) return std::nullopt;
  return session.in().string(paths::join(python::kWorkspaceRoot, session.candidate.dag_folder), span);
}

}  // namespace pipelint::airflow::eval
