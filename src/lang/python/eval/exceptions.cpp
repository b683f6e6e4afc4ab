#include <algorithm>

#include "base/text.h"
#include "lang/python/eval/operations.h"

namespace pipelint::python::eval {
namespace {

Attempt describe_handlers(const Node& node) {
  Attempt attempt;
  for (const Node* handler : node.from(3)) {
    const Node* type = handler->optional(0);
    const bool is_tuple = type != nullptr && type->kind == NodeKind::Tuple;
    for (const Node* one : is_tuple ? type->children : std::span(&type, 1)) {
      const std::string_view name = one != nullptr ? one->text : "BaseException";
      const bool is_import = name == "ImportError" || name == "ModuleNotFoundError";
      attempt.catches_import =
          attempt.catches_import || is_import || is_one_of(name, {"Exception", "BaseException"});
      attempt.catches_other = attempt.catches_other || (!is_import && !only_raises((*handler)[2]));
    }
  }
  return attempt;
}

Guard catches(Machine& m, const Value& type, const Value& exception) {
  const Value instance =
      exception.is(Kind::Class) ? new_instance(m, *exception.as<Class>(), exception.origin) : exception;
  if (type.same_as(exception_class(m, "BaseException"))) return {};
  const bool is_foreign =
      !instance.is(Kind::Instance) || !foreign_base(*instance.as<Instance>()->type).is(Kind::Absent);
  if (is_foreign && type.same_as(exception_class(m, "Exception"))) return {};
  const std::optional<bool> matches = is_instance(instance, type);
  if (matches == true) return {};
  // A class from elsewhere is no base of the builtin ones.
  return is_foreign ? m.fresh_condition() : Guard::never();
}

// Takes from `raised` the paths that this handler catches.
void run_handler(Machine& m, const Node& handler, bool is_last, std::vector<Alternative>& raised) {
  m.live = Guard::never();
  for (const Alternative& exception : raised) m.live = m.live | exception.guard;
  if (m.dead()) return;
  const Value type =
      handler.optional(0) != nullptr ? evaluate(m, handler[0]) : exception_class(m, "BaseException");
  std::vector<Alternative> caught;
  m.live = Guard::never();
  for (Alternative& exception : raised) {
    const Guard matches =
        is_last && exception.value.is_unknown() ? Guard() : catches(m, type, exception.value);
    caught.push_back({exception.value, exception.guard & matches});
    exception.guard = exception.guard & !matches;
    m.live = m.live | caught.back().guard;
  }
  if (m.dead()) return;

  const Value outer = std::exchange(m.frame->handling, m.merge(caught, handler.span));
  if (handler.optional(1) != nullptr) assign(m, handler[1], m.unknown("an exception", handler[1].span));
  ++m.open_handlers;
  execute(m, handler[2]);
  --m.open_handlers;
  m.frame->handling = outer;
}

void run_guarded(Machine& m, const Node& node) {
  if (node.from(3).empty()) return execute(m, node[0]);
  Attempt attempt = describe_handlers(node);
  m.attempts.push_back(&attempt);
  execute(m, node[0]);
  m.attempts.pop_back();
  if (node.optional(1) != nullptr) execute(m, node[1]);

  Guard after = m.live;
  for (const Node* handler : node.from(3)) {
    run_handler(m, *handler, handler == node.children.back(), attempt.raised);
    after = after | m.live;
  }
  for (const Alternative& uncaught : attempt.raised) {
    m.live = uncaught.guard;
    m.throw_value(uncaught.value, uncaught.value.origin);
  }
  m.live = after;
}

}  // namespace

void with_cleanup(Machine& m, const std::function<void()>& body, const std::function<void()>& cleanup) {
  const Guard entry = m.live;
  body();
  const Guard after = std::exchange(m.live, entry);
  cleanup();
  m.live = m.live & after;
}

void run_try(Machine& m, const Node& node) {
  if (node.optional(2) == nullptr) return run_guarded(m, node);
  const size_t earlier = m.frame->returns.size();
  with_cleanup(
      m, [&] { run_guarded(m, node); },
      [&] {
        const size_t pending = m.frame->returns.size();
        execute(m, node[2]);
        // A jump out of `finally` overrides a `return` before it.
        for (size_t i = earlier; i < pending; ++i)
          m.frame->returns[i].guard = m.frame->returns[i].guard & m.live;
      });
}

}  // namespace pipelint::python::eval
