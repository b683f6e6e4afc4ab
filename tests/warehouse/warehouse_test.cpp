#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "lang/hcl/hcl.h"
#include "lang/sheet/timestamps.h"
#include "pipeline/jobs/dbt_command.h"
#include "support/catch.h"
#include "warehouse/dml_history.h"
#include "warehouse/script.h"
#include "warehouse/templates.h"

namespace pipelint::warehouse {
namespace {

using Table = std::vector<std::pair<std::string, std::string>>;

MappedText text_of(const std::string& text) { return MappedText(*decode_source("file", text)); }

std::string repeat(std::string_view text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string dbt_commands(const std::string& script) {
  graph::CommandFinder finder;
  finder.add_script(text_of(script), {});
  std::vector<std::string> found;
  for (const graph::DbtCommand& command : finder.take()) {
    found.push_back(fmt::format("{}[{}]{}{}", command.verb, join(command.request.select, " "),
                                command.may_select_more ? "?" : "", command.project_folder));
  }
  return join(found, " ");
}

std::string targets(const std::string& sql) {
  std::vector<std::string> names;
  for (const Step& step : parse_script(expand_in_sql(text_of(sql), {}), sql::Dialect::Snowflake).steps) {
    names.push_back(step.target().display());
    for (const Step& inner : step.body) names.push_back(">" + inner.target().display());
  }
  return join(names, " ");
}

TEST_CASE("Jinja in a command is read as Jinja reads it") {
  const auto expanded = [](const std::string& text) {
    const TemplateValues values{{"params.table", "Orders"}, {"matrix.job", "daily"}};
    return replace_all(expand_in_command(text_of(text), values).text(), std::string(1, kHole), "?");
  };
  CHECK(expanded("{{ params.table }} {{params[ 'table' ] | lower}}") == "Orders orders");
  CHECK(expanded("raw_ {{- params.table ~ '_v2' -}} .id") == "raw_Orders_v2.id");
  CHECK(expanded("{{ params.other }} {{ ds }} {{ 'a' if ds else 'b' }} {{ ds | default('c') }}") ==
        "? ? ? ?");
  CHECK(expanded("a {{ f('}}', {'k': {}}) }} b") == "a ? b");
  CHECK(expanded("{% raw %}{{.Name}}{% endraw %} {# {{ x }} #}b") == "{{.Name}} b");
  CHECK(expanded("a{% if x %}b{% endif %}") == "a ? b ? ");
  CHECK(expanded("${{ matrix.job }} ${{ a && !b }} {{ $item }} ${#list} {{ open") ==
        "daily ? ? ${#list} {{ open");
}

std::string refusal(const std::string& csv) {
  try {
    parse_dml_history(*decode_source("dml.csv", csv));
  } catch (const UserError& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("dbt commands are found in shell scripts") {
  const Table table = {
      {"cd /opt/dbt && dbt deps && dbt run -s a b --threads 4", "run[a b]/opt/dbt"},
      {"dbt --log-format json -q build --select 'a  b' --project-dir=x", "build[a b]x"},
      {"(cd a; dbt run); dbt test", "run[]a test[]"},
      {"M='a b'; dbt run -m $M \\\n  c 2>&1 | tee log", "run[a b c]"},
      {"$DBT_BIN run --select a; $OTHER run -s b", "run[a]"},
      {"dbt run -s a $(cat more)", "run[a]?"},
      {"if x; then M=a; else M=b; fi; dbt run -s $M", "run[]?"},
      {"DBT_PROJECT_DIR=/p poetry run dbt snapshot", "snapshot[]/p"},
      {"docker run image bash -ec \"dbt run -s \\\"a\\\"\"", "run[a]"},
      {"echo dbt run # dbt build\ncat <<EOF\ndbt run\nEOF\ndbt deps", ""},
      {"dbt run -s 'never closed", "run[never closed]"},
  };
  for (const auto& [script, expected] : table) CHECK(dbt_commands(script) == expected);
}

TEST_CASE("statements name their targets") {
  const Table table = {
      {"use database d; use schema s; update t set a = 1; delete from o.t", "d.s.t d.o.t"},
      {"use schema d.s; use warehouse w; copy into e..t from @stage", "e.public.t"},
      {"set t = 'd.s.t'; update identifier($t) set a = 1; execute immediate 'delete from u where a in (' || "
       "x",
       "d.s.t u"},
      {"insert overwrite into identifier('d.s.t') select 1", "d.s.t"},
      {"with x as (select 1) merge into {{ env }}_d.s.t using x on true when matched then delete", "*_d.s.t"},
      {"begin; update a set x = 1; commit; begin update b set x = 1; end; call c()", "a b c"},
      {"create procedure d.s.p() returns int as 'begin update t set a = ''x''; end'", "d.s.p >d.s.t"},
      {"create task k as begin for r in c do delete from a; end for; case when x then call b(); end; end; "
       "call c()",
       "k >a >b c"},
  };
  for (const auto& [sql, expected] : table) CHECK(targets(sql) == expected);
}

TEST_CASE("aligned text finds its words between substitutions") {
  const SourcePtr file = decode_source("dag.py", R"(f"select a,\n {column} " "from {SCHEMA}.orders")");
  const std::string value = "select a,\n total from marts.orders";
  const MappedText text = MappedText::aligned(value, file.get(), file->span(0, file->text.size()));
  for (const std::string_view word : {"select", "from", "orders"}) {
    CHECK(file->slice(text.locate(value.find(word), value.find(word) + word.size())) == word);
  }
}

TEST_CASE("times are read as Snowflake and spreadsheets spell them") {
  for (const char* text :
       {"2026-03-02 19:00:00.000 -0800", "2026-03-02T19:00:00Z", "2026/03/02 19:00", "02.03.2026 19:00",
        "2-Mar-26 7:00 PM", "March 2, 2026 7 pm", "Mon, 02 Mar 2026 19:00:00 +0000",
        "Mon Mar  2 19:00:00 2026", "46083.791667", "46083,791667", "1772478000", "1772478000000"}) {
    INFO(text);
    const std::optional<pipelint::sheet::Timestamp> time = pipelint::sheet::parse_timestamp(text);
    REQUIRE(time);
    CHECK(time->date() == "2026-03-02");
    CHECK(time->hour == 19);
  }
}

TEST_CASE("an export that cannot be understood is refused at its line") {
  const Table table = {
      {"NAME,TIME\n", "dml.csv:1:1: no row names the columns `START_TIME` and `TABLE_NAME`"},
      {"START_TIME,TABLE_NAME\n03/02/2026 07:00,T\n",
       "dml.csv:2:1: the date in `03/02/2026 07:00` is ambiguous"},
      {"START_TIME,TABLE_NAME\n\n2026-02-30 07:00,T\n",
       "dml.csv:3:1: `2026-02-30 07:00` is not a valid time"},
      {"START_TIME,TABLE_NAME\n00:00.0,T\n", "dml.csv:2:1: cannot read `00:00.0` as a time"},
  };
  for (const auto& [csv, expected] : table) CHECK(refusal(csv).substr(0, expected.size()) == expected);
}

TEST_CASE("input that nests or doubles without end is cut short") {
  CHECK(targets(repeat("execute immediate ", 100'000) + "; call p()") == "p");
  CHECK(targets("create table t (a int) cluster by " + repeat("(", 100'000) + repeat(")", 100'000)) == "t");
  CHECK(targets(repeat("begin ", 100'000) + "call p();") == "p");
  CHECK(dbt_commands("A0=xx; " + repeat("A0=$A0$A0 ", 100) + repeat("(", 100'000) + "dbt run") == "run[]");
  const hcl::File deep = hcl::parse(*decode_source("a.tf", "a = " + repeat("[", 5'000) + repeat("]", 5'000)));
  CHECK(deep.unseen);
  CHECK(hcl::parse(*decode_source("a.tf", "a = " + repeat("\"${", 5'000))).unseen);
}

}  // namespace
}  // namespace pipelint::warehouse
