#include <fmt/core.h>

#include "airflow/load.h"
#include "engine/analysis.h"
#include "support/catch.h"
#include "support/dag_outline.h"
#include "support/workspace.h"

namespace pipelint::testing {
namespace {

const std::string kHeader = R"(
import os
from pathlib import Path
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup, task
from cosmos import DbtDag, DbtTaskGroup, ExecutionConfig, ProfileConfig, ProjectConfig, RenderConfig
from cosmos.constants import ExecutionMode, SourceRenderingBehavior, TestBehavior
def op(name): return EmptyOperator(task_id=name)
PROFILE = ProfileConfig(profile_name='shop', target_name='dev')
def configs(folder='/opt/dbt/shop', **render):
  return dict(project_config=ProjectConfig(folder), profile_config=PROFILE, render_config=RenderConfig(**render))
)";

const Files kProject = {
    {"dbt/shop/dbt_project.yml", "name: shop\n"},
    {"dbt/shop/seeds/rates.csv", "id\n1\n"},
    {"dbt/shop/models/orders.sql", "select id from {{ source('raw', 'orders') }}"},
    {"dbt/shop/models/sales.sql", "select id from {{ ref('orders') }} join {{ ref('rates') }} using (id)"},
    {"dbt/shop/models/schema.yml", R"(
sources: [{name: raw, tables: [{name: orders}]}]
models:
  - name: sales
    columns: [{name: id, data_tests: [{relationships: {to: ref('orders'), field: id}}]}]
)"},
};

struct Outcome {
  airflow::Dag dag;
  std::string unseen;
};

Outcome load_dag(const std::string& code, Files files = {}) {
  files.insert(kProject.begin(), kProject.end());
  files["dags/shop.py"] = kHeader + code;
  const Analysis analysis = analyze({.tree = tree_of(files)});
  const airflow::DagFile& file = *analysis.pipeline.airflow->files.at(0);
  Outcome outcome{file.dags.at(0)};
  for (const Unseen& unseen : file.unseen) outcome.unseen += unseen.reason + "\n";
  return outcome;
}

std::string tasks_with(const std::string& settings) {
  const Outcome outcome = load_dag(fmt::format("dag = DbtDag(dag_id='d', **configs({}))", settings));
  CHECK(outcome.unseen.empty() == outcome.dag.is_exact());
  return outline(outcome.dag);
}

TEST_CASE("a DbtDag has a task for each node, and a group where there are tests") {
  CHECK(tasks_with("") ==
        "orders.run orders.test<orders.run rates_seed sales.run<orders.test,rates_seed sales.test<sales.run");
  CHECK(tasks_with("select=['rates', 'sales'], exclude=['resource_type:test']") ==
        "rates_seed sales_run<rates_seed");
}

TEST_CASE("Cosmos's settings choose the tasks of tests and sources") {
  CHECK(tasks_with("test_behavior=TestBehavior.AFTER_ALL") ==
        "orders_run rates_seed sales_run<orders_run,rates_seed shop_test<sales_run");
  CHECK(tasks_with("test_behavior=TestBehavior.BUILD, select=['orders']") == "orders_model_build");
  CHECK(tasks_with("test_behavior=TestBehavior.NONE, select=['+orders'], "
                   "source_rendering_behavior=SourceRenderingBehavior.ALL") ==
        "raw_orders_source orders_run<raw_orders_source");
  CHECK(tasks_with("should_detach_multiple_parents_tests=True, exclude=['rates']") ==
        "orders_run sales_run<orders_run relationships_sales_id__id__ref_orders__test<orders_run,sales_run");
}

TEST_CASE("a DbtTaskGroup's dependencies go to its roots and leaves") {
  const Outcome outcome = load_dag(R"(
with DAG('d', default_args={'trigger_rule': 'all_done'}):
  with TaskGroup('g') as outer:
    op('first') >> DbtTaskGroup(group_id='a', **configs(test_behavior=TestBehavior.NONE))
  outer >> DbtTaskGroup('b', operator_args={'trigger_rule': 'always'}, **configs(select=['rates'])) >> op('last')
)");
  CHECK(outline(outcome.dag) ==
        "g.first last<b.rates_seed g.a.orders_run<g.first g.a.rates_seed<g.first "
        "g.a.sales_run<g.a.orders_run,g.a.rates_seed b.rates_seed<g.a.sales_run");
  CHECK(outcome.dag.tasks.at(2).trigger_rule.value == "all_done");
  CHECK(outcome.dag.tasks.at(2).operator_name == "cosmos.operators.local.DbtRunLocalOperator");
  CHECK(outcome.dag.tasks.back().trigger_rule.value == "always");
}

TEST_CASE("a project is told by the known end of its folder") {
  for (const char* folder :
       {"Path(os.getenv('ROOT', Path('.'))) / 'shop'", "os.path.join(os.environ['R'], 'shop')",
        "(Path(os.environ['R']) / 'shop').as_posix()", "f\"{os.environ['R']}/shop\""}) {
    INFO(folder);
    CHECK(tasks_with(fmt::format("{}, select=['rates']", folder)) == "rates_seed");
  }
  CHECK(tasks_with("Path('/opt/shop') / os.environ['NAME']") == "...");
  CHECK(tasks_with("'/opt/dbt/other'") == "...");
}

TEST_CASE("tasks that cannot be told are left out, with the reason") {
  const std::string whole = "dag = DbtDag(dag_id='d', **configs())\n";
  const auto with = [](const char* more) {
    return fmt::format("dag = DbtDag(dag_id='d', **(configs() | dict({})))\n", more);
  };
  const std::tuple<std::string, Files, std::string> samples[] = {
      {with("project_config=ProjectConfig('/shop', manifest_path='m.json'), "
            "render_config=RenderConfig(selector='nightly')"),
       {},
       "`selector`"},
      {with("project_config=ProjectConfig('/shop', manifest_path='m.json'), "
            "render_config=RenderConfig(select=['source:raw+'])"),
       {},
       "walks from a source"},
      {with("project_config=ProjectConfig('/shop', dbt_vars={'a': 1})"), {}, "`dbt_vars`"},
      {with("render_config=RenderConfig(select=[os.environ['S']])"), {}, "`select`"},
      {with("render_config=RenderConfig(node_converters={'a': op})"), {}, "`node_converters`"},
      {with("execution_config=ExecutionConfig(execution_mode=ExecutionMode.WATCHER)"),
       {},
       "`execution_mode`"},
      {"r = RenderConfig()\nr.select = ['rates']\n" + with("render_config=r"), {}, "`render_config`"},
      {whole + "dag.tasks_map['a'] >> dag.tasks_map['b']", {}, "is not followed"},
      {whole + "for one in dag.tasks: one.trigger_rule = 'always'", {}, "is not followed"},
      {"with DAG('d'): g = DbtTaskGroup(**configs())\ng.leaves[0].retries = 1", {}, "is not followed"},
      {"with DAG('d'): DbtTaskGroup(**configs(select=['absent']))", {}, "selects nothing"},
      {"with DAG('d'): DbtTaskGroup(**configs(), operator_args={'env': task(op)('a')})", {}, "its own tasks"},
      {whole, {{"requirements.txt", "astronomer-cosmos[dbt-snowflake]==1.7.1\n"}}, "before 1.10"},
      {whole, {{"dbt/shop/packages.yml", "packages: [{git: 'https://example.com/own.git'}]"}}, "a package"},
      {whole,
       {{"dbt/shop/models/orders.sql", "select * from {{ ref(env_var('T')) }}"}},
       "parents of `orders`"},
      {whole, {{"dbt/shop/models/orders.sql", "select * from {{ ref('sales') }}"}}, "parents of"},
      {whole,
       {{"dbt/shop/models/x.sql", "{{ config(enabled=env_var('E') == 'a') }} select 1"}},
       "not certain"},
      {whole,
       {{"dbt/shop/macros/own.sql",
         "{% test relationships(model, column_name, to, field) %}{{ known() }}{% endtest %}"
         "{% macro known() %}select * from {{ ref('rates') }}{% endmacro %}"}},
       "parents of `relationships_"},
  };
  for (const auto& [code, files, reason] : samples) {
    const Outcome outcome = load_dag(code, files);
    INFO(code << outcome.unseen);
    CHECK_FALSE(outcome.dag.tasks_complete);
    CHECK(std::none_of(outcome.dag.tasks.begin(), outcome.dag.tasks.end(),
                       [](const airflow::Task& task) { return task.is_generated; }));
    CHECK(contains(outcome.unseen, reason));
  }
}

}  // namespace
}  // namespace pipelint::testing
