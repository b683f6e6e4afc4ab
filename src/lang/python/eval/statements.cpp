#include "lang/python/eval/faults.h"

namespace pipelint::python::eval {
namespace {

void run_assignment(Machine& m, const Node& node) {
  const Value value = evaluate(m, node[0]);
  for (const Node* target : node.from(1)) assign(m, *target, value);
}

void run_annotated(Machine& m, const Node& node) {
  if (node.optional(2) != nullptr) assign(m, node[0], evaluate(m, node[2]));
  auto* type = static_cast<ClassInfo*>(m.frame->scope->defines);
  if (type != nullptr && node[0].kind == NodeKind::Name) type->annotations.push_back(&node);
}

void run_augmented(Machine& m, const Node& node) {
  const Node& target = node[0];
  const auto updated = [&](const Value& old) {
    return binary_in_place(m, node.op, old, evaluate(m, node[1]), node.span);
  };
  if (target.kind == NodeKind::Name) return assign(m, target, updated(evaluate(m, target)));
  const Value object = evaluate(m, target[0]);
  if (target.kind == NodeKind::Attribute) {
    return set_attribute(m, object, target.text, updated(m.attribute(object, target.text, target.span)),
                         target.span);
  }
  const Value index = evaluate(m, target[1]);
  set_item(m, object, index, updated(get_item(m, object, index, target.span)), target.span);
}

// An arm that only raises is a check that a working deployment passes. Leaving it out, where no
// handler could see it, keeps what follows free of its condition.
void run_if(Machine& m, const Node& node) {
  const auto is_check = [&](const Node& branch) { return !m.in_try() && only_raises(branch[1]); };
  Guard untaken;
  for (size_t i = 0; i < node.children.size() && !untaken.is_never(); ++i) {
    const Node& branch = node[i];
    m.under(Guard(untaken), [&] {
      Guard holds = branch.optional(0) != nullptr ? m.relative(test(m, evaluate(m, branch[0]))) : Guard();
      if (!holds.is_always() && !holds.is_never()) {
        const bool else_follows = i + 1 < node.children.size() && node[i + 1].optional(0) == nullptr;
        if (is_check(branch)) return;
        if (else_follows && is_check(node[i + 1])) holds = {};
      }
      untaken = untaken & !holds;
      m.under(holds, [&] { execute(m, branch[1]); });
    });
  }
}

void run_definition(Machine& m, const Node& node) {
  const std::span<const Node* const> lines = node[3].children;
  std::vector<Value> decorators;
  decorators.reserve(lines.size());
  for (const Node* line : lines) decorators.push_back(evaluate(m, *line));
  if (node.kind == NodeKind::Function) check_annotations(m, node);
  Value value = node.kind == NodeKind::Class ? make_class(m, node) : make_function(m, node);
  for (size_t i = lines.size(); i-- > 0;) {
    Call call = make_call({value}, lines[i]->span);
    call.is_decorator = true;
    value = m.call(decorators[i], call);
  }
  assign(m, node[0], value);
}

void run_return(Machine& m, const Node& node) {
  const Value value = node.optional(0) != nullptr ? evaluate(m, node[0]) : Value::none(node.span);
  if (!m.dead()) m.frame->returns.push_back({value, std::exchange(m.live, Guard::never())});
}

void jump(Machine& m, Guard& destination) {
  destination = destination | std::exchange(m.live, Guard::never());
}

void run_assert(Machine& m, const Node& node) {
  const Guard holds = test(m, evaluate(m, node[0]));
  if (m.in_try()) m.under(!holds, [&] { m.raise("AssertionError", node.span); });
}

}  // namespace

bool only_raises(const Node& block) {
  bool leaves_otherwise = false;
  if (block.children.empty() || block.children.back()->kind != NodeKind::Raise) return false;
  walk(block, [&](const Node& node) {
    leaves_otherwise = leaves_otherwise || node.kind == NodeKind::Return || node.kind == NodeKind::Break ||
                       node.kind == NodeKind::Continue;
    return node.kind >= NodeKind::Block;
  });
  return !leaves_otherwise;
}

void execute(Machine& m, const Node& node) {
  const Machine::Depth depth(m);
  if (!m.step(node.span)) return;
  switch (node.kind) {
    case NodeKind::Block:
      for (size_t i = 0; i < node.children.size() && !m.dead(); ++i) execute(m, node[i]);
      return;
    case NodeKind::Pass: return;
    case NodeKind::Assign: return run_assignment(m, node);
    case NodeKind::AnnotatedAssign: return run_annotated(m, node);
    case NodeKind::AugmentedAssign: return run_augmented(m, node);
    case NodeKind::Delete: return assign(m, node[0], {});
    case NodeKind::Return: return run_return(m, node);
    case NodeKind::Raise:
      return m.throw_value(node.optional(0) != nullptr ? evaluate(m, node[0]) : m.frame->handling, node.span);
    case NodeKind::Assert: return run_assert(m, node);
    case NodeKind::Break: return jump(m, m.frame->broke);
    case NodeKind::Continue: return jump(m, m.frame->continued);
    case NodeKind::Global:
    case NodeKind::Nonlocal: return declare_outer(m, node);
    case NodeKind::Import:
    case NodeKind::ImportFrom: return run_import(m, node);
    case NodeKind::If: return run_if(m, node);
    case NodeKind::For: return run_for(m, node);
    case NodeKind::While: return run_while(m, node);
    case NodeKind::Try: return run_try(m, node);
    case NodeKind::With: return run_with(m, node);
    case NodeKind::Match: return run_match(m, node);
    case NodeKind::Function:
    case NodeKind::Class: return run_definition(m, node);
    default: evaluate(m, node);
  }
}

}  // namespace pipelint::python::eval
