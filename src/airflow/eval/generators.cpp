#include "airflow/eval/generators.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace pipelint::airflow::eval {
namespace {

bool holds_result(const PlainValue& value);

bool any_holds_result(const std::vector<Entry>& entries) {
  return std::any_of(entries.begin(), entries.end(),
                     [](const Entry& entry) { return holds_result(entry.value); });
}

bool holds_result(const PlainValue& value) {
  return value.kind == PlainValue::Kind::TaskResult ||
         std::any_of(value.items.begin(), value.items.end(), holds_result) || any_holds_result(value.entries);
}

// Which of the generated tasks then follow that task depends on their operators' templated fields.
bool is_given_result(TaskObject& stand_in, const std::vector<Entry>& arguments) {
  bool found = any_holds_result(arguments);
  for (const Argument& argument : stand_in.keywords.listed)
    find_results(stand_in.session, argument, [&](const auto&...) { found = true; });
  return found;
}

}  // namespace

void add_generator(GroupObject& group, const Keywords& keywords, std::string_view class_name, Span span) {
  Session& session = group.session;
  for (GroupObject* around = &group; around != nullptr; around = around->parent) around->opaque = true;
  std::string reason = fmt::format("`{}` makes its own tasks", last_name(class_name));
  const bool is_cosmos =
      class_name.starts_with("cosmos.") && is_one_of(last_name(class_name), {"DbtDag", "DbtTaskGroup"});
  if (group.dag == nullptr || !is_cosmos) return session.lose_tasks(group.dag, span, std::move(reason));
  session.note_unseen(span, std::move(reason));

  const Placement placement{group.dag, &group};
  const Value shared = keywords.value(session.in(), "operator_args");
  TaskObject& stand_in = make_task(session, {.keywords = Keywords::of_dict(session.in(), shared),
                                             .span = span,
                                             .placement = placement,
                                             .defaults = merged_defaults(session, placement, {}),
                                             .stands_in = true});
  stand_in.dag = group.dag;
  stand_in.index = group.dag->stand_ins.size();
  group.dag->stand_ins.push_back(&stand_in);
  group.dag->check_loop(span);
  const std::vector<Entry>& arguments = group.is_root() ? group.dag->model.arguments : group.model.arguments;
  if (keywords.open || !group.prefix || is_given_result(stand_in, arguments))
    session.lose_tasks(group.dag, span, "");  // the place is listed already
}

void expose_generated_tasks(DagObject* dag, Span span) {
  if (dag == nullptr || dag->stand_ins.empty() || dag->session.in().probing()) return;
  dag->session.lose_tasks(dag, span, "what is done here with the tasks that Cosmos makes is not followed");
}

void add_generator_edge(TaskObject& from, TaskObject& to, Span span, const Guard& guard) {
  if (from.dag != nullptr) to.join(*from.dag);
  if (to.dag != nullptr) from.join(*to.dag);
  if (from.dag != to.dag) return expose_generated_tasks(from.stands_in ? from.dag : to.dag, span);
  from.dag->check_loop(span);
  from.dag->stand_in_edges.push_back({&from, &to, span, guard});
  ++from.session.edge_count;
  from.downstream.push_back({&to, guard});
  to.upstream.push_back({&from, guard});
}

void finish_generators(DagObject& object, Dag& dag) {
  if (object.stand_ins.empty()) return;
  const auto is_mapped = [](const TaskObject* task) { return task->group->closest_mapped() != nullptr; };
  const bool is_rest_known =
      dag.edges_complete && std::none_of(object.stand_ins.begin(), object.stand_ins.end(), is_mapped);
  dag.tasks_complete = dag.edges_complete = false;
  if (!is_rest_known) return;

  for (TaskObject* stand_in : object.stand_ins) {
    Generator& generator = dag.generators.emplace_back(
        Generator{std::move(stand_in->model), stand_in->group->prefix.value_or("")});
    if (!stand_in->group->is_root()) generator.pattern.group = stand_in->group->index;
  }
  const auto number = [&](const TaskObject* task) {
    return task->index + (task->stands_in ? dag.tasks.size() : 0);
  };
  for (const StandInEdge& edge : object.stand_in_edges)
    dag.generator_edges.push_back({number(edge.upstream), number(edge.downstream), edge.span, edge.guard});
}

}  // namespace pipelint::airflow::eval
