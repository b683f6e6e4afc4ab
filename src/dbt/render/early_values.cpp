// dbt keeps a config as it was while parsing, when ref() and source() give the model itself, `this` has no
// custom schema yet, and `execute` and is_incremental() are false.
#include <algorithm>

#include "base/text.h"
#include "dbt/render/convert.h"
#include "dbt/render/session.h"
#include "lang/sql/placeholder.h"

namespace pipelint::dbt {
namespace {

bool holds_statements(std::string_view key) {
  return is_one_of(key, {"pre_hook", "post_hook", "pre-hook", "post-hook", "sql_header"});
}

// The SQL of a hook or a list of them, with kHole for what is no text.
std::string statements_of(jinja::Heap& heap, jinja::Value value) {
  std::string all;
  for (jinja::Value item : value.is(jinja::Kind::List) ? value.contents().items : std::vector{value}) {
    if (item.is(jinja::Kind::Dict)) item = heap.lookup(item, heap.string("sql"));
    if (item.is_missing()) continue;
    heap.spend_reading(item);
    all += item.is(jinja::Kind::String) ? item.bytes() : std::string_view(&kHole, 1);
    all += '\n';
  }
  return all;
}

std::string without_spaces(std::string text) {
  std::erase_if(text, is_space);
  return text;
}

}  // namespace

void Session::check_early_value(jinja::Value key, jinja::Value value) {
  if (in_hook_ || subject_ != Subject::Node || !key.is_known_string()) return;
  const std::string name(key.bytes());
  const bool is_statement = holds_statements(name);
  if (!is_statement && name != "incremental_predicates") return;
  const std::string text = statements_of(heap_, value);
  const Span place = key.origin != nullptr && key.origin->span.file == rendering_.name.span.file
                         ? key.origin->span
                         : heap_.here;
  if (phase_ == Phase::Parse) {
    note_early_relations(name, text, place);
    early_texts_[name].push_back(without_spaces(text));
    return;
  }
  const std::vector<std::string>& parsed = early_texts_[name];
  const auto is_unknown = [](const std::string& earlier) {
    return !is_known_text(earlier) || has_hole_marker(earlier) ||
           earlier.find(jinja::kChoiceOpen) != std::string::npos;
  };
  const std::string later = without_spaces(text);
  if (!is_statement || later.empty() || has_item(parsed, later) || std::ranges::any_of(parsed, is_unknown))
    return;
  note_misuse({Misuse::Kind::EarlyCondition,
               name,
               phase_ == Phase::Build ? "execute" : "is_incremental()",
               place,
               {},
               evaluator_.is_certain()});
}

void Session::note_early_relations(const std::string& key, std::string_view text, Span place) {
  for (size_t at = text.find(kMarkerOpen); at != std::string_view::npos;
       at = text.find(kMarkerOpen, at + 1)) {
    const std::optional<sql::Placeholder> found = sql::read_placeholder(text.substr(at));
    if (!found || found->kind != sql::PlaceholderKind::Relation ||
        found->number >= rendering_.relations.size())
      continue;
    heap_.spend(at / 64);
    if (is_in_comment(text, at)) continue;
    const RelationCall& relation = rendering_.relations[found->number];
    const bool is_this = relation.kind == RelationCall::Kind::This;
    note_misuse({is_this ? Misuse::Kind::EarlyThis : Misuse::Kind::EarlyRelation, key, relation.name,
                 relation.span, place, evaluator_.is_certain()});
  }
}

}  // namespace pipelint::dbt
