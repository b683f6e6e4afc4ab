#include <utility>

#include "base/limits.h"
#include "lang/jinja/evaluator.h"
#include "lang/jinja/library.h"

namespace pipelint::jinja {

std::optional<Value> Evaluator::render(const Node& body, Span site, bool keeps_type) {
  const Frame outer = std::exchange(frame_, {new_scope(nullptr), site});
  const size_t outer_prints = std::exchange(prints_, 0);
  const size_t from = output_.size();
  heap_.here = site;
  run(body);
  const Value text = take_output(from);
  const bool is_lone = std::exchange(prints_, outer_prints) == 1 && keeps_type && text.is(Kind::String) &&
                       to_text(heap_, last_printed_).bytes == text.bytes();
  frame_ = outer;
  if (std::exchange(halted_, false)) return std::nullopt;
  return is_lone ? last_printed_ : text;
}

Span Evaluator::site_of(const Node& node) const { return node.span.file == home_ ? node.span : frame_.site; }

void Evaluator::run(const Node& node) {
  const Heap::Level level(heap_);
  switch (node.kind) {
    case NodeKind::Body:
      for (size_t i = 0; i < node.children.size() && !halted_; ++i) run(node[i]);
      return;
    case NodeKind::Data: return print(node, node.constant);
    case NodeKind::Print: return print(node, evaluate(node[0]));
    case NodeKind::If: return run_if(node, 0);
    case NodeKind::For: return run_loop(node, evaluate(node[1]), 1);
    case NodeKind::Set: return assign(node[0], evaluate(node[1]));
    case NodeKind::With: return run_in_new_scope(node[2], &node[0], evaluate(node[1]));
    case NodeKind::Break:
    case NodeKind::Continue: {
      Exits* exits = node.kind == NodeKind::Break ? frame_.breaks : frame_.continues;
      return exits != nullptr ? leave(*exits, {}) : fail();
    }
    default: evaluate(node[0]);
  }
}

void Evaluator::run_if(const Node& node, size_t from) {
  for (; from + 1 < node.children.size(); from += 2) {
    const Value condition = evaluate(node[from]);
    if (halted_) return;
    if (condition.truth() == true) return run(node[from + 1]);
    if (condition.truth() == false) continue;
    const Heap::Level level(heap_);
    const Arm taken = [&] { return run(node[from + 1]), Value(); };
    const Arm passed = [&] { return run_if(node, from + 2), Value(); };
    fork(condition, taken, passed);
    return;
  }
  if (from < node.children.size()) run(node[from]);
}

void Evaluator::run_in_new_scope(const Node& body, const Node* target, Value value) {
  const Scope* outer = std::exchange(frame_.scope, new_scope(frame_.scope));
  if (target != nullptr) assign(*target, value);
  run(body);
  frame_.scope = outer;
}

void Evaluator::print(const Node& node, Value value) {
  if (halted_) return;
  heap_.here = site_of(node);
  if (value.is(Kind::Undefined) || value.is(Kind::Object)) host_.prints(value, node);
  output_.append(to_text(heap_, value), &node);
  if (output_.size() > limits::kFileBytes)
    throw OverBudget{"its output grows past the limit of a file's size"};
  if (calls_.empty()) {
    ++prints_;
    last_printed_ = value;
  }
}

void Evaluator::assign(const Node& target, Value value) {
  if (halted_) return;
  if (target.kind == NodeKind::Name)
    return heap_.put(frame_.scope->names, target.constant, target.hash, value);
  if (target.kind == NodeKind::Attribute) {
    const Value owner = evaluate(target[0]);
    if (owner.is(Kind::Dict)) heap_.put(owner, target.constant, target.hash, value);
    return;
  }
  const std::vector<Value> items = items_of(heap_, value);
  const bool fits = items.size() == target.children.size() && !has_gap(items);
  for (size_t i = 0; i < target.children.size(); ++i)
    assign(target[i], fits ? items[i] : heap_.unknown_from(value));
}

Value Evaluator::take_output(size_t from) {
  const Value text = heap_.string(output_, std::min(from, output_.size()));
  output_.truncate(from);
  return text;
}

const Evaluator::Scope* Evaluator::new_scope(const Scope* outer) {
  return &heap_.keep(Scope{heap_.dict(Flavor::Namespace), outer});
}

}  // namespace pipelint::jinja
