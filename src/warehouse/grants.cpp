#include "warehouse/grants.h"

#include "base/hole.h"
#include "base/text.h"
#include "lang/sql/lexer.h"

namespace pipelint::warehouse {
namespace {

using sql::TokenKind;

class GrantReader {
 public:
  explicit GrantReader(const Step& step)
      : step_(step),
        text_(step.text().substr(step.statement->range.begin,
                                 step.statement->range.end - step.statement->range.begin)),
        tokens_(sql::tokenize(text_, sql::Dialect::Snowflake, arena_).list) {}

  void add_to(std::vector<Grant>& grants) {
    Grant grant{.span = step_.locate(step_.statement->range), .revokes = accept("revoke")};
    if (!grant.revokes && !accept("grant")) return;
    if (at("grant")) return;  // REVOKE GRANT OPTION FOR leaves the privilege
    std::vector<ObjectName> objects;
    if (accept_role_word()) {
      grant.type = "role";
      grant.privileges = {"usage"};
      do objects.push_back({.name = role_name()});
      while (accept(","));
    } else if (!read_privileges(grant) || !read_object(grant, objects)) {
      return grants.push_back(unknown_grant(grant.span));
    }
    if (!accept("to") && !accept("from")) return grants.push_back(unknown_grant(grant.span));
    if (at("user") || at("share") || at("application")) return;
    accept_role_word();
    grant.role = role_name();
    for (ObjectName& object : objects) {
      grant.object = std::move(object);
      grants.push_back(grant);
    }
  }

 private:
  bool at(std::string_view text) const { return tokens_[at_].text == text; }
  bool at_end() const { return tokens_[at_].kind == TokenKind::End; }

  bool accept(std::string_view text) {
    const bool is_there = at(text);
    if (is_there) ++at_;
    return is_there;
  }

  bool accept_role_word() {
    if ((at("database") || at("application")) && tokens_[at_ + 1].text == "role") ++at_;
    return accept("role");
  }

  bool is_name_part(size_t at) const {
    const TokenKind kind = tokens_[at].kind;
    return kind == TokenKind::Word || kind == TokenKind::Quoted || kind == TokenKind::Hole ||
           kind == TokenKind::Value;
  }

  // As it is written, or with a hole for a variable's.
  std::string dotted_name() {
    const size_t first = at_;
    bool is_known = !at("identifier");
    while (!at_end() && !at("to") && !at("from") && !at(",") && !at(";") &&
           (at_ == first || tokens_[at_ - 1].range.end == tokens_[at_].range.begin || at("("))) {
      is_known &= is_name_part(at_) || at(".") || (at("(") && at_ > first);
      at_ = at("(") ? std::min<size_t>(tokens_[at_].partner + 1, tokens_.size() - 1) : at_ + 1;
    }
    if (!is_known || at_ == first) return join({unknown_name(), unknown_name(), unknown_name()}, ".");
    const std::string_view name =
        text_.substr(tokens_[first].range.begin, tokens_[at_ - 1].range.end - tokens_[first].range.begin);
    return std::string(name.substr(0, name.find('(')));
  }

  // A database role is known by its last name.
  std::string role_name() { return name_from_text(dotted_name()).name; }

  bool read_privileges(Grant& grant) {
    grant.privileges.emplace_back();
    for (; !at_end() && !at("on"); ++at_) {
      std::string& privilege = grant.privileges.back();
      if (at(",")) {
        grant.privileges.emplace_back();
      } else if (tokens_[at_].kind != TokenKind::Word) {
        return false;
      } else if (!at("privileges") || privilege == "imported") {
        privilege.append(privilege.empty() ? "" : " ").append(tokens_[at_].text);
      }
    }
    return accept("on");
  }

  bool read_object(Grant& grant, std::vector<ObjectName>& objects) {
    grant.reach = accept("all")      ? Grant::Reach::All
                  : accept("future") ? Grant::Reach::Future
                                     : Grant::Reach::Object;
    const bool is_many = grant.reach != Grant::Reach::Object;
    const auto ends_type = [&] {
      const sql::Token& next = tokens_[at_ + 1];
      return is_many ? at("in")
                     : is_one_of(next.text, {"to", "from"}) || next.range.begin == tokens_[at_].range.end;
    };
    for (; tokens_[at_].kind == TokenKind::Word && !ends_type(); ++at_)
      grant.type.append(grant.type.empty() ? "" : " ").append(tokens_[at_].text);
    if (is_many) {
      if (grant.type.empty() || !accept("in")) return false;
      grant.type.pop_back();
      const bool is_database = accept("database");
      if (!is_database && !accept("schema")) return false;
      objects.push_back(container_named(dotted_name(), is_database, step_.context));
    } else if (is_one_of(grant.type, {"database", "schema"})) {
      objects.push_back(container_named(dotted_name(), grant.type == "database", step_.context));
    } else {
      if (grant.type.empty()) grant.type = at("account") ? "account" : "table";
      objects.push_back(name_from_text(dotted_name()).within(step_.context));
    }
    return true;
  }

  const Step& step_;
  std::string_view text_;
  Arena arena_;
  std::vector<sql::Token> tokens_;
  size_t at_ = 0;
};

}  // namespace

std::string unknown_name() { return with_holes(std::string(1, kHole)); }

Grant unknown_grant(Span span) {
  return {unknown_name(), {"all"}, "", Grant::Reach::Future, {unknown_name(), unknown_name(), ""}, span};
}

ObjectName container_named(std::string_view text, bool is_database, const ObjectName& context) {
  const ObjectName parts = name_from_text(text);
  if (is_database) return {parts.name, "", ""};
  return {parts.schema.empty() ? context.database : parts.schema, parts.name, ""};
}

void add_grants(const std::vector<Step>& steps, std::vector<Grant>& grants) {
  for (const Step& step : steps) {
    const sql::Range range = step.statement->range;
    if (step.statement->verb == sql::Verb::Grant) {
      GrantReader(step).add_to(grants);
    } else if (step.statement->object == sql::ObjectKind::Procedure ||
               step.statement->object == sql::ObjectKind::Task) {
      if (contains(to_lower(step.text().substr(range.begin, range.end - range.begin)), "grant "))
        grants.push_back(unknown_grant(step.locate(step.statement->head)));
    }
  }
}

}  // namespace pipelint::warehouse
