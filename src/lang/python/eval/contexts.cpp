#include "lang/python/eval/operations.h"

namespace pipelint::python::eval {
namespace {

void exit_context(Machine& m, const Value& manager, Span span) {
  const Machine::Depth depth(m);
  m.split(manager, [&](const Value& one) {
    const auto* stack = one.as<Handle>();
    if (const Value method = special_method(m, one, "__exit__"); !method.is(Kind::Absent)) {
      call_with(m, method, {Value::none(span), Value::none(span), Value::none(span)}, span);
    } else if (auto* host = one.host<HostObject>()) {
      host->exit(m, span);
    } else if (stack != nullptr && stack->type == "ExitStack") {
      const Items entered = consume(m, stack->content, span);
      for (auto item = entered.items.rbegin(); item != entered.items.rend(); ++item) {
        m.under(item->guard, [&] { exit_context(m, item->value, span); });
      }
    }
    if (one.native().is_unknown()) m.host.exit_unknown(m, span);
    return Value();
  });
}

// The block runs in the place of the generator's `yield`, but in its own frame.
void run_generator_context(Machine& m, const Handle& manager,
                           const std::function<void(const Value&)>& block) {
  Frame* const frame = m.frame;
  Guard left_early = Guard::never();
  call_function(m, *manager.content.as<Function>(), manager.call, [&](const Value& value) {
    Frame* const generator = std::exchange(m.frame, frame);
    const StackEntry entry = m.calls.back();
    m.calls.pop_back();
    const Guard before = m.live;
    block(value);
    left_early = left_early | (before & !m.live);
    m.live = before;
    m.calls.push_back(entry);
    m.frame = generator;
  });
  m.live = m.live & !left_early;
}

void run_and_go_on(Machine& m, Attempt attempt, const std::function<void()>& block) {
  m.attempts.push_back(&attempt);
  block();
  m.attempts.pop_back();
  for (const Alternative& exception : attempt.raised) m.live = m.live | exception.guard;
}

// Whether its own `__exit__` may return something true.
bool may_swallow(Machine& m, const Value& manager) {
  const auto* method = special_method(m, manager, "__exit__").as<Bound>();
  const auto* function = method != nullptr ? method->callee.as<Function>() : nullptr;
  if (function == nullptr) return false;
  bool found = false;
  walk(*function->node, [&](const Node& node) {
    const Node* value = node.kind == NodeKind::Return ? node.optional(0) : nullptr;
    if (value == nullptr || value->kind == NodeKind::None || value->kind == NodeKind::False) return true;
    found |= value->kind != NodeKind::Call || (*value)[0].text != "__exit__";
    return false;
  });
  return found;
}

// contextlib.suppress(). Whatever is raised is taken to be among the classes that it names.
void run_suppressed(Machine& m, const Handle& manager, const std::function<void()>& block) {
  Attempt attempt;
  for (const Argument& argument : manager.call.positional) {
    const auto is = [&](std::string_view name) { return argument.value.same_as(exception_class(m, name)); };
    const bool is_import = is("ImportError") || is("ModuleNotFoundError");
    attempt.catches_import |= is_import || is("Exception") || is("BaseException");
    attempt.catches_other |= !is_import;
  }
  run_and_go_on(m, std::move(attempt), block);
}

void run_items(Machine& m, const Node& node, size_t index) {
  const Machine::Depth depth(m);
  if (index == node.children.size()) return execute(m, node[0]);
  const Node& item = node[index];
  const auto block = [&](const Value& entered) {
    if (item.optional(1) != nullptr) assign(m, item[1], entered);
    run_items(m, node, index + 1);
  };
  const Value manager = evaluate(m, item[0]);
  if (m.dead()) return;
  const auto* handle = manager.as<Handle>();
  if (handle != nullptr && handle->type == "contextmanager") return run_generator_context(m, *handle, block);
  if (handle != nullptr && handle->type == "suppress")
    return run_suppressed(m, *handle, [&] { block(handle->content); });
  const Value entered = enter_context(m, manager, item[0].span);
  const auto body = [&] {
    if (!may_swallow(m, manager)) return block(entered);
    run_and_go_on(m, {.catches_import = true, .catches_other = true}, [&] { block(entered); });
  };
  with_cleanup(m, body, [&] { exit_context(m, manager, item[0].span); });
}

}  // namespace

Value enter_context(Machine& m, const Value& manager, Span span) {
  return m.split(manager, [&](const Value& one) {
    // Also under a class's own methods, which may call those of its unknown base.
    if (one.native().is_unknown()) m.host.enter_unknown(m, one, span);
    if (const Value method = special_method(m, one, "__enter__"); !method.is(Kind::Absent))
      return call_with(m, method, {}, span);
    if (auto* host = one.host<HostObject>()) {
      const std::optional<Value> entered = host->enter(m, one, span);
      return entered ? *entered : m.derived(one, span);
    }
    const auto* handle = one.as<Handle>();
    if (handle == nullptr) return one.is_unknown() ? one : m.derived(one.native(), span);
    if (handle->type == "contextmanager")
      m.skip(span, "this context manager is entered in a way that is not followed");
    return handle->type == "nullcontext" ? handle->content : one;
  });
}

void run_with(Machine& m, const Node& node) { run_items(m, node, 1); }

}  // namespace pipelint::python::eval
