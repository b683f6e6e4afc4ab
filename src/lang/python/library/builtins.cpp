#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "base/text.h"
#include "base/utf8.h"
#include "lang/python/eval/faults.h"
#include "lang/python/library/library.h"

// Builtins that convert and inspect single values.
namespace pipelint::python::eval {
namespace {

Value whole_number(double number, Span span) {
  return std::fabs(number) < 9e18 ? Value::integer(static_cast<int64_t>(number), span) : Value();
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

Value to_int(const Args& a) {
  if (a.size() == 0) return a.integer(0);
  if (a.size() > 1 || !a.call.keywords.empty()) return {};
  if (const auto whole = a[0].as_int()) return Value::integer(*whole, a.span);
  if (const auto number = a[0].as_number()) return whole_number(*number, a.span);
  const auto text = a.text(0);
  if (!text) return {};
  if (const auto number = parse_number<int64_t>(trim(*text))) return Value::integer(*number, a.span);
  const bool is_invalid = text->empty() || std::any_of(text->begin(), text->end(),
                                                       [](char c) { return is_letter(c) || c == '.'; });
  if (!is_invalid) return {};
  report_operation(a.m, {a[0]}, fmt::format("`{}` is not a whole number", text->substr(0, text->find('\n'))),
                   contains(*text, "{{")
                       ? "a template is rendered only when its task runs: use the filter `int` in it"
                       : "give `int` digits only",
                   a.span);
  return a.m.fail("ValueError", "text that is not a number", a.span);
}

Value to_float(const Args& a) {
  const std::optional<double> number = a.text(0) ? parse_number<double>(trim(*a.text(0))) : a[0].as_number();
  return number && !std::isnan(*number) ? Value::real(*number, a.span) : Value();
}

Value rounded(const Args& a) {
  if (a.size() != 1 || !a.call.keywords.empty() || !a[0].as_number()) return {};
  if (a[0].is(Kind::Int)) return a[0];
  const double number = *a[0].as_number();
  return whole_number(a.is("ceil")    ? std::ceil(number)
                      : a.is("floor") ? std::floor(number)
                                      : std::nearbyint(number),
                      a.span);
}

Value absolute(const Args& a) {
  if (!a[0].as_number()) return {};
  return a[0].as_number() < 0 ? unary(a.m, Operator::Subtract, a[0], a.span) : a[0];
}

Value divmod(const Args& a) {
  return a.sequence(Kind::Tuple, {binary(a.m, Operator::FloorDivide, a[0], a[1], a.span),
                                  binary(a.m, Operator::Modulo, a[0], a[1], a.span)});
}

Value character(const Args& a) {
  const int64_t code = a[0].as_int().value_or(-1);
  if (code < 0 || code >= 0xd800) return {};
  std::string text;
  append_utf8(text, static_cast<char32_t>(code));
  return a.string(text);
}

Value ordinal(const Args& a) {
  size_t at = 0;
  return a.text(0) && count_code_points(*a.text(0)) == 1 ? a.integer(next_code_point(*a.text(0), at))
                                                         : Value();
}

Value length(const Args& a) {
  if (const Value method = special_method(a.m, a[0], "__len__"); !method.is(Kind::Absent))
    return call_with(a.m, method, {}, a.span);
  if (const auto text = a.text(0)) return a.integer(count_code_points(*text));
  if (a[0].native().is(Kind::Host)) return {};
  if (const Sequence* list = settled(a.m, a[0])) return a.integer(list->items.size());
  return a.exact(0, [&](const std::vector<Value>& items) { return a.integer(items.size()); });
}

Value verdict(const Args& a, std::optional<bool> truth) {
  return truth ? a.boolean(*truth) : a.m.boolean(a.m.fresh_condition(), a.span);
}

Value subclass_test(const Args& a) {
  auto* type = a[0].as<Class>();
  return type != nullptr && a[1].is(Kind::Class)
             ? verdict(a, is_instance(new_instance(a.m, *type, a.span), a[1]))
             : Value();
}

Value is_callable(const Args& a) {
  if (a[0].is(Kind::Host) || a[0].is(Kind::Instance) || a[0].as<Handle>() != nullptr) return {};
  return a.boolean(a[0].is(Kind::Function) || a[0].is(Kind::Builtin) || a[0].is(Kind::Class));
}

Value type_of(const Args& a) {
  if (a.size() != 1 || a[0].is(Kind::Host)) return {};
  if (const auto* instance = a[0].as<Instance>()) return {Kind::Class, instance->type, a.span};
  return library_name(a.m, type_name(a[0]), a.span);
}

Value get_attribute(const Args& a) {
  if (!a.text(1)) return {};
  if (a.size() < 3) return a.m.attribute(a[0], *a.text(1), a.span);
  return a.m.or_else(find_attribute(a.m, a[0], *a.text(1), a.span), [&] { return a[2]; });
}

Value has_attribute(const Args& a) {
  if (!a.text(1)) return {};
  return a.m.split(find_attribute(a.m, a[0], *a.text(1), a.span), [&](const Value& found) {
    const auto* method = found.as<Bound>();
    const bool is_unsure = found.is_unknown() || (method != nullptr && method->callee.is_unknown());
    return verdict(a, is_unsure ? std::nullopt : std::optional(!found.is(Kind::Absent)));
  });
}

Value put_attribute(const Args& a) {
  if (a.text(1)) {
    set_attribute(a.m, a[0], *a.text(1), a[2], a.span);
    return a.none();
  }
  if (const Value attributes = find_attribute(a.m, a[0], "__dict__", a.span); attributes.is(Kind::Dict)) {
    set_key(a.m, *attributes.as<Dict>(), a[1], a[2]);
    return a.none();
  }
  return {};
}

Value variables(const Args& a) {
  if (a.size() > 0) return find_attribute(a.m, a[0], "__dict__", a.span);
  if (a.m.frame == nullptr) return {};
  const Scope& scope = *a.m.frame->scope;
  const Value names(Kind::Dict, a.is("globals") ? scope.module->globals : scope.names, a.span);
  if (a.is("globals") || scope.type != Scope::Type::Function) return names;
  const Value snapshot = new_dict(a.m, a.span);
  update(a.m, *snapshot.as<Dict>(), names, a.span);
  return snapshot;
}

Value super(const Args& a) {
  const Frame* frame = a.m.frame;
  while (frame != nullptr && frame->scope->type == Scope::Type::Comprehension) frame = frame->caller;
  if (a.size() == 0 && (frame == nullptr || frame->function == nullptr)) return {};
  auto* proxy = a.m.create<Super>();
  proxy->after = a.size() == 0 ? frame->function->owner : a[0].as<Class>();
  proxy->self = a.size() == 0 ? frame->self : a[1];
  return proxy->after != nullptr ? Value(Kind::Builtin, proxy, a.span) : Value();
}

template <Descriptor::Type kType>
Value descriptor(const Args& a) {
  auto* made = a.m.create<Descriptor>();
  made->type = kType;
  made->function = a.get(0, "fget");
  made->setter = a.get(1, "fset");
  return {Kind::Builtin, made, a[0].origin};
}

Value run_text(const Args& a) {
  a.m.skip(a.span, fmt::format("`{}()` runs code that is not followed", a.name));
  if (a.is("exec") && a.m.frame != nullptr)
    open_up(a.m, *a.m.frame->scope->module->globals, a.m.unknown("what `exec()` defines", a.span));
  return {};
}

Value exit(const Args& a) {
  a.m.throw_value(exception_class(a.m, "SystemExit"), a.span);
  return a.none();
}

Value object(const Args& a) { return new_instance(a.m, *new_class(a.m, "object", {}), a.span); }

constexpr Primitive kBuiltinPrimitives[] = {
    {"int", to_int},
    {"float", to_float},
    {"bool",
     [](const Args& a) { return a.size() == 0 ? a.boolean(false) : a.m.boolean(test(a.m, a[0]), a.span); },
     Mode::Raw},
    {"str", [](const Args& a) { return a.size() == 0 ? a.string("") : a.m.to_str(a[0], a.span); }, Mode::Raw},
    {"bytes", [](const Args&) { return Value(); }},
    {"repr", [](const Args& a) { return to_repr(a.m, a[0], a.span); }, Mode::Raw},
    {"format",
     [](const Args& a) { return format_value(a.m, a[0], "", a.size() > 1 ? a[1] : a.string(""), a.span); },
     Mode::Split},
    {"round", rounded},
    {"math.ceil", rounded},
    {"math.floor", rounded},
    {"abs", absolute},
    {"divmod", divmod},
    {"pow",
     [](const Args& a) {
       return a.size() == 2 ? binary(a.m, Operator::Power, a[0], a[1], a.span) : Value();
     }},
    {"chr", character},
    {"ord", ordinal},
    {"len", length},
    {"id", [](const Args&) { return Value(); }},
    {"hash", [](const Args&) { return Value(); }},
    {"isinstance", [](const Args& a) { return verdict(a, is_instance(a[0], a[1])); }, Mode::Split},
    {"issubclass", subclass_test},
    {"callable", is_callable},
    {"type", type_of},
    {"object", object},
    {"getattr", get_attribute, Mode::Split},
    {"hasattr", has_attribute, Mode::Split},
    {"setattr", put_attribute, Mode::Raw},
    {"delattr", put_attribute, Mode::Raw},
    {"vars", variables},
    {"locals", variables},
    {"globals", variables},
    {"super", super},
    {"staticmethod", descriptor<Descriptor::Type::Static>, Mode::Raw},
    {"classmethod", descriptor<Descriptor::Type::ClassMethod>, Mode::Raw},
    {"property", descriptor<Descriptor::Type::Property>, Mode::Raw},
    {"functools.cached_property", descriptor<Descriptor::Type::CachedProperty>, Mode::Raw},
    {"exec", run_text, Mode::Raw},
    {"eval", run_text, Mode::Raw},
    {"exit", exit, Mode::Raw},
    {"sys.exit", exit, Mode::Raw},
};

}  // namespace

Primitives builtin_primitives() { return kBuiltinPrimitives; }

}  // namespace pipelint::python::eval
