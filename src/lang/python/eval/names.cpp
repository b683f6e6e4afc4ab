#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "lang/python/eval/faults.h"
#include "lang/python/library/library.h"
#include "lang/python/standard_names.h"

namespace pipelint::python::eval {
namespace {

Scope& home_of(Scope& scope, std::string_view name) {
  for (const auto& [outer_name, home] : scope.outer_names) {
    if (outer_name == name) return *home;
  }
  return scope;
}

Scope& module_scope(Scope& scope) { return scope.parent != nullptr ? module_scope(*scope.parent) : scope; }

// Reading a name on a path that has not set it would raise, so that path is left out.
Value defined_part(Machine& m, const Value& value) {
  if (!value.is(Kind::Choice)) return value;
  std::vector<Alternative> defined = value.as<Choice>()->alternatives;
  if (std::erase_if(defined,
                    [](const Alternative& alternative) { return alternative.value.is(Kind::Absent); }) == 0)
    return value;
  return m.merge(defined, value.origin);
}

Value undefined_name(Machine& m, const Scope& globals, const Node& name) {
  if (const Value builtin = library_name(m, name.text, name.span); !builtin.is(Kind::Absent)) return builtin;
  if (const Value exception = exception_class(m, name.text); !exception.is(Kind::Absent)) return exception;
  Value guess;
  for (auto module = globals.star_imports.rbegin(); module != globals.star_imports.rend(); ++module) {
    const Value value = external(m, fmt::format("{}.{}", *module, name.text), name.span);
    if (!value.is(Kind::External)) return value;
    guess = value;
  }
  if (globals.star_imports.size() == 1) return guess;
  if (!globals.names->complete) return m.derived(globals.names->gap, name.span);
  // Where only some paths get, one that binds the name may be among them in ways that cannot be seen.
  const Module& module = *globals.module;
  const bool is_certain = m.is_sure() && !m.probing() && m.trusts(Value::none());
  if (!is_builtin_name(name.text) && m.undefined_names.insert(&name).second &&
      (is_certain || !is_bound_around(*module.tree->root, name))) {
    if (auto finding = undefined_name_in(module, name)) report(m, Refusal::Cause::Name, std::move(*finding));
  }
  return m.unknown(fmt::format("the name `{}`", name.text), name.span);
}

void unpack(Machine& m, const Node& target, const Value& value) {
  const auto star =
      static_cast<size_t>(std::find_if(target.children.begin(), target.children.end(),
                                       [](const Node* part) { return part->kind == NodeKind::Star; }) -
                          target.children.begin());
  const size_t count = target.children.size();
  check_iterable(m, value, target.span);
  const Items items = consume(m, value, target.span);
  const Value done = with_exact(m, items, [&](const std::vector<Value>& all) {
    if (star == count ? all.size() != count : all.size() + 1 < count) {
      report_operation(m, {value},
                       fmt::format("{} cannot be unpacked into {}", count_of(all.size(), "value"),
                                   count_of(count, "name")),
                       "give one name for each value", target.span);
      return Value();
    }
    const auto first = all.begin() + static_cast<std::ptrdiff_t>(star);
    for (size_t i = 0; i < count; ++i) {
      const Value part =
          i < star ? all[i]
          : i > star
              ? all[all.size() - (count - i)]
              : m.sequence(Kind::List, {first, all.end() - static_cast<std::ptrdiff_t>(count - star - 1)},
                           target[i].span);
      assign(m, target[i], part);
    }
    return Value::none();
  });
  m.or_else(done, [&] {
    m.may_raise(target.span);
    for (const Alternative& lost : items.items) m.escape(lost.value, target.span);
    for (const Node* part : target.children) assign(m, *part, m.derived(items.gap, part->span));
    return Value();
  });
}

}  // namespace

Scope* new_scope(Machine& m, Scope::Type type, Scope* parent) {
  auto* scope = m.create<Scope>();
  scope->type = type;
  scope->names = m.create<Dict>();
  scope->parent = parent;
  if (parent != nullptr) scope->module = parent->module;
  return scope;
}

Value read_name(Machine& m, const Node& name) {
  for (Scope* scope = m.frame->scope;; scope = scope->parent) {
    scope = &home_of(*scope, name.text);
    const Value value = defined_part(m, m.narrow(scope->names->find(name.text)));
    if (!value.is(Kind::Absent)) return value;
    if (scope->parent == nullptr) return undefined_name(m, *scope, name);
  }
}

void write_name(Machine& m, Scope& scope, std::string_view name, Span span, const Value& value) {
  store(m, *home_of(scope, name).names, Value::borrowed(name, span), value);
}

void assign(Machine& m, const Node& target, const Value& value) {
  if (m.dead()) return;
  switch (target.kind) {
    case NodeKind::Name: return write_name(m, *m.frame->scope, target.text, target.span, value);
    case NodeKind::Attribute:
      return set_attribute(m, evaluate(m, target[0]), target.text, value, target.span);
    case NodeKind::Star: return assign(m, target[0], value);
    case NodeKind::Subscript: {
      const Value object = evaluate(m, target[0]);
      return set_item(m, object, evaluate(m, target[1]), value, target.span);
    }
    default:
      if (!value.is(Kind::Absent)) return unpack(m, target, value);
      for (const Node* part : target.children) assign(m, *part, value);
  }
}

void declare_outer(Machine& m, const Node& statement) {
  Scope& scope = *m.frame->scope;
  for (const Node* name : statement.children) {
    if (scope.parent == nullptr || &home_of(scope, name->text) != &scope) continue;
    Scope* home = statement.kind == NodeKind::Global ? &module_scope(scope) : scope.parent;
    while (home->parent != nullptr && home_of(*home, name->text).names->find(name->text).is(Kind::Absent))
      home = home->parent;
    if (home->parent == nullptr && statement.kind == NodeKind::Nonlocal) home = scope.parent;  // not set yet
    scope.outer_names.emplace_back(name->text, &home_of(*home, name->text));
  }
}

}  // namespace pipelint::python::eval
