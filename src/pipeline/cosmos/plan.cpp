#include "pipeline/cosmos/plan.h"

#include <fmt/core.h>

#include "base/path.h"
#include "base/text.h"

namespace pipelint::cosmos {
namespace {

constexpr size_t kLongestId = 250;

bool may_set_rule(const dbt::Config& config) {
  const dbt::Value* value = config.find("meta");
  for (const std::string_view key : {"cosmos", "operator_kwargs", "trigger_rule"}) {
    if (value != nullptr && !value->is_unknown()) value = value->find(key);
  }
  return value != nullptr || !config.is_complete();
}

bool checks_freshness(const Resource& resource) {
  const dbt::Source& source = *resource.source;
  const dbt::Value* freshness = source.config.find("freshness");
  for (const dbt::Entry* entry : {source.parent, source.entry}) {
    for (const dbt::Value* holder : {&entry->properties, &entry->config}) {
      if (const dbt::Value* nearer = holder->find("freshness")) freshness = nearer;
    }
  }
  if (freshness == nullptr || freshness->is_null()) return false;
  for (const std::string_view key : {"warn_after", "error_after"}) {
    const dbt::Value* limit = freshness->find(key);
    const dbt::Value* count = limit != nullptr ? limit->find("count") : nullptr;
    if (count != nullptr && !count->is_null()) return true;
  }
  throw NotKnown{fmt::format("the freshness of `{}` is not certain", resource.name)};
}

// What the listed resources that read one resource come to.
struct Readers {
  bool any = false;
  bool test = false;
  bool attached_test = false;
  bool test_may_set_rule = false;
};

class Planner {
 public:
  Planner(const std::vector<Resource>& resources, const Options& options)
      : resources_(resources), options_(options), readers_(resources.size()), last_tasks_(resources.size()) {}

  std::vector<PlannedTask> plan() && {
    for (const Resource& resource : resources_) note_reader(resource);
    for (size_t at = 0; at < resources_.size(); ++at) {
      if (is_one_of(resources_[at].kind, {"model", "seed", "snapshot", "source"})) add_resource(at);
      if (is_detached(resources_[at]) && is_one_of(options_.tests, {"AFTER_EACH", "BUILD"}))
        add_detached_test(resources_[at]);
    }
    if (options_.tests == "AFTER_ALL" && !resources_.empty()) add_final_test();
    return std::move(tasks_);
  }

 private:
  bool is_detached(const Resource& resource) const {
    return options_.detaches_tests && resource.kind == "test" && resource.parent_count > 1;
  }

  void note_reader(const Resource& reader) {
    for (const size_t parent : reader.parents) {
      Readers& readers = readers_[parent];
      readers.any = true;
      if (reader.kind != "test") continue;
      readers.test = true;
      readers.attached_test |= options_.groups_for_detached || !is_detached(reader);
      readers.test_may_set_rule |= may_set_rule(*reader.config);
    }
  }

  // Cosmos does not bridge a parent that has no task.
  std::vector<size_t> parent_tasks(const Resource& resource) const {
    std::vector<size_t> tasks;
    for (const size_t parent : resource.parents) {
      if (last_tasks_[parent]) tasks.push_back(*last_tasks_[parent]);
    }
    return tasks;
  }

  // These give a task whose id is only the end of the whole: "run".
  std::optional<PlannedTask> source_task(const Resource& source, const Readers& readers) const {
    if (options_.sources == "NONE" || (options_.prunes_sources && !readers.any)) return std::nullopt;
    const bool has_work = (options_.sources != "ALL" && readers.test) || checks_freshness(source);
    if (!has_work && options_.sources != "ALL") return std::nullopt;
    return PlannedTask{.id = "source", .verb = has_work ? "Source" : ""};
  }

  std::optional<PlannedTask> node_task(const Resource& resource) const {
    const bool is_seed = resource.kind == "seed";
    if (is_seed && options_.seeds == "NONE") return std::nullopt;
    if (is_seed && options_.seeds == "RENDER_ONLY") return PlannedTask{.id = "seed"};
    PlannedTask task{.id = std::string(resource.kind), .verb = is_seed ? "Seed" : "Snapshot"};
    if (resource.kind == "model") task = {.id = "run", .verb = "Run"};
    if (options_.tests == "BUILD") task = {.id = fmt::format("{}_build", resource.kind), .verb = "Build"};
    if (!options_.skips_ephemeral) return task;
    const std::optional<std::string_view> materialization = dbt::materialization(*resource.node);
    if (!materialization) throw NotKnown{fmt::format("`{}` may be ephemeral", resource.name)};
    if (materialization == "ephemeral") task.verb.clear();
    return task;
  }

  void add_resource(size_t at) {
    const Resource& resource = resources_[at];
    const Readers& readers = readers_[at];
    std::optional<PlannedTask> task =
        resource.source != nullptr ? source_task(resource, readers) : node_task(resource);
    if (!task) return;
    const std::string name = replace_all(resource.name, ".", "_");
    const bool sets_rule = may_set_rule(*resource.config);
    task->may_set_rule = sets_rule;
    task->parents = parent_tasks(resource);
    if (options_.tests == "AFTER_EACH" && readers.attached_test) {
      task->group = name;
      tasks_.push_back(std::move(*task));
      tasks_.push_back({name, "test", "Test", sets_rule || readers.test_may_set_rule, {tasks_.size() - 1}});
    } else {
      task->id = name + "_" + task->id;
      tasks_.push_back(std::move(*task));
    }
    last_tasks_[at] = tasks_.size() - 1;
  }

  void add_detached_test(const Resource& test) {
    std::string id = test.name.substr(0, test.name.find('.')) + "_test";
    if (id.size() >= kLongestId) throw NotKnown{"a test's name is too long for an id, so Cosmos numbers it"};
    tasks_.push_back({"", std::move(id), "Test", may_set_rule(*test.config), parent_tasks(test)});
  }

  void add_final_test() {
    const std::string folder = paths::join("", "./" + options_.project_folder);
    tasks_.push_back({.id = fmt::format("{}_test", options_.project_name.empty() ? paths::stem(folder)
                                                                                 : options_.project_name),
                      .verb = "Test",
                      .parents = leaves_of(tasks_)});
  }

  const std::vector<Resource>& resources_;
  const Options& options_;
  std::vector<Readers> readers_;
  std::vector<std::optional<size_t>> last_tasks_;  // of each resource
  std::vector<PlannedTask> tasks_;
};

}  // namespace

std::vector<size_t> leaves_of(const std::vector<PlannedTask>& plan) {
  std::vector<bool> has_child(plan.size());
  for (const PlannedTask& task : plan) {
    for (const size_t parent : task.parents) has_child[parent] = true;
  }
  std::vector<size_t> leaves;
  for (size_t at = 0; at < plan.size(); ++at) {
    if (!has_child[at]) leaves.push_back(at);
  }
  return leaves;
}

std::vector<PlannedTask> plan_tasks(const std::vector<Resource>& resources, const Options& options) {
  return Planner(resources, options).plan();
}

}  // namespace pipelint::cosmos
