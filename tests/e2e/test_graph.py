import json
import os
import re
from pathlib import Path

import jsonschema
import pytest
from harness import PROJECT, tool
from referencing import Registry, Resource

AWKWARD = 'a"b<i>#1;`x`\\&amp'
ACCOUNT = {"pipelint.toml": '[snowflake]\naccount = "acme-main"\n'}


def graph(folder, *arguments, **options):
    done = folder.pipelint("graph", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def mermaid_links(text):
    names = dict(re.findall(r'(n\d+)\W+"(.*)"', text))
    return {f"{names[a]} {arrow} {names[b]}" for a, arrow, b in re.findall(r"(n\d+) (\S+>) (n\d+)", text)}


def events_of(folder, **options):
    return [json.loads(line) for line in graph(folder, "--format", "openlineage", **options).splitlines()]


def job_named(events, name):
    return next(event for event in events if event.get("job", {}).get("name") == name)


def test_the_demo_from_dag_to_consumer(folder):
    text = graph(folder.copy_demo())
    assert mermaid_links(text) >= {
        "storefront.orders --> stg_orders",
        "stg_orders --> fct_orders",
        "fct_orders --> daily_revenue",
        "daily_revenue --> revenue_dashboard",
        "refresh_orders -.-> stg_orders",
        "refresh_orders -.-> fct_orders",
        "close_books -.-> daily_revenue",
    }
    assert "refresh_orders -.-> daily_revenue" not in mermaid_links(text)
    assert '"daily_revenue"' in re.search(r'subgraph d\d+\["finance"\](.*?)\n  end', text, re.DOTALL)[1]


def test_a_path_chooses_its_nodes_and_their_neighbours(folder):
    assert mermaid_links(graph(folder.copy_demo(), "analytics/models/staging/stg_customers.sql")) >= {
        "storefront.customers --> stg_customers",
        "stg_customers --> fct_orders",
    }
    assert "daily_revenue" not in graph(folder, "analytics/models/staging/stg_customers.sql")


def test_sql_outside_dbt_is_linked(folder):
    dag = (
        "from airflow import DAG\n"
        "from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator as Sql\n"
        "with DAG('load', schedule='@daily'):\n"
        "    Sql(task_id='a', conn_id='snowflake', sql='insert into db.s.b select id from db.s.a')\n"
        "    Sql(task_id='b', conn_id='snowflake', sql='select id from db.s.v')\n"
    )
    ddl = (
        "create table db.s.a (id number, at timestamp_ntz);\ncreate table db.s.b (id number);\n"
        "create view db.s.v as select id from db.s.b;\n"
    )
    assert mermaid_links(graph(folder.write({"dags/load.py": dag, "ddl/tables.sql": ddl}))) == {
        "db.s.a --> db.s.b",
        "load -.-> db.s.b",
        "db.s.b --> db.s.v",
        "db.s.v --> load",
    }


def test_disabled_models_and_unread_sources_are_left_out(folder):
    sources = "sources: [{name: web, tables: [{name: unread}]}]"
    folder.write({**PROJECT, "models/off.sql": "{{ config(enabled=false) }}", "models/sources.yml": sources})
    assert re.findall(r'n\d+\W+"(.*)"', graph(folder)) == ["customers"]


def test_names_stay_text_in_mermaid(folder):
    (label,) = re.findall(
        r'n\d+\["(.*)"\]', graph(folder.write({"dbt_project.yml": "name: shop", f"models/{AWKWARD}.sql": "select 1"}))
    )
    assert re.fullmatch(r"(\w|#\d+;)+", label)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == AWKWARD


def test_graphviz_draws_the_dot(folder):
    text = graph(folder.copy_demo().write({f"analytics/models/{AWKWARD}.sql": "select 1"}), "--format", "dot")
    drawn = json.loads(folder.run(tool("dot"), "-Tjson", input=text).stdout)
    labels = {step["text"] for item in drawn["objects"] for step in item.get("_ldraw_", []) if "text" in step}
    assert labels >= {AWKWARD, "fct_orders", "finance", "refresh_orders"}
    assert len(drawn["edges"]) == len(mermaid_links(graph(folder)))


def test_openlineage_events_are_static_and_addressed(folder):
    events = events_of(folder.copy_demo().write(ACCOUNT), env={"SOURCE_DATE_EPOCH": "86400"})
    assert {event["eventTime"] for event in events} == {"1970-01-02T00:00:00Z"}
    for event in events:
        assert "run" not in event
        assert event["schemaURL"].endswith("/JobEvent" if "job" in event else "/DatasetEvent")
    event = job_named(events, "stg_orders")
    raw = {"namespace": "snowflake://acme-main", "name": "RAW.STOREFRONT.ORDERS"}
    assert event["inputs"] == [raw]
    (output,) = event["outputs"]
    assert output["name"] == "ANALYTICS.MARTS.STG_ORDERS"
    assert output["facets"]["ownership"]["owners"] == [{"name": "team:Orders team"}]
    assert [field["name"] for field in output["facets"]["schema"]["fields"]][:2] == ["order_id", "customer_id"]
    assert output["facets"]["columnLineage"]["fields"]["order_id"]["inputFields"] == [
        {**raw, "field": "id", "transformations": [{"type": "DIRECT", "subtype": "IDENTITY"}]}
    ]
    assert output["name"] in [dataset["name"] for dataset in job_named(events, "refresh_orders")["outputs"]]


def test_an_unknown_address_is_never_guessed(folder):
    done = folder.write({**PROJECT, **ACCOUNT}).pipelint("graph", "--format", "openlineage")
    (output,) = json.loads(done.stdout)["outputs"]
    assert (output["namespace"], output["name"]) == ("dbt://shop", "customers")
    assert "1 dataset named as in the repository" in done.stderr


def schemas_named_in(value):
    """Each object that names its own schema, with that schema's address."""
    if isinstance(value, dict):
        if address := value.get("schemaURL") or value.get("_schemaURL"):
            yield value, address
        value = list(value.values())
    for item in value if isinstance(value, list) else []:
        yield from schemas_named_in(item)


@pytest.mark.skipif(
    "OPENLINEAGE_SPEC" not in os.environ, reason="OPENLINEAGE_SPEC names no copy of OpenLineage's spec folder"
)
def test_openlineage_events_validate(folder):
    spec = Path(os.environ["OPENLINEAGE_SPEC"])
    schemas = [json.loads(path.read_text()) for path in [spec / "OpenLineage.json", *spec.glob("facets/*.json")]]
    registry = Registry().with_resources((schema["$id"], Resource.from_contents(schema)) for schema in schemas)
    objects = list(schemas_named_in(events_of(folder.copy_demo().write(ACCOUNT))))
    assert len({address for _, address in objects}) == 7
    for value, address in objects:
        jsonschema.Draft202012Validator({"$ref": address}, registry=registry).validate(value)
