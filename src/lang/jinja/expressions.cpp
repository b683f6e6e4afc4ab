#include "lang/jinja/evaluator.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {

Value Evaluator::evaluate(const Node& node) {
  if (halted_) return {};
  const Heap::Level level(heap_);
  const Span outer = heap_.here;
  heap_.here = site_of(node);
  Value value = compute(node);
  heap_.here = outer;
  if (value.origin == nullptr) value.origin = &node;
  return value;
}

std::vector<Value> Evaluator::evaluate_all(const Node& node) {
  std::vector<Value> values;
  values.reserve(node.children.size());
  for (const Node* child : node.children) values.push_back(evaluate_or_undefined(child));
  return values;
}

Value Evaluator::compute(const Node& node) {
  switch (node.kind) {
    case NodeKind::Name: return look_up(node);
    case NodeKind::List: return heap_.list(evaluate_all(node));
    case NodeKind::Tuple: return heap_.list(evaluate_all(node), Flavor::Tuple);
    case NodeKind::Dict: return evaluate_dict(node);
    case NodeKind::Attribute: return get_attribute(heap_, evaluate_owner(node), node.constant);
    case NodeKind::Item: {
      const Value owner = evaluate_owner(node);
      return get_item(heap_, owner, evaluate(node[1]));
    }
    case NodeKind::Binary: return evaluate_arithmetic(node);
    case NodeKind::Slice: {
      const std::vector<Value> parts = evaluate_all(node);
      if (parts[0].is(Kind::Undefined) && !halted_) host_.uses_missing(parts[0], node);
      return get_slice(heap_, parts[0], parts[1], parts[2], parts[3]);
    }
    case NodeKind::Call: return evaluate_call(node);
    case NodeKind::Filter:
    case NodeKind::Test: return evaluate_filter(node);
    case NodeKind::Not: {
      const Value value = evaluate(node[0]);
      return value.truth() ? Value::of(value.truth() == false) : heap_.unknown_from(value);
    }
    case NodeKind::And:
    case NodeKind::Or: return evaluate_logical(node);
    case NodeKind::Compare: return evaluate_comparison(node);
    case NodeKind::Concat: return join_items(heap_, {}, evaluate_all(node));
    case NodeKind::Conditional: return evaluate_conditional(node);
    case NodeKind::Capture: {
      const size_t from = output_.size();
      run_in_new_scope(node[0]);
      return take_output(from);
    }
    case NodeKind::Macro: return closure(node);
    default: return node.constant;
  }
}

Value Evaluator::evaluate_owner(const Node& use) {
  const Value owner = evaluate(use[0]);
  if (owner.is_missing() && !halted_) host_.uses_missing(owner, use);
  return owner;
}

Value Evaluator::evaluate_arithmetic(const Node& node) {
  const Value left = evaluate(node[0]);
  const Value right = evaluate(node[1]);
  if (left.is(Kind::Undefined) && !halted_) host_.uses_missing(left, node);
  // `%` may format it.
  if (right.is(Kind::Undefined) && !halted_ && node.op != Operator::Modulo) host_.uses_missing(right, node);
  return calculate(heap_, node.op, left, right);
}

const Entry* Evaluator::find_local(const Node& name) const {
  for (const Scope* scope = frame_.scope; scope != nullptr; scope = scope->outer) {
    if (const Entry* entry = heap_.find(scope->names.contents(), name.constant, name.hash)) return entry;
  }
  return nullptr;
}

Value Evaluator::look_up(const Node& name) {
  if (const Entry* entry = find_local(name))
    return entry->value.is_gap ? heap_.unknown_from(entry->value) : entry->value;
  if (const std::optional<Value> value = host_.global(name)) return *value;
  return global_function(heap_, name.name()).value_or(Value());
}

Value Evaluator::evaluate_dict(const Node& node) {
  const Value dict = heap_.dict();
  const std::vector<Value> parts = evaluate_all(node);
  for (size_t i = 0; i < parts.size(); i += 2) heap_.put(dict, parts[i], parts[i + 1]);
  return dict;
}

Value Evaluator::evaluate_logical(const Node& node) {
  const bool settles = node.kind == NodeKind::Or;  // the truth that makes the rest needless
  const Value left = evaluate(node[0]);
  if (left.truth()) return left.truth() == settles ? left : evaluate(node[1]);
  std::optional<bool> right_truth;
  const Arm needed = [&] { return right_truth = evaluate(node[1]).truth(), Value(); };
  fork(left, needed, [] { return Value(); });
  UnknownInfo result = *heap_.unknown_from(left).info;
  if (right_truth == settles) result.truth = settles;
  return Value::of(&heap_.keep(result));
}

Value Evaluator::evaluate_comparison(const Node& node) {
  Value left = evaluate(node[0]);
  Value verdict = Value::of(true);
  for (const Node* operand : node.children.subspan(1)) {
    const Value right = evaluate((*operand)[0]);
    const bool orders = operand->op >= Operator::Less && operand->op <= Operator::GreaterOrEqual;
    for (const Value& side : {left, right}) {
      if (orders && side.is(Kind::Undefined) && !halted_) host_.uses_missing(side, node);
    }
    const Value step = compare(heap_, operand->op, left, right);
    if (step.truth() == false) return step;
    if (!step.truth()) verdict = step;
    left = right;
  }
  return verdict;
}

Value Evaluator::evaluate_conditional(const Node& node) {
  const Value condition = evaluate(node[0]);
  if (condition.truth()) return evaluate_or_undefined(node.children[condition.truth() == true ? 1 : 2]);
  return fork(
      condition, [&] { return evaluate(node[1]); }, [&] { return evaluate_or_undefined(node.children[2]); });
}

Value Evaluator::evaluate_filter(const Node& node) {
  const Value value = evaluate(node[0]);
  const Call call = arguments_of(node);
  if (node.kind == NodeKind::Test) return apply_test(heap_, node.name(), value, call);
  if (const std::optional<Value> result = host_.filter(node.name(), value)) return *result;
  return apply_filter(heap_, node.name(), value, call);
}

}  // namespace pipelint::jinja
