#include "dbt/render/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "dbt/render/blocks.h"
#include "dbt/render/built_in_macros.h"
#include "dbt/render/convert.h"
#include "dbt/render/functions.h"
#include "lang/jinja/library.h"
#include "lang/jinja/parse.h"

namespace pipelint::dbt {
namespace {

using jinja::Call;
using jinja::Kind;

bool belongs_to_the_run(std::string_view name) {
  return is_one_of(name, {"run_started_at",
                          "invocation_id",
                          "invocation_args_dict",
                          "thread_id",
                          "dbt_version",
                          "flags",
                          "graph",
                          "selected_resources",
                          "schema",
                          "database",
                          "schemas",
                          "results",
                          "sql",
                          "sql_now",
                          "compiled_code",
                          "pre_hooks",
                          "post_hooks",
                          "defer_relation",
                          "dbt_metadata_envs",
                          "env"});
}

bool is_not_evaluated(std::string_view name) {
  return is_one_of(
      name, {"toyaml", "local_md5", "doc", "metric", "validation", "diff_of_two_dicts", "debug", "write",
             "store_result", "store_raw_result", "load_agate_table", "try_or_compiler_error"});
}

// Whether Python's literal_eval would read it.
bool looks_like_literal(std::string_view text) {
  if (is_one_of(text, {"True", "False", "None"})) return true;
  if (text.empty() || contains("[({'\"", text.substr(0, 1))) return !text.empty();
  return text.find_first_not_of("0123456789.", text[0] == '-' ? 1 : 0) == std::string_view::npos;
}

struct Snippet {
  std::string text;
  std::shared_ptr<const jinja::Template> tree;
};

// A project's few hooks and vars are rendered for each of its models, so each thread remembers them parsed.
std::shared_ptr<const Snippet> parse_snippet(std::string_view text) {
  constexpr size_t kLongestKept = 1024;
  thread_local std::array<std::shared_ptr<const Snippet>, 251> kept;
  std::shared_ptr<const Snippet>& slot = kept[hash_text(text) % kept.size()];
  if (slot && slot->text == text) return slot;
  const auto snippet = std::make_shared<Snippet>(Snippet{std::string(text)});
  snippet->tree = parse_jinja(snippet->text);
  if (text.size() <= kLongestKept) slot = snippet;
  return snippet;
}

}  // namespace

Session::Session(const Facts& facts, Subject subject, Rendering& rendering)
    : facts_(facts),
      subject_(subject),
      rendering_(rendering),
      evaluator_(heap_, *this, rendering.name.span.file),
      configs_(heap_.dict()) {}

std::optional<jinja::Value> Session::render(const jinja::Node& body, Phase phase) {
  phase_ = phase;
  reached_ = heap_.dict();
  if (phase == Phase::Build) forget_calls_of_parsing();
  const Result text = evaluator_.render(body, rendering_.name.span, subject_ != Subject::Node);
  settle_printed_macros(text.value_or(jinja::Value()));
  if (phase == Phase::Parse) calls_of_parsing_ = rendering_.faults.outside_calls.size();
  if (phase == Phase::Parse && subject_ == Subject::Node) {
    rendering_.configs_complete = rendering_.configs_complete && text.has_value();
    settle_configs();
    render_hooks();
  }
  rendering_.relations_complete = rendering_.relations_complete && text.has_value();
  settle_relations();
  return text;
}

void Session::run_macro(const Macro& macro) {
  phase_ = Phase::Build;
  reached_ = heap_.dict();
  heap_.here = macro.name_span;
  if (macro.definition() != nullptr)
    settle_printed_macros(evaluator_.call_macro(*macro.definition(), {.complete = false}));
}

void Session::give_up() {
  rendering_.relations_complete = false;
  if (phase_ != Phase::Parse) return;
  rendering_.configs_complete = false;
  if (!evaluator_.is_certain() || !rendering_.configs.empty()) return;
  // What was set before the budget ran out is read with a budget of its own.
  heap_.renew_budget();
  try {
    settle_configs();
  } catch (const jinja::OverBudget&) {
    rendering_.configs.clear();
  }
}

Session::Result Session::global(const jinja::Node& name) {
  if (name.name() == "is_incremental" && subject_ == Subject::Node && !evaluator_.is_being_called(name)) {
    note_misuse({Misuse::Kind::UncalledIncremental,
                 "is_incremental",
                 "",
                 place_of(&name),
                 {},
                 evaluator_.is_certain()});
  }
  return resolve(name.name());
}

Session::Result Session::resolve(std::string_view name) {
  if (const auto known = names_.find(name); known != names_.end()) return known->second;
  const bool has_macros = subject_ != Subject::Setting;
  Result value;
  // A project's own is_incremental() asks the warehouse what ours is told.
  if (const Macro* macro = has_macros && name != "is_incremental" ? facts_.macro(name) : nullptr) {
    value = macro_value(*macro);
  } else if (has_macros && (has_built_in_package(name) || facts_.has_package(name))) {
    value = package_value(name);
  } else {
    value = member(name);
    if (!value && has_macros) value = stand_in("dbt", name);
  }
  if (!value || value->is(Kind::Object)) names_.emplace(name, value);
  return value;
}

Session::Result Session::member(std::string_view name) {
  if (name == "var") {
    return make_module(
        heap_,
        [this](std::string_view method) -> Result {
          if (method != "has_var" || !facts_.context().vars_complete) return std::nullopt;
          return heap_.function([this](const Call& call) -> Result {
            if (!call.get(0).is_known_string()) return std::nullopt;
            return jinja::Value::of(facts_.var(call.get(0).bytes()) != nullptr);
          });
        },
        [this](const Call& call) { return var(call); });
  }
  if (name == "env_var") {
    return heap_.function([this](const Call& call) {
      const jinja::Value key = call.get(0, "var");
      return heap_.unknown(key.is_known_string()
                               ? fmt::format("it depends on the environment variable `{}`", key.bytes())
                               : "it depends on an environment variable");
    });
  }
  if (name == "return") {
    return heap_.function([this](const Call& call) {
      return evaluator_.return_from_macro(call.get(0, "data")), jinja::Value();
    });
  }
  if (name == "target") return module(&Session::target_member);
  if (name == "builtins") return module(&Session::member);
  if (name == "project_name") return heap_.string(jinja::without_reserved(facts_.context().root_name));
  if (belongs_to_the_run(name)) return heap_.unknown(fmt::format("`{}` is known only when dbt runs", name));
  if (is_not_evaluated(name)) return heap_.unknown(fmt::format("`{}` is not evaluated", name));
  if (const Result function = plain_function(heap_, name)) {
    if (name != "fromjson" && name != "tojson") return function;
    return heap_.function([this, function](const Call& call) {
      note_omission(Misuse::Kind::NeededArgument, call.get(0), call.node);
      return function->object->call(call);
    });
  }
  return subject_ != Subject::Setting ? node_member(name) : std::nullopt;
}

Session::Result Session::node_member(std::string_view name) {
  if (name == "execute") {
    note_phase_read();
    return jinja::Value::of(phase_ != Phase::Parse);
  }
  if (name == "ref") return bound(&Session::ref);
  if (name == "source") return bound(&Session::source);
  if (name == "function") return bound(&Session::function);
  if (name == "_dbt_utils_before") return bound(&Session::dbt_utils_before);
  if (name == "is_incremental") return bound(&Session::is_incremental);
  if (name == "config") return config_object();
  if (name == "this") return this_relation();
  if (name == "adapter") return module(&Session::adapter_member);
  if (name == "api") return module(&Session::api_member);
  if (name == "model")
    return subject_ == Subject::Node ? module(&Session::model_member)
                                     : heap_.unknown("`model` is not known here");
  if (name == "_sql")
    return make_module(heap_, [this](std::string_view helper) { return sql_helper(heap_, helper); });
  if (name == "render") {
    return heap_.function([this](const Call& call) -> Result {
      if (!call.get(0).is(Kind::String)) return std::nullopt;
      if (!jinja::has_tags(call.get(0).bytes())) return call.get(0);
      return call.get(0).is_vague() ? std::nullopt : render_text(call.get(0).bytes());
    });
  }
  if (name == "context") {
    return make_module(heap_, [this](std::string_view inner) -> Result {
      if (inner != "get") return resolve(inner);
      return heap_.function([this](const Call& call) {
        return call.get(0).is_known_string() ? resolve(call.get(0).bytes()) : std::nullopt;
      });
    });
  }
  if (name != "exceptions") return std::nullopt;
  return make_module(heap_, [this](std::string_view kind) {
    return heap_.function([this, raises = !kind.starts_with("warn")](const Call&) {
      if (raises) evaluator_.fail();
      return heap_.string("");
    });
  });
}

Session::Result Session::target_member(std::string_view name) {
  const std::string& adapter = facts_.context().adapter;
  if (name == "type" && !adapter.empty()) return heap_.string(jinja::without_reserved(adapter));
  const bool is_set = name == "type" || name == "name" || name == "schema";
  return heap_.unknown(name == "type" ? "the dbt adapter is not known"
                                      : fmt::format("`target.{}` depends on the profile", name),
                       is_set ? std::optional(true) : std::nullopt);
}

Session::Result Session::adapter_member(std::string_view name) {
  if (name == "dispatch") return bound(&Session::dispatch);
  if (name == "type") return heap_.function([this](const Call&) { return target_member("type"); });
  if (name == "Relation") return api_member(name);
  if (name != "quote") return heap_.unknown(fmt::format("`adapter.{}` asks the warehouse", name));
  return heap_.function([this](const Call& call) {
    const jinja::Value quote =
        heap_.string(is_one_of(facts_.context().adapter, {"bigquery", "databricks", "spark"}) ? "`" : "\"");
    return jinja::join_items(heap_, {}, {quote, call.get(0, "identifier"), quote});
  });
}

Session::Result Session::model_member(std::string_view name) {
  if (name == "name") return heap_.string(jinja::without_reserved(rendering_.name.value));
  if (name == "package_name") return heap_.string(jinja::without_reserved(facts_.context().package));
  if (name == "alias") return this_identifier();
  if (name != "config") return heap_.unknown(fmt::format("`model.{}` is not evaluated", name));
  // A hook is read for what it runs, and by then the config is settled.
  if (!in_hook_) note_phase_read();
  if (!in_hook_ && phase_ == Phase::Parse)
    return heap_.unknown("`model.config` is not settled while dbt parses");
  return make_module(heap_, [this](std::string_view key) {
    return key == "get" ? bound(&Session::get_config) : config_value(key);
  });
}

jinja::Value Session::bound(Method method) {
  return make_module(heap_, nullptr, [this, method](const Call& call) { return (this->*method)(call); });
}

jinja::Value Session::module(Result (Session::*members)(std::string_view)) {
  return make_module(heap_, [this, members](std::string_view name) { return (this->*members)(name); });
}

Session::Result Session::var(const Call& call) {
  const jinja::Value name = call.get(0, "var_name");
  if (!name.is_known_string()) return heap_.unknown_from(name);
  if (const Value* value = facts_.var(name.bytes())) {
    return value->is_string() && jinja::has_tags(value->text) ? render_text(value->text)
                                                              : to_jinja(heap_, *value);
  }
  const bool has_default = call.positional.size() > 1 || !call.keyword("default").is(Kind::Undefined);
  if (has_default && facts_.context().vars_complete) return call.get(1, "default");
  if (facts_.context().vars_complete && call.complete) note_absent_var(name.bytes(), place_of(call.node));
  return heap_.unknown(fmt::format("the var `{}` has no value in the project", name.bytes()));
}

Session::Result Session::is_incremental(const Call& /*call*/) {
  if (in_hook_) note_phase_read();
  if (!in_hook_ && !rendering_.is_incremental_call) rendering_.is_incremental_call = heap_.here;
  return jinja::Value::of(phase_ == Phase::IncrementalBuild);
}

Session::Result Session::render_text(std::string_view text, bool keeps_type) {
  heap_.spend(text.size() / 4);
  const auto& tree = heap_.keep(parse_snippet(text))->tree;
  const Span site = heap_.here;
  const Result value =
      tree->body != nullptr ? evaluator_.render(*tree->body, site, keeps_type) : std::nullopt;
  heap_.here = site;
  return value;
}

// Only YAML is rendered with types; in SQL these filters change nothing.
Session::Result Session::filter(std::string_view name, jinja::Value value) {
  if (name == "is_list") {
    if (value.is(Kind::Unknown)) return heap_.unknown_from(value);
    return jinja::Value::of(value.is(Kind::List) && value.container->flavor == jinja::Flavor::List);
  }
  if (!is_one_of(name, {"as_text", "as_bool", "as_number", "as_native"})) return std::nullopt;
  if (subject_ == Subject::Node) return value;
  if (name == "as_text") return jinja::to_string(heap_, value);
  if (value.is_known_string() && looks_like_literal(trim(value.bytes()))) {
    value = render_text(fmt::format("{{{{ {} }}}}", value.bytes()), true).value_or(value);
  }
  const bool fits = name == "as_native" || (name == "as_bool" ? value.is(Kind::Bool) : value.is_number());
  return fits ? value : heap_.unknown_from(value);
}

}  // namespace pipelint::dbt
