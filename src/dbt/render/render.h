// Renders the files and strings of a dbt project.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dbt/render/rendering.h"
#include "dbt/version_range.h"
#include "workspace/inputs.h"

namespace pipelint::dbt {

class Config;
class MacroLibrary;

// What the files of one package are rendered with: the root project, or a package installed in it.
struct RenderContext {
  std::string root_folder;  // of the root project
  std::string root_name;
  std::string package;  // equal to root_name for the project's own files
  std::string adapter;  // "snowflake"; empty when it is not known
  VersionRange dbt_release;
  VersionRange dbt_utils_release;
  bool nests_test_arguments = true;  // see Flags
  bool may_run_old_dbt = false;      // no pin says so, but its dbt_project.yml was written before dbt 1.0

  // What var() gives in this package, with precedence applied. Strings are left unrendered: var()
  // renders them, as dbt's does.
  StringMap<Value> vars;
  bool vars_complete = true;  // false when a var that is absent here may yet have a value

  StringMap<std::vector<std::string>> dispatch;  // search_order by macro_namespace
  const MacroLibrary* macros = nullptr;          // may be null while only strings are rendered
};

struct RenderRequest {
  enum class Kind { Model, Snapshots, Test, Analysis, Function };

  Kind kind = Kind::Model;
  std::string path;  // a model may be a .py file
  std::string name;  // for model.name and this.name; a snapshot takes its block's

  // The config from dbt_project.yml and the properties file, for config.get() and for the refs in
  // its hooks. When it is null, a key that the file does not set is unknown.
  const Config* inherited_config = nullptr;

  // What the root project makes of a package's model, whatever the file says; else empty.
  std::string imposed_materialization;
};

// A unit, reused until the file or a macro, var or config that it used changes. Any thread may call it.
std::shared_ptr<const RenderedFile> render_file(Inputs& inputs, const RenderContext& context,
                                                const RenderRequest& request);

enum class StringPlace {
  Setting,       // dbt_project.yml, profiles, packages and properties: var, env_var and target, no macros
  TestArgument,  // a model's context; a whole `ref('x')`, `source(..)` or `var(..)` needs no braces
};

struct RenderedString {
  Value value;                          // unknown if any part is, and when it holds a relation
  std::vector<RelationCall> relations;  // every call made
  bool is_relation = false;             // the value is relations.back() and nothing else
  std::optional<SyntaxError> jinja_error;
  JinjaFaults faults;
};

// Renders one string of a YAML file. A lone expression keeps its type, and text without Jinja comes
// back at once. Every span of the result is `span`.
//
// It is no unit itself. Inside a unit that was started with context_facts(context), pass that
// unit's inputs, so that the vars and macros used are recorded.
RenderedString render_string(const RenderContext& context, std::string_view text, Span span,
                             StringPlace place, Inputs* unit = nullptr);

// An `on-run-start` or `on-run-end` hook.
struct RenderedHook {
  JinjaFaults faults;
  std::string sql;  // empty when unknown conditions give several texts
};

// Units, for the Jinja that dbt renders beside that of the nodes. The second is for a macro that dbt itself
// calls: a generic test, a materialization.
std::shared_ptr<const RenderedHook> render_run_hook(Inputs& inputs, const RenderContext& context,
                                                    std::string_view text, Span span);
std::shared_ptr<const JinjaFaults> faults_of_macro(Inputs& inputs, const RenderContext& context,
                                                   const std::string& name);

// The context must outlive the result.
FactHashes context_facts(const RenderContext& context);

}  // namespace pipelint::dbt
