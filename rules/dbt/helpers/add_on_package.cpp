#include "rules/dbt/helpers/add_on_package.h"

#include "base/path.h"
#include "base/text.h"

namespace pipelint::rules {
namespace {

size_t count_absent_models(const dbt::Project& project) {
  StringSet names;
  for (const dbt::Node& node : project.nodes) {
    for (const dbt::Ref& ref : node.refs) {
      if (ref.state == dbt::RefState::Missing && ref.call->kind == dbt::RelationCall::Kind::Ref)
        names.insert(ref.call->name);
    }
  }
  return names.size();
}

}  // namespace

bool is_add_on_package(const Context& context, const dbt::Project& project) {
  constexpr size_t kFewestModels = 3;
  if (!project.sources.empty() || context.derived(count_absent_models, project) < kFewestModels) return false;
  const SourcePtr readme = context.inputs().read(paths::join(project.folder, "README.md"));
  const std::string text = readme ? to_lower(readme->text) : "";
  return contains(text, "packages.yml") || contains(text, "packages:") || contains(text, "this package") ||
         contains(text, "this dbt package") || contains(text, "dbt package for ") ||
         contains(text, "dbt package that ");
}

bool is_named_as_package(const dbt::Project& project) {
  // A package has no profile, so its adapter is seldom known.
  return project.adapter.name.empty() &&
         (contains(project.name + "_", "_package_") || project.name.ends_with("_pkg"));
}

void leave_to_host_project(Finding& finding) {
  finding.severity = Severity::Note;
  finding.label = "unless this is a package, and its users provide that";
}

}  // namespace pipelint::rules
