#include "airflow/eval/dag_factory.h"

#include <fmt/core.h>

#include <algorithm>

#include "airflow/eval/deployed_paths.h"
#include "airflow/eval/plain.h"
#include "airflow/eval/yaml_specs.h"
#include "base/glob.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"

namespace pipelint::airflow::eval {
namespace {

// The argument that dag-factory makes of a key such as `retry_delay_sec` or `python_callable_file`; else
// empty.
std::string_view argument_made_of(const Keywords& spec, std::string_view key) {
  const size_t cut = std::min(key.rfind('_'), key.size());
  const std::string_view stem = key.substr(0, cut);
  const bool is_function =
      spec.find(std::string(stem) + "_name") != nullptr && spec.find(std::string(stem) + "_file") != nullptr;
  const bool is_made = is_one_of(key.substr(cut), {"_sec", "_secs", "_lambda"}) ||
                       (is_function && is_one_of(key.substr(cut), {"_name", "_file"}));
  if (!is_made) return "";
  return stem == "success_check" ? "success" : stem == "failure_check" ? "failure" : stem;
}

bool is_converted(std::string_view key) {
  return key.ends_with("_callback") || key.ends_with("_date") ||
         is_one_of(key, {"execution_delta", "execution_date_fn", "execution_timeout", "retry_delay", "sla",
                         "dagrun_timeout", "timetable", "secrets", "user_defined_macros"});
}

Value as_assets(Session& session, const Value& given) {
  Interpreter& in = session.in();
  if (!given.is(Kind::List)) return in.unknown("assets that the YAML describes", given.origin);
  std::vector<Value> assets;
  for (const python::Alternative& item : in.items(given, given.origin).items) {
    const Span span = item.value.origin;
    assets.push_back(item.value.text() ? session.make<ExternalObject>(
                                             span, "airflow.sdk.Asset",
                                             Call{.span = span, .positional = {{item.value, span}}})
                                       : item.value);
  }
  return in.sequence(Kind::List, assets, given.origin);
}

// Releases differ in how they convert a value, so what any of them converts is unknown.
Keywords as_arguments(Session& session, const Keywords& spec, size_t depth = 0) {
  Interpreter& in = session.in();
  Keywords arguments{.open = spec.open || spec.find("variables_as_arguments") != nullptr};
  for (Argument entry : spec.listed) {
    const std::string_view made = argument_made_of(spec, entry.name);
    if (!made.empty()) entry.name = made;
    if (!made.empty() || is_converted(entry.name)) {
      entry.value = in.unknown("a value that dag-factory converts", entry.span);
    } else if (entry.name == "python_callable" && entry.value.text()) {
      entry.value = import_named(session, entry.value);
    } else if (entry.name == "inlets" || entry.name == "outlets") {
      entry.value = as_assets(session, entry.value);
    } else if (entry.name == "default_args" && depth == 0) {
      entry.value = as_arguments(session, Keywords::of_dict(in, entry.value), 1).to_dict(in, entry.span);
    }
    if (!is_one_of(entry.name, {"operator", "dependencies", "task_group_name", "parent_group_name",
                                "group_name", "expand", "partial", "variables_as_arguments"}))
      arguments.set(entry);
  }
  return arguments;
}

class FactoryDag {
 public:
  FactoryDag(Session& session, Keywords spec)
      : session_(session), in_(session.in()), spec_(std::move(spec)) {}

  void build(const Argument& named) {
    Keywords keywords = only_keywords_of(session_, as_arguments(session_, spec_), "DAG");
    set_in_spec(keywords, "dag_id", Value::borrowed(named.name, named.name_span));
    keywords.remove("concurrency");
    if (const Argument* old = spec_.find("schedule_interval");
        old != nullptr && spec_.find("schedule") == nullptr)
      set_in_spec(keywords, "schedule", old->value);
    keywords.remove("schedule_interval");
    set_in_spec(keywords, "schedule", schedule_of(keywords.value(in_, "schedule"), named.name_span));
    dag_ = &make_dag(
        session_, {.span = named.name_span, .keywords = keywords.listed, .more_keywords = keywords.open}, "");
    dag_->entered = true;
    groups_ = members("task_groups", "group_name");
    tasks_ = members("tasks", "task_id");
    for (Member& group : groups_) make_group_of(group, 0);
    // A mapped task may name the result of one that is listed later.
    for (const bool is_mapped : {false, true}) {
      for (Member& task : tasks_) {
        if ((task.spec.find("expand") != nullptr) == is_mapped) make_task_of(task);
      }
    }
    wire();
  }

 private:
  struct Member {
    Value name;
    Keywords spec;
    Node* node = nullptr;
  };

  Value schedule_of(const Value& given, Span span) const {
    if (given.is(Kind::Absent)) return in_.unknown("dag-factory's default schedule", span);
    if (to_lower(given.text().value_or("")) == "none") return Value::none(given.origin);
    return given.is(Kind::List) || given.is(Kind::Dict) ? as_assets(session_, given) : given;
  }

  // They are a mapping by name, or a list in which each has its name under `name_key`.
  std::vector<Member> members(std::string_view key, std::string_view name_key) {
    std::vector<Member> found;
    const Value given = spec_.value(in_, key);
    const python::Items items = given.is(Kind::List) ? in_.items(given, given.origin) : python::Items();
    const python::Entries entries =
        given.is(Kind::List) || is_missing(given) ? python::Entries() : in_.entries(given);
    for (const python::Alternative& item : items.items) {
      Keywords spec = Keywords::of_dict(in_, item.value);
      found.push_back({spec.value(in_, name_key), std::move(spec)});
    }
    for (const python::DictEntry& entry : entries.entries)
      found.push_back({entry.key, Keywords::of_dict(in_, entry.value)});
    if (std::erase_if(found, [](const Member& member) { return !member.name.text(); }) > 0 ||
        !items.is_exact() || !entries.complete)
      session_.lose_tasks(dag_, dag_->model.span, "the tasks of this DAG are not all known");
    return found;
  }

  Member* find(std::vector<Member>& among, std::string_view name) {
    session_.spend(among.size() / 8, dag_->model.span);
    const auto found =
        std::ranges::find_if(among, [&](const Member& member) { return member.name.text() == name; });
    return found == among.end() ? nullptr : &*found;
  }

  // Puts it in the group that `key` of its spec names.
  Keywords placed(const Member& member, std::string_view key, std::string_view keyword, size_t depth) {
    Keywords keywords =
        as_arguments(session_, member.spec.over(in_, spec_in(session_, member.spec, "partial")));
    set_in_spec(keywords, "dag", dag_->as_value);
    const Value name = member.spec.value(in_, key);
    if (is_missing(name)) return keywords;
    Member* group = find(groups_, name.text().value_or(""));
    if (group != nullptr) make_group_of(*group, depth + 1);
    const auto* made = group != nullptr ? dynamic_cast<GroupObject*>(group->node) : nullptr;
    set_in_spec(keywords, keyword,
                made != nullptr ? made->as_value : in_.unknown("a group that is not listed", name.origin));
    return keywords;
  }

  void make_group_of(Member& group, size_t depth) {
    if (group.node != nullptr || depth > limits::kScriptDepth) return;
    Keywords keywords = placed(group, "parent_group_name", "parent_group", depth);
    set_in_spec(keywords, "group_id", group.name);
    if (group.node == nullptr) group.node = &make_group(session_, keywords, group.name.origin, false);
  }

  void make_task_of(Member& task) {
    const Span span = task.name.origin;
    const Argument* named = task.spec.find("operator");
    if (named == nullptr)
      return session_.lose_tasks(dag_, span, "a task without an `operator` is not followed");
    Keywords keywords = placed(task, "task_group_name", "task_group", 0);
    set_in_spec(keywords, "task_id", task.name);
    Value callee = import_named(session_, named->value);
    if (task.spec.find("expand") != nullptr) {
      const Value partial =
          in_.call(in_.attribute(callee, "partial", span),
                   {.span = span, .keywords = keywords.listed, .more_keywords = keywords.open});
      callee = in_.attribute(partial, "expand", span);
      keywords = spec_in(session_, task.spec, "expand");
      for (Argument& mapped : keywords.listed) mapped.value = mapped_value(mapped.value);
    }
    task.node = make_from_spec(*dag_, callee, keywords, span);
  }

  Value mapped_value(const Value& given) {
    const std::optional<std::string_view> text = given.text();
    if (!text) return given;
    const Member* producer =
        text->ends_with(".output") ? find(tasks_, text->substr(0, text->rfind('.'))) : nullptr;
    if (auto* task = producer != nullptr ? dynamic_cast<TaskObject*>(producer->node) : nullptr)
      return result_of(*task, given.origin);
    session_.lose_edges(dag_, given.origin, "what this task is mapped over is not known");
    return in_.unknown("a task's result", given.origin);
  }

  void wire() {
    for (const std::vector<Member>* all : {&tasks_, &groups_}) {
      for (const Member& member : *all) {
        const auto names = names_in_spec(session_, member.spec, "dependencies");
        if (!names) session_.lose_edges(dag_, member.name.origin, "its `dependencies` are not known");
        for (const Value& name : names.value_or(std::vector<Value>())) depend(member, name);
      }
    }
  }

  void depend(const Member& member, const Value& name) {
    const Member* earlier = find(groups_, *name.text());
    if (earlier == nullptr) earlier = find(tasks_, *name.text());
    if (earlier != nullptr && earlier->node != nullptr && member.node != nullptr)
      return member.node->relate(Direction::Upstream, *earlier->node, name.origin);
    if (earlier != nullptr || !dag_->model.tasks_complete) return;
    std::vector<std::string> names;
    names.reserve(tasks_.size());
    for (const Member& task : tasks_) names.emplace_back(*task.name.text());
    session_.refuse(
        Refusal::Cause::Dependency,
        {.subject = fmt::format("{}.{}.{}", dag_->model.name(), *member.name.text(), *name.text()),
         .message = fmt::format("DAG `{}` has no task or group `{}`", dag_->model.name(), *name.text()),
         .span = name.origin,
         .help = did_you_mean(*name.text(), names).value_or("name one of its `tasks` or `task_groups`")});
  }

  Session& session_;
  Interpreter& in_;
  Keywords spec_;
  DagObject* dag_ = nullptr;
  std::vector<Member> groups_;
  std::vector<Member> tasks_;
};

// Those of the `defaults.yml` files from a folder up to the DAG folder.
Keywords shared_defaults(Session& session, std::string_view folder) {
  Keywords defaults;
  for (; paths::is_within(folder, session.candidate.dag_folder); folder = paths::parent(folder)) {
    for (const std::string_view name : {"defaults.yml", "defaults.yaml"}) {
      if (const SourcePtr file = session.inputs().read(paths::join(folder, name)))
        defaults = merged_specs(session, defaults, read_spec(session, file, "dag-factory"));
    }
    if (folder.empty()) break;
  }
  return defaults;
}

void build_factory_dags(Session& session, const Keywords& config, std::string_view folder, const Call& call) {
  if (config.open) session.note_unseen(call.span, "the DAGs that dag-factory makes here are not all known");
  Keywords shared = shared_defaults(session, folder);
  const auto gives_defaults = [](const Argument& one) { return one.name.starts_with("default"); };
  if (std::ranges::any_of(call.keywords, gives_defaults))
    set_in_spec(shared, "default_args", session.in().unknown("dag-factory's defaults", call.span));
  const Keywords defaults = merged_specs(session, spec_in(session, config, "default"), shared);
  for (const Argument& named : config.listed) {
    if (named.name == "default" || named.name == "task_groups" || !named.value.is(Kind::Dict)) continue;
    Keywords spec = merged_specs(session, Keywords::of_dict(session.in(), named.value), defaults);
    if (spec.find("tasks") != nullptr) FactoryDag(session, std::move(spec)).build(named);
  }
}

void build_factory_file(Session& session, const std::string& path, const Call& call) {
  if (const SourcePtr file = session.inputs().read(path))
    build_factory_dags(session, read_spec(session, file, "dag-factory"), paths::parent(path), call);
}

std::optional<std::string> factory_path(Session& session, const Argument& given, EntryKind kind) {
  const PlainValue path = to_plain(session, given.value);
  std::optional<std::string> found =
      path.is_string() ? find_deployed(session, path.text, kind) : std::nullopt;
  if (!found) session.note_unseen(given.span, "the YAML that dag-factory reads is not known");
  return found;
}

// It passes over each file that is not meant for it.
void build_factory_folder(Session& session, const std::string& folder, const Call& call) {
  Interpreter& in = session.in();
  std::vector<Value> suffixes =
      names_in_spec(session, Keywords::of(call), "suffix").value_or(std::vector{in.string("?", {})});
  if (suffixes.empty()) suffixes = {Value::borrowed(".yml"), Value::borrowed(".yaml")};
  const SourcePtr ignores = session.inputs().read(paths::join(folder, ".airflowignore"));
  const IgnorePatterns ignored(ignores != nullptr ? ignores->text : "");
  for (const std::string& path : session.inputs().files_under(folder)) {
    const auto fits = [&](const Value& suffix) { return path.ends_with(*suffix.text()); };
    if (std::ranges::none_of(suffixes, fits) || ignored.covers(paths::relative(path, folder))) continue;
    const SourcePtr file = session.inputs().read(path);
    if (file != nullptr && contains(file->text, "tasks:") &&
        (contains(file->text, "operator:") || contains(file->text, "decorator:")))
      build_factory_file(session, path, call);
  }
}

// False if the call gives neither a file nor a dict.
bool build_factory_config(Session& session, const Call& call, const Argument* file, const Argument* dict) {
  if (file != nullptr && !is_missing(file->value)) {
    if (const auto path = factory_path(session, *file, EntryKind::File))
      build_factory_file(session, *path, call);
    return true;
  }
  if (dict == nullptr || is_missing(dict->value)) return false;
  build_factory_dags(session, Keywords::of_dict(session.in(), dict->value), session.candidate.dag_folder,
                     call);
  return true;
}

struct DagFactory : SessionObject {
  DagFactory(Session& owner, Call call) : SessionObject(owner), made_by(std::move(call)) {}

  std::string type_name() const override { return "DagFactory"; }

  std::optional<Value> attribute(Interpreter& /*in*/, const Value& /*self*/, std::string_view name,
                                 Span span) override {
    if (name != "generate_dags" && name != "clean_dags") return std::nullopt;
    return method(span, [this, generates = name == "generate_dags"](const Call& call) {
      if (generates)
        build_factory_config(session, made_by, made_by.find(0, "config_filepath"), made_by.find(1, "config"));
      return Value::none(call.span);
    });
  }

  Call made_by;
};

}  // namespace

Value load_yaml_dags(Session& session, const Call& call) {
  if (!build_factory_config(session, call, call.find(2, "config_filepath"), call.keyword("config_dict"))) {
    const Argument* given = call.find(1, "dags_folder");
    const auto folder =
        given != nullptr ? factory_path(session, *given, EntryKind::Folder) : session.candidate.dag_folder;
    if (folder) build_factory_folder(session, *folder, call);
  }
  return Value::none(call.span);
}

Value make_dag_factory(Session& session, const Call& call) {
  return session.make<DagFactory>(call.span, call);
}

}  // namespace pipelint::airflow::eval
