#include <algorithm>

#include "base/text.h"
#include "lang/python/library/library.h"

// Classes of the `attrs` package, as far as they behave like dataclasses.
namespace pipelint::python::eval {
namespace {

bool is_field(const Value& value) {
  const auto* handle = value.as<Handle>();
  return handle != nullptr && handle->type == "field";
}

// A converter, an alias or a private name changes what the constructor takes or stores.
bool has_only_plain_fields(const ClassInfo& type) {
  const auto is_plain_option = [](const Argument& option) {
    return is_one_of(option.name, {"default", "default_factory", "init", "kw_only", "repr", "metadata"});
  };
  for (const DictEntry& entry : type.attributes->entries) {
    if (!is_field(entry.value)) continue;
    const auto is_annotation = [&](const Node* statement) {
      return (*statement)[0].text == entry.key.text();
    };
    if (std::ranges::none_of(type.annotations, is_annotation) ||
        !std::ranges::all_of(entry.value.as<Handle>()->call.keywords, is_plain_option))
      return false;
  }
  bool is_plain = std::ranges::none_of(
      type.annotations, [](const Node* statement) { return (*statement)[0].text.starts_with('_'); });
  for (const Node* member : (*type.node)[2].children) {
    if (member->kind != NodeKind::Function) continue;
    is_plain &= std::ranges::none_of((*member)[3].children,
                                     [](const Node* decorator) { return decorator->text == "default"; });
  }
  return is_plain;
}

// Unlike a dataclass, it moves a field that it declares again to the end.
void put_own_fields_last(ClassInfo& type) {
  for (const Node* statement : type.annotations) {
    const auto own = std::ranges::find(type.fields, (*statement)[0].text, &Field::name);
    if (own != type.fields.end()) std::rotate(own, own + 1, type.fields.end());
  }
}

Value define(const Args& a) {
  if (a.size() == 0) return with_options(a);
  auto* type = a[0].as<ClassInfo>();
  const auto is_plain_option = [](const Argument& option) {
    return is_one_of(option.name, {"kw_only", "frozen", "slots", "order", "repr", "auto_attribs"});
  };
  if (type == nullptr || type->node == nullptr || !std::ranges::all_of(a.call.keywords, is_plain_option) ||
      a.keyword("auto_attribs").as_bool() == false || !has_only_plain_fields(*type))
    return {};
  a.m.call(external(a.m, "dataclasses.dataclass", a.span), a.call);
  put_own_fields_last(*type);
  type->post_init = "__attrs_post_init__";
  return a[0];
}

Value field(const Args& a) {
  const Value made = handle_for_call(a, "field", {});
  for (Argument& option : made.as<Handle>()->call.keywords) {
    if (option.name == "factory") option.name = "default_factory";
    if (option.name != "default" || !is_field(option.value)) continue;
    const Call& factory = option.value.as<Handle>()->call;
    if (!factory.keywords.empty()) option = factory.keywords.back();
  }
  return made;
}

Value factory(const Args& a) {
  if (a.size() != 1 || !a.call.keywords.empty()) return {};
  const Value made = a.m.handle("field", {}, a.span);
  made.as<Handle>()->call.keywords.push_back({a[0], a.span, "default_factory", a.span});
  return made;
}

constexpr Primitive kAttrsPrimitives[] = {
    {"attrs.define", define, Mode::Raw},   {"attrs.frozen", define, Mode::Raw},
    {"attrs.mutable", define, Mode::Raw},  {"attrs.field", field, Mode::Raw},
    {"attrs.Factory", factory, Mode::Raw},
};

}  // namespace

Primitives attrs_primitives() { return kAttrsPrimitives; }

}  // namespace pipelint::python::eval
