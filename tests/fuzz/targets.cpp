#include "fuzz/targets.h"

#include <stdexcept>

#include "base/error.h"
#include "lang/python/parse.h"
#include "lang/yaml/quick_reader.h"
#include "lang/yaml/yaml.h"
#include "lsp/protocol/position.h"
#include "lsp/protocol/reader.h"
#include "lsp/protocol/uri.h"
#include "report/report.h"
#include "support/case.h"
#include "support/python_trees.h"

namespace pipelint::testing {
namespace {

void require_real_place(Span span, const Analysis& analysis) {
  const SourcePtr file = analysis.source(span.file);
  if (span.begin > span.end || span.end > (file ? file->text.size() : 0))
    throw std::logic_error("a span lies outside " + span.file.path());
}

void check(const Request& request) {
  try {
    const Analysis analysis = analyze(request);
    for (const Finding& finding : analysis.findings) {
      require_real_place(finding.span, analysis);
      for (const Label& label : finding.related) require_real_place(label.span, analysis);
    }
    report::render_text({request, analysis, {"/", "/"}, true});
  } catch (const UserError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
}

void check_project(Files files) {
  files.emplace("dbt_project.yml", "name: shop\n");
  files.emplace("models/customers.sql", "select 1 as id, 'a' as name\n");
  check({tree_of(files)});
}

void fuzz_python(std::string_view bytes) {
  const SourcePtr file = decode_source("dag.py", std::string(bytes));
  const python::SyntaxTree quick = python::parse(file, python::Reading::Quick);
  const python::SyntaxTree slow = python::parse(file, python::Reading::Library);
  // tree-sitter refuses a few valid annotations that the quick reader takes.
  if (quick.root != nullptr && slow.root != nullptr && !python::are_same(quick.root, slow.root))
    throw std::logic_error("the quick reader and tree-sitter differ");
  check({tree_of({{"dags/dag.py", std::string(bytes)}})});
}

// As a model, and as the macros that it may call.
void fuzz_jinja(std::string_view bytes) {
  check_project({{"models/orders.sql", std::string(bytes)}, {"macros/all.sql", std::string(bytes)}});
}

// As a model in some dialect, and as a Snowflake script.
void fuzz_sql(std::string_view bytes) {
  const std::vector<std::string> adapters{"snowflake",  "bigquery", "postgres", "redshift",
                                          "databricks", "trino",    "duckdb"};
  const std::string& adapter = adapters[bytes.size() % adapters.size()];
  check_project({{"pipelint.toml", "[dbt]\nadapter = \"" + adapter + "\"\n"},
                 {"models/orders.sql", std::string(bytes)},
                 {"models/hooked.sql", "{{ config(post_hook='{{ hook() }}') }} select 1 as a"},
                 {"macros/hook.sql", "{% macro hook() %}" + std::string(bytes) + "{% endmacro %}"},
                 {"snowflake/tables.sql", "create transient table t (a int);\n" + std::string(bytes)}});
}

bool are_same(const yaml::Node& a, const yaml::Node& b) {
  const auto traits = [](const yaml::Node& node) {
    return std::tie(node.kind, node.style, node.anchored, node.shared, node.span, node.alias, node.text);
  };
  const auto same_item = [](const yaml::Node* x, const yaml::Node* y) { return are_same(*x, *y); };
  const auto same_entry = [](const yaml::Entry& x, const yaml::Entry& y) {
    return are_same(*x.key, *y.key) && are_same(*x.value, *y.value);
  };
  return traits(a) == traits(b) &&
         std::equal(a.items.begin(), a.items.end(), b.items.begin(), b.items.end(), same_item) &&
         std::equal(a.entries.begin(), a.entries.end(), b.entries.begin(), b.entries.end(), same_entry);
}

void fuzz_yaml(std::string_view bytes) {
  const SourcePtr file = decode_source("file.yml", std::string(bytes));
  if (!are_same(yaml::parse(file).root(), yaml::parse_with_library(file).root()))
    throw std::logic_error("the quick reader and yaml-cpp differ");
  yaml::parse_all(file);
  yaml::parse_json(file);
  check_project({{"models/schema.yml", std::string(bytes)}, {"models/orders.sql", "select 1 as id\n"}});
}

// A whole case, which reaches the readers of settings, policies, contracts, exports, Terraform, shell and
// cron.
void fuzz_workspace(std::string_view bytes) {
  Case sample = parse_case("", bytes);
  sample.header.erase("args");
  check(sample.request());
}

void use_message(const lsp::Message& message) {
  std::string text = "a\r\n\xf0\x9f\x98\x80 b\n";
  try {
    for (const lsp::Json& change : message.params()["contentChanges"].items)
      lsp::apply_change(text, change, lsp::PositionEncoding::Utf16);
    lsp::uri_to_path(lsp::require_string(message.params()["textDocument"], "uri"));
  } catch (const lsp::ProtocolError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
}

void fuzz_lsp(std::string_view bytes) {
  constexpr size_t kPiece = 1000;  // as a pipe gives them, with no regard for where a message ends
  lsp::MessageReader reader([&](std::string& into) {
    const std::string_view piece = bytes.substr(0, kPiece);
    bytes.remove_prefix(piece.size());
    into += piece;
    return !piece.empty();
  });
  while (const auto message = reader.next()) use_message(*message);
}

}  // namespace

const std::map<std::string_view, void (*)(std::string_view)>& fuzz_targets() {
  static const std::map<std::string_view, void (*)(std::string_view)> targets = {
      {"python", fuzz_python}, {"jinja", fuzz_jinja},         {"sql", fuzz_sql},
      {"yaml", fuzz_yaml},     {"workspace", fuzz_workspace}, {"lsp", fuzz_lsp},
  };
  return targets;
}

}  // namespace pipelint::testing
