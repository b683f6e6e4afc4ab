#include "warehouse/terraform_grants.h"

#include "base/text.h"

namespace pipelint::warehouse::terraform {
namespace {

class GrantResource {
 public:
  GrantResource(Module& module, const Instance& instance, std::vector<Grant>& grants)
      : module_(module), instance_(instance), block_(*instance.resource), grants_(grants) {}

  void read(std::string_view type) {
    if (block_.block("dynamic") != nullptr) return grants_.push_back(unknown_grant(block_.span));
    if (type == "grant_account_role" || type == "grant_database_role") {
      if (block_.attribute("user_name") == nullptr && block_.attribute("share_name") == nullptr)
        add_role(role_in({"role_name", "database_role_name"}),
                 {role_in({"parent_role_name", "parent_database_role_name"})});
    } else if (type == "role_grants") {
      add_role(role_in({"role_name"}), texts_of("roles"));
    } else if (type == "grant_ownership") {
      if (const hcl::Block* on = block_.block("on")) add_on_objects(*on, {"ownership"});
    } else if (type.starts_with("grant_privileges_to_") && type.ends_with("role")) {
      read_privileges();
    } else if (is_one_of(type,
                         {"table_grant", "view_grant", "materialized_view_grant", "external_table_grant"})) {
      read_legacy(type.substr(0, type.rfind('_')));
    }
  }

 private:
  std::string text_in(const hcl::Block& block, std::string_view name) const {
    const Value found = module_.attribute(instance_, block, name);
    return found.is_null() ? "" : with_holes(text_of(found));
  }

  // The provider quotes names, so they keep their case; roles are compared without it all the same.
  static std::string role_named(std::string_view text) { return to_upper(name_from_text(text).name); }

  std::string role_in(std::initializer_list<std::string_view> attributes) const {
    for (const std::string_view name : attributes) {
      if (const std::string text = text_in(block_, name); !text.empty()) return role_named(text);
    }
    return unknown_name();
  }

  std::vector<std::string> texts_of(std::string_view attribute) const {
    const Value list = module_.attribute(instance_, block_, attribute);
    std::vector<std::string> texts;
    if (!list.is_list() && !list.is_null()) texts.push_back(unknown_name());
    for (const Value& item : items_of(list)) texts.push_back(with_holes(text_of(item)));
    return texts;
  }

  void add(Grant grant) {
    grant.span = block_.span;
    grant.origin = Grant::Origin::Declared;
    grants_.push_back(std::move(grant));
  }

  void add_role(const std::string& role, const std::vector<std::string>& holders) {
    for (const std::string& holder : holders)
      add({role_named(holder), {"usage"}, "role", Grant::Reach::Object, {.name = role}});
  }

  // A name that is wholly unknown may have any number of parts.
  std::string full_name(const hcl::Block& block, std::string_view attribute) const {
    const std::string text = text_in(block, attribute);
    return text == unknown_name() ? join({text, text, text}, ".") : text;
  }

  void add_on_objects(const hcl::Block& on, const std::vector<std::string>& privileges) {
    Grant grant{role_in({"account_role_name", "database_role_name", "role_name"}), privileges};
    const hcl::Block* future = on.block("future");
    const hcl::Block* many = future != nullptr ? future : on.block("all");
    if (on.block("dynamic") != nullptr) return add(unknown_grant({}));
    if (many == nullptr) {
      grant.type = to_lower(text_in(on, "object_type"));
      const std::string name = full_name(on, "object_name");
      grant.object = is_one_of(grant.type, {"database", "schema"})
                         ? container_named(name, grant.type == "database")
                         : name_from_text(name);
    } else {
      grant.reach = future != nullptr ? Grant::Reach::Future : Grant::Reach::All;
      grant.type = to_lower(text_in(*many, "object_type_plural"));
      if (grant.type.ends_with('s')) grant.type.pop_back();
      const bool is_database = many->attribute("in_schema") == nullptr;
      grant.object =
          container_named(full_name(*many, is_database ? "in_database" : "in_schema"), is_database);
    }
    add(std::move(grant));
  }

  void read_privileges() {
    std::vector<std::string> privileges = texts_of("privileges");
    for (std::string& privilege : privileges) privilege = replace_all(to_lower(privilege), " privileges", "");
    if (privileges.empty()) privileges = {"all"};
    const std::string role = role_in({"account_role_name", "database_role_name", "role_name"});
    if (const hcl::Block* on = block_.block("on_schema_object")) add_on_objects(*on, privileges);
    if (const hcl::Block* on = block_.block("on_account_object")) add_on_objects(*on, privileges);
    const hcl::Block* on = block_.block("on_schema");
    if (on == nullptr) return;
    for (const std::string_view attribute :
         {"schema_name", "all_schemas_in_database", "future_schemas_in_database"}) {
      if (on->attribute(attribute) != nullptr)
        add({role, privileges, "schema", Grant::Reach::Object,
             container_named(full_name(*on, attribute), attribute != "schema_name")});
    }
  }

  void read_legacy(std::string_view type) {
    const std::string privilege = replace_all(to_lower(text_in(block_, "privilege")), " privileges", "");
    const std::string name = text_in(block_, std::string(type) + "_name");
    Grant grant{.privileges = {privilege.empty() ? "select" : privilege},
                .type = replace_all(type, "_", " "),
                .reach = !name.empty()                         ? Grant::Reach::Object
                         : text_in(block_, "on_all") == "true" ? Grant::Reach::All
                                                               : Grant::Reach::Future,
                .object = {text_in(block_, "database_name"), text_in(block_, "schema_name"), name}};
    for (const std::string& role : texts_of("roles")) {
      grant.role = role_named(role);
      add(grant);
    }
  }

  Module& module_;
  const Instance& instance_;
  const hcl::Block& block_;
  std::vector<Grant>& grants_;
};

}  // namespace

void read_grants(Module& module, const Instance& instance, std::vector<Grant>& grants) {
  const std::string_view type =
      std::string_view(instance.resource->labels[0]).substr(std::string_view("snowflake_").size());
  if (contains(type, "grant")) GrantResource(module, instance, grants).read(type);
}

}  // namespace pipelint::warehouse::terraform
