#include "base/error.h"
#include "base/text.h"
#include "engine/baseline.h"
#include "engine/edits.h"
#include "engine/fix.h"
#include "support/case.h"
#include "support/catch.h"

namespace pipelint::testing {
namespace {

const std::string kBroken = "select n from {{ ref('missing') }}";
const std::string kUntested =
    "models:\n  - name: a\n    columns:\n      - name: code\n        tests: [unique]\n";

Request request_for(Files files) {
  files.emplace("dbt_project.yml", "name: shop\n");
  return {tree_of(files)};
}

std::string outcome(const Request& request) {
  try {
    std::vector<std::string> lines;
    for (const Finding& finding : analyze(request).findings) {
      lines.push_back(std::string(severity_name(finding.severity)) + " " + finding.rule + " " +
                      finding.span.file.path());
    }
    return join(lines, "; ");
  } catch (const UserError& error) {
    return error.what();
  }
}

std::string with_settings(const std::string& text, const std::string& path = "pipelint.toml") {
  return outcome(request_for({{"models/a.sql", kBroken}, {"models/old/b.sql", kBroken}, {path, text}}));
}

TEST_CASE("settings choose rules, paths and severities") {
  const std::string first = "error dbt/unknown-ref models/a.sql";
  const std::string second = "error dbt/unknown-ref models/old/b.sql";
  CHECK(with_settings("") == first + "; " + second);
  CHECK(with_settings("select = ['airflow']").empty());
  CHECK(with_settings("\xef\xbb\xbf[tool.pipelint]\r\nignore = ['dbt']\r\n", "pyproject.toml").empty());
  CHECK(with_settings("exclude = ['old/']") == first);
  CHECK(with_settings("[per-path-ignores]\n'./models/old/**' = ['dbt/unknown-ref']") == first);
  CHECK(with_settings("ignore = ['dbt']", "models/old/pipelint.toml") == first);
  CHECK(with_settings("select = ['airflow']\n[[overrides]]\npaths = ['b.sql']\nselect = ['dbt']") == second);
  CHECK(with_settings("exclude = ['old']\n[severity]\ndbt = 'note'\n'dbt/unknown-ref' = 'warning'") ==
        "warning dbt/unknown-ref models/a.sql");
}

TEST_CASE("--select replaces the settings' selection, and --ignore adds to theirs") {
  Request request = request_for({{"models/a.sql", kBroken}, {"pipelint.toml", "select = ['airflow']"}});
  request.select = {{"dbt"}};
  CHECK(outcome(request) == "error dbt/unknown-ref models/a.sql");
  request.ignore = {"dbt/unknown-ref"};
  CHECK(outcome(request).empty());
}

TEST_CASE("a var of the settings decides a branch") {
  const std::string model = "select 1 as n {% if var('extra', false) %}from {{ ref('missing') }}{% endif %}";
  CHECK(outcome(request_for({{"models/a.sql", model}})).empty());
  CHECK(outcome(request_for({{"models/a.sql", model}, {"pipelint.toml", "dbt.vars.extra = true"}})) ==
        "error dbt/unknown-ref models/a.sql");
}

TEST_CASE("a wrong setting is named with its place") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"select = [", "not valid TOML"},
      {"select = 'dbt'", "pipelint.toml:1:10: `select` must be a list of strings"},
      {"ignore = ['dbt', 'dbt/unknown-rf']",
       "pipelint.toml:1:18: unknown rule `dbt/unknown-rf`; did you mean"},
      {"[airflow]\nimport_roots = []",
       "pipelint.toml:2:1: unknown setting `import_roots`; did you mean `import-roots`?"},
      {"[airflow]\nversion = 2.10", "must be a string"},
      {"[airflow]\nversion = 'latest'", "must name an Airflow 2 or 3 release"},
      {"[airflow]\nimport-roots = ['../lib']", "inside the workspace"},
      {"[dbt]\nadapter = 'snowflak'", "did you mean `snowflake`?"},
      {"[severity]\ndbt = 'fatal'", "a severity is"},
      {"[snowflake]\nhigh-dml-per-day = 0", "above 0"},
      {"[[overrides]]\nignore = []", "needs `paths`"},
      {"baseline = 'known.txt'", "the baseline known.txt is missing"},
  };
  for (const auto& [text, cause] : rows) {
    INFO(with_settings(text));
    CHECK(contains(with_settings(text), cause));
  }
}

TEST_CASE("suppression comments") {
  const std::string found = "error dbt/unknown-ref models/a.sql";
  const std::string unused = "warning suppression/unused models/a.sql";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {kBroken + " -- pipelint: ignore[dbt/unknown-ref] made elsewhere", ""},
      {"{# pipelint: ignore[airflow/mapped-trigger-rule, dbt] #}\n" + kBroken, unused},
      {"  /* pipelint: ignore[dbt] */\n-- more words\n" + kBroken, ""},
      {kBroken + "\n\n-- pipelint: ignore-file[dbt]", ""},
      {"-- pipelint: ignore[dbt/unknown-ref]\n\n" + kBroken, unused + "; " + found},
      {"with x as (select 1) -- pipelint: ignore[dbt/unknown-ref]\n" + kBroken, unused + "; " + found},
      {kBroken + " where n = '-- pipelint: ignore[dbt]'", found},
      {kBroken + " -- pipelint: ignore", found + "; warning suppression/unknown-rule models/a.sql"},
  };
  for (const auto& [model, expected] : rows) {
    INFO(model);
    CHECK(outcome(request_for({{"models/a.sql", model}})) == expected);
  }
}

TEST_CASE("a suppression works at a related place, and is not judged when its rule is off") {
  Request request =
      request_for({{"models/a.sql", "select code from t"},
                   {"models/a.yml", replace_all(kUntested, "[unique]",
                                                "[unique]  # pipelint: ignore[dbt/missing-not-null]")}});
  CHECK(outcome(request).empty());
  request.ignore = {"dbt/missing-not-null"};
  CHECK(outcome(request).empty());
}

TEST_CASE("a note that becomes a warning is new") {
  Request request = request_for(
      {{"models/a.sql", "select id from t"}, {"models/a.yml", replace_all(kUntested, "code", "id")}});
  const Request before = request_for({{"models/a.sql", "select id from t"}});
  request.baseline = decode_source("known.txt", format_baseline(baseline_of(analyze(before).findings)));
  request.base = before.tree;
  CHECK(outcome(request) == "warning dbt/missing-not-null models/a.yml");
}

TEST_CASE("a baseline reads back, and a wrong one is refused at its line") {
  const auto parse = [](const std::string& text) {
    return parse_baseline(*decode_source("known.txt", text));
  };
  const Baseline baseline = baseline_of(
      {{.subject = "shop.a b\n%", .rule = "dbt/x"}, {.severity = Severity::Note, .rule = "dbt/y"}});
  CHECK(parse(format_baseline(baseline)) == baseline);
  CHECK(parse("\xef\xbb\xbfversion 1\r\n\r\n  dbt/x\tshop.a \r\n") == Baseline{{"dbt/x", "shop.a"}});
  for (const std::string text : {"version 2\n", "{}\n", "version 1\n<<<<<<< HEAD\n", "version 1\ndbt/x\n"}) {
    CHECK_THROWS_AS(parse(text), UserError);
  }
}

TEST_CASE("edits keep the stored line ends") {
  const FileId file("a");
  CHECK(apply_edits("\xef\xbb\xbfx\r\ny\nz", {{{file, 3, 3}, "\nY"}, {{file, 0, 1}, "X\n"}}) ==
        "\xef\xbb\xbfX\r\n\r\ny\nY\nz");
}

TEST_CASE("a file that changed meanwhile is not fixed") {
  const Request request = request_for({{"models/a.sql", "select code from t"}, {"models/a.yml", kUntested}});
  const FixResult result =
      fix_findings(request, analyze(request), [](const std::string&) { return "# edited\n" + kUntested; });
  CHECK(result.files.empty());
  CHECK(result.skipped ==
        std::vector<std::string>{"models/a.yml is not fixed: it changed while it was checked"});
}

}  // namespace
}  // namespace pipelint::testing
