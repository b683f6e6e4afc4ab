#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "dbt/render/convert.h"
#include "dbt/render/functions.h"
#include "dbt/render/session.h"
#include "lang/jinja/library.h"
#include "lang/jinja/parse.h"

namespace pipelint::dbt {
namespace {

using jinja::Call;
using jinja::Kind;

bool is_hook(std::string_view key) {
  return is_one_of(key, {"pre_hook", "post_hook", "pre-hook", "post-hook"});
}

// Keys whose values from several places are combined, or that are never absent.
bool is_combined(std::string_view key) {
  return is_hook(key) || is_one_of(key, {"tags", "meta", "contract", "docs", "quoting", "persist_docs",
                                         "column_types", "grants", "packages", "on_schema_change", "access"});
}

// An entry of Session::configs_ has the key (name, times set before).
jinja::Value name_of(const jinja::Entry& entry) { return entry.key.contents().items[0]; }
size_t round_of(const jinja::Entry& entry) {
  return static_cast<size_t>(entry.key.contents().items[1].integer);
}

bool mentions(const jinja::Node& node, std::string_view text) {
  if (node.kind == jinja::NodeKind::Constant)
    return node.constant.is_known_string() && node.constant.bytes() == text;
  return std::any_of(node.children.begin(), node.children.end(),
                     [&](const jinja::Node* child) { return child != nullptr && mentions(*child, text); });
}

}  // namespace

std::optional<bool> Session::builds_incrementally(std::string_view imposed_materialization) {
  const jinja::Value full_refresh = config_value("full_refresh");
  if (full_refresh.is(Kind::Bool) && full_refresh.truth() == true) return false;
  std::string_view kind = imposed_materialization;
  if (kind.empty()) {
    const jinja::Value materialized = config_value("materialized");
    if (!materialized.is_known_string()) return std::nullopt;
    kind = materialized.bytes();
  }
  if (kind == "incremental" || kind == "distributed_incremental") return true;  // the second is ClickHouse's
  if (is_one_of(kind, {"view", "table", "ephemeral"})) return false;
  // A project with a materialization of its own teaches it to its own is_incremental().
  const Macro* own = facts_.macro("is_incremental");
  return own != nullptr && own->definition() != nullptr && mentions(*own->definition(), kind);
}

jinja::Value Session::config_object() {
  const auto members = [this](std::string_view name) -> Result {
    if (name == "set") {
      return heap_.function(
          [this](const Call& call) { return set_config_key(call.get(0), call.get(1)), heap_.string(""); });
    }
    if (name != "get" && name != "require")
      return heap_.unknown(fmt::format("`config.{}` is not evaluated", name));
    note_phase_read();
    if (phase_ == Phase::Parse) return heap_.function([this](const Call&) { return heap_.string(""); });
    return bound(&Session::get_config);
  };
  return make_module(heap_, members, [this](const Call& call) { return set_config(call); });
}

Session::Result Session::set_config(const Call& call) {
  if (in_hook_) return heap_.string("");
  const jinja::Value settings = heap_.dict();
  jinja::update_dict(heap_, settings, call);
  if (!call.complete && phase_ == Phase::Parse) rendering_.configs_complete = false;
  for (const jinja::Entry& entry : settings.contents().entries) set_config_key(entry.key, entry.value);
  return heap_.string("");
}

void Session::set_config_key(jinja::Value key, jinja::Value value) {
  check_early_value(key, value);
  if (phase_ != Phase::Parse || in_hook_) return;
  if (!key.is_known_string()) {
    rendering_.configs_complete = false;
    heap_.note(key);
    return;
  }
  size_t round = 0;
  heap_.spend(configs_.contents().entries.size());
  for (const jinja::Entry& entry : configs_.contents().entries) {
    if (name_of(entry).bytes() == key.bytes()) ++round;
  }
  heap_.put(configs_, heap_.list({key, jinja::Value::of(round)}), hash_combine(hash_text(key.bytes()), round),
            value);
}

jinja::Value Session::config_value(std::string_view key) {
  jinja::Value value;
  size_t places = 0;
  if (const Value* inherited = facts_.inherited(key)) {
    value = to_jinja(heap_, *inherited);
    ++places;
  }
  heap_.spend(configs_.contents().entries.size());
  for (const jinja::Entry& entry : configs_.contents().entries) {
    if (name_of(entry).bytes() != key) continue;
    value = entry.value.is_gap ? heap_.unknown_from(entry.value) : entry.value;
    ++places;
  }
  const bool sees_all = facts_.has_inherited_config() && rendering_.configs_complete;
  if (is_combined(key) ? places != 1 || !sees_all : places == 0 && !sees_all) {
    return heap_.unknown(fmt::format("the config `{}` is not known", key));
  }
  if (places == 0 && key == "materialized") return heap_.string("view");
  return places == 0 && key == "enabled" ? jinja::Value::of(true) : value;
}

Session::Result Session::get_config(const Call& call) {
  const jinja::Value key = call.get(0, "name");
  if (!key.is_known_string()) return std::nullopt;
  const jinja::Value value = config_value(key.bytes());
  if (!value.is(Kind::Undefined)) return value;
  return call.get(1, "default").is(Kind::Undefined) ? jinja::Value::none() : call.get(1, "default");
}

void Session::settle_configs() {
  const Span whole = rendering_.name.span;
  for (const jinja::Entry& entry : configs_.contents().entries) {
    const Span key_span = origin_of(name_of(entry), whole);
    while (rendering_.configs.size() <= round_of(entry))
      rendering_.configs.push_back(Value::mapping(key_span));
    if (entry.value.is_vague() && !is_hook(name_of(entry).bytes())) heap_.note(entry.value);
    rendering_.configs[round_of(entry)].set({std::string(name_of(entry).bytes()), key_span},
                                            from_jinja(heap_, entry.value, key_span));
  }
}

// dbt renders hooks while it parses, and their refs become the node's.
void Session::render_hooks() {
  const Span whole = rendering_.name.span;
  std::vector<Hook> hooks;
  for (const std::string_view key : {"pre_hook", "post_hook", "pre-hook", "post-hook"}) {
    const Value* inherited = facts_.inherited(key);
    if (inherited == nullptr) continue;
    for (const Value& hook : inherited->is_list() ? std::span(inherited->items) : std::span(inherited, 1)) {
      hooks.push_back({to_jinja(heap_, hook), hook.span, key.starts_with("post")});
    }
  }
  for (const jinja::Entry& entry : configs_.contents().entries) {
    const std::string_view key = name_of(entry).bytes();
    if (!is_hook(key)) continue;
    for (const jinja::Value& hook :
         entry.value.is(Kind::List) ? jinja::items_of(heap_, entry.value) : std::vector{entry.value}) {
      const Span written = origin_of(hook, whole);
      hooks.push_back({hook, written.file == whole.file ? written : whole, key.starts_with("post")});
    }
  }
  in_hook_ = true;
  for (const Hook& hook : hooks) render_hook(hook);
  in_hook_ = false;
}

// As it is rendered in a run, for the faults that only that shows.
void Session::rehearse_hook(std::string_view text) {
  const bool was_complete = rendering_.relations_complete;
  phase_ = Phase::Build;
  is_rehearsal_ = true;
  settle_printed_macros(render_text(text).value_or(jinja::Value()));
  is_rehearsal_ = false;
  phase_ = Phase::Parse;
  rendering_.relations_complete = was_complete;
}

void Session::render_hook(const Hook& hook) {
  const jinja::Value text =
      hook.value.is(Kind::Dict) ? heap_.lookup(hook.value, heap_.string("sql")) : hook.value;
  if (text.is_missing()) return;
  heap_.here = hook.span;
  hook_reads_phase_ = false;
  Result output = text;
  if (text.is(Kind::String) && jinja::has_tags(text.bytes())) {
    output = text.is_vague() ? std::nullopt : render_text(text.bytes());
    if (!output) rendering_.relations_complete = false;
    settle_printed_macros(output.value_or(jinja::Value()));
    if (output && hook_reads_phase_) rehearse_hook(text.bytes());
  }
  const bool is_sure = output && !hook_reads_phase_;
  std::vector<RenderedSql> texts;
  if (hook.is_post || is_sure) texts = to_sql(heap_, output ? *output : heap_.unknown_from(text), hook.span);
  if (!is_sure || texts.size() != 1) {
    rendering_.hook_texts.push_back({{}, hook.span, hook.is_post});
  } else if (!trim(texts[0].text).empty()) {
    rendering_.hook_texts.push_back({texts[0].text, hook.span, hook.is_post});
  }
  for (RenderedSql& sql : texts) {
    if (hook.is_post && !trim(sql.text).empty()) rendering_.post_hooks.push_back(std::move(sql));
  }
}

}  // namespace pipelint::dbt
