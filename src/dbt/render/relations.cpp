#include <fmt/core.h>

#include "base/text.h"
#include "dbt/render/functions.h"
#include "dbt/render/session.h"
#include "lang/jinja/library.h"
#include "lang/sql/placeholder.h"

namespace pipelint::dbt {
namespace {

using jinja::Call;
using jinja::Kind;

std::string known_text(jinja::Value value) {
  return value.is_known_string() ? std::string(value.bytes()) : "";
}

// What api.Relation.create() gives: a relation that is nothing but its name.
jinja::Value named_relation(jinja::Heap& heap, const Call& call) {
  const jinja::Value database = call.get(0, "database");
  const jinja::Value schema = call.get(1, "schema");
  const jinja::Value identifier = call.get(2, "identifier");
  // Its name is computed on purpose, so it prints as a hole and never as a hard-coded table.
  return make_module(heap, [=](std::string_view name) -> std::optional<jinja::Value> {
    if (is_one_of(name, {"identifier", "name", "table"})) return identifier;
    if (name != "database" && name != "schema") return std::nullopt;
    const jinja::Value part = name == "database" ? database : schema;
    return part.is(Kind::Undefined) ? jinja::Value::none() : part;
  });
}

}  // namespace

class Session::Relation : public jinja::Object {
 public:
  // Without an index it is `this`, which is listed only where it is printed.
  Relation(Session& session, std::optional<size_t> index) : session_(session), index_(index) {}

  size_t index() const {
    if (index_) return *index_;
    return session_.index_of(
        {.kind = RelationCall::Kind::This, .span = session_.heap_.here, .made_at = session_.heap_.here});
  }

  Result printed() override {
    return session_.heap_.string(
        sql::placeholder_text(sql::PlaceholderKind::Relation, static_cast<uint32_t>(index())));
  }

  bool stands_for(const Object& other) const override {
    const auto* relation = dynamic_cast<const Relation*>(&other);
    return relation != nullptr && relation->index_ == index_;
  }

  Result attribute(std::string_view name) override {
    jinja::Heap& heap = session_.heap_;
    if (!index_ && is_one_of(name, {"identifier", "name", "table"})) return session_.this_identifier();
    if (name == "render") return heap.function([this](const Call&) { return printed(); });
    if (!is_one_of(name, {"include", "quote", "replace_path", "incorporate"})) {
      return heap.unknown(fmt::format("a relation's `{}` is known only when dbt runs", name));
    }
    // Another database is taken for another environment of the same table.
    return heap.function([this, renames = name == "replace_path"](const Call& call) -> Result {
      for (const jinja::Keyword& change : call.keywords) {
        if (change.name == "path" || (renames && change.name != "database")) return std::nullopt;
        if (change.name == "identifier" && change.value.truth() != true) return std::nullopt;
      }
      return jinja::Value::of(static_cast<Object*>(this));
    });
  }

 private:
  Session& session_;
  std::optional<size_t> index_;
};

Session::Result Session::ref(const Call& call) {
  check_built_in_call("ref", call, 1, 2);
  jinja::Value version = call.keyword("version");
  if (version.truth() == false) version = call.keyword("v");
  RelationCall relation{.kind = RelationCall::Kind::Ref,
                        .is_known = call.positional.size() <= 2 && !version.is_vague()};
  if (!version.is_missing() && relation.is_known) relation.version = jinja::to_text(heap_, version).bytes;
  const bool has_project = call.positional.size() == 2;
  return record(std::move(relation), call, has_project ? call.get(0) : heap_.string(""),
                call.get(has_project ? 1 : 0));
}

Session::Result Session::source(const Call& call) {
  check_built_in_call("source", call, 2, 2);
  return record({.kind = RelationCall::Kind::Source}, call, call.get(0), call.get(1));
}

// What it computes, and whether that is a value, an aggregate or a table, is not known.
Session::Result Session::function(const Call& call) {
  const bool has_package = call.positional.size() == 2;
  record({.kind = RelationCall::Kind::Function}, call, has_package ? call.get(0) : heap_.string(""),
         call.get(has_package ? 1 : 0));
  return heap_.unknown("it comes from a user-defined function", true);
}

jinja::Value Session::record(RelationCall relation, const Call& call, jinja::Value scope, jinja::Value name) {
  relation.is_known = relation.is_known && call.complete && scope.is_known_string() && name.is_known_string();
  relation.scope = known_text(scope);
  relation.name = known_text(name);
  relation.span = heap_.here;
  relation.made_at = call.node != nullptr && call.node->span ? call.node->span : heap_.here;
  if (name.origin != nullptr && name.origin->kind == jinja::NodeKind::Constant)
    relation.name_span = name.origin->span;
  if (!relation.is_known) {
    rendering_.relations_complete = false;
    heap_.note(name.is_known_string() ? scope : name);
  }
  const size_t index = index_of(relation);
  return heap_.object<Relation>(*this, index);
}

size_t Session::index_of(const RelationCall& relation) {
  if (is_rehearsal_) return 0;
  const auto [entry, is_new] = relation_indexes_.try_emplace(
      {relation.span, relation.kind, relation.scope, relation.name, relation.version, relation.is_known},
      rendering_.relations.size());
  if (is_new) {
    rendering_.relations.push_back(relation);
    rendering_.relations.back().reach = Reach::UnknownCondition;
  }
  heap_.put(reached_, jinja::Value::of(entry->second), jinja::Value::none());
  return entry->second;
}

// The phase in which a call is first made decides its reach.
void Session::settle_relations() {
  const Reach certain =
      phase_ == Phase::Parse ? Reach::Always : (phase_ == Phase::Build ? Reach::Execute : Reach::Incremental);
  for (const jinja::Entry& entry : reached_.contents().entries) {
    const auto index = static_cast<size_t>(entry.key.integer);
    if (index >= settled_relations_ && !entry.value.is_gap) rendering_.relations[index].reach = certain;
  }
  settled_relations_ = rendering_.relations.size();
}

std::optional<size_t> Session::relation_index(jinja::Value value) {
  if (!value.is(Kind::Object) && !value.is(Kind::String)) return std::nullopt;
  const std::string_view text = trim(jinja::to_text(heap_, value).bytes);
  const std::optional<sql::Placeholder> placeholder = sql::read_placeholder(text);
  if (!placeholder || placeholder->kind != sql::PlaceholderKind::Relation ||
      placeholder->length != text.size())
    return {};
  return placeholder->number;
}

jinja::Value Session::this_relation() { return heap_.object<Relation>(*this, std::nullopt); }

jinja::Value Session::this_identifier() {
  const bool may_have_alias = subject_ != Subject::Node || facts_.macro("generate_alias_name") != nullptr ||
                              !config_value("alias").is_missing();
  if (may_have_alias) return heap_.unknown("the model's alias is known only when dbt runs", true);
  return heap_.string(jinja::without_reserved(rendering_.name.value));
}

Session::Result Session::api_member(std::string_view name) {
  return make_module(heap_, [this, is_relation = name == "Relation"](std::string_view method) -> Result {
    if (is_relation && method == "create")
      return heap_.function([this](const Call& call) { return named_relation(heap_, call); });
    if (method != "translate_type") return std::nullopt;
    return heap_.function(
        [this](const Call&) { return heap_.string(sql::placeholder_text(sql::PlaceholderKind::Value)); });
  });
}

}  // namespace pipelint::dbt
