"""Makes a small dbt project, and a DAG file that runs it through Cosmos, from a seed."""

import json
from random import Random
from typing import Any

from tools.conformance.cases import Case

RULES = ["all_done", "none_failed", "one_success"]
PROFILES = "shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: ':memory:'}\n"
POSITIVE = "{% test positive(model, column_name) %} select * from {{ model }} where {{ column_name }} < 0 {% endtest %}"
HEADER = """\
import subprocess
from datetime import datetime
from pathlib import Path

from {sdk} import DAG
from {groups} import TaskGroup
from {operators}.empty import EmptyOperator
from cosmos import DbtDag, DbtTaskGroup, ExecutionConfig, ProfileConfig, ProjectConfig, RenderConfig, constants

PROJECT = Path(__file__).parent / "dbt" / "{folder}"
PROFILE = ProfileConfig(profile_name="shop", target_name="dev", profiles_yml_filepath=PROJECT / "profiles.yml")
MANIFEST = PROJECT / "target" / "manifest.json"
"""
MAKES_MANIFEST = 'subprocess.run(["dbt", "parse"], cwd=PROJECT, check=True)'
MODULES = {
    2: {"sdk": "airflow", "groups": "airflow.utils.task_group", "operators": "airflow.operators"},
    3: {"sdk": "airflow.sdk", "groups": "airflow.sdk", "operators": "airflow.providers.standard.operators"},
}
GROUP_LAYOUTS = [
    ["{0}"],
    ["start >> {0} >> end"],
    ["start >> [{0}, {1}] >> end"],
    ["{0} >> {1}", "start >> end"],
    ["with TaskGroup('outer') as outer:", "    EmptyOperator(task_id='first') >> {0}", "start >> outer >> end"],
    ["with TaskGroup('outer', default_args=dict(trigger_rule='all_done')) as outer:", "    {0}", "outer >> {1}"],
]


class Project:
    def __init__(self, random: Random, has_manifest: bool) -> None:
        self.random = random
        self.has_manifest = has_manifest
        self.files = {
            "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}\n",
            "profiles.yml": PROFILES,
            "macros/positive.sql": POSITIVE,
            "seeds/countries.csv": "id\n1\n",
        }
        self.names = ["countries"]
        self.properties: dict[str, Any] = {"seeds": [self.entry("countries")], "models": []}
        tables = [self.table(name) for name in ("orders", "users", "unread")]
        self.properties["sources"] = [{"name": "raw", "tables": tables, **self.freshness()}]
        for index in range(random.randint(3, 7)):
            self.add_model(f"m{index}")
        self.add_others()
        self.files["models/properties.yml"] = json.dumps(self.properties, indent=1)

    def happens(self, chance: float) -> bool:
        return self.random.random() < chance

    def ref(self) -> str:
        return f"ref('{self.random.choice(self.names)}')"

    def query(self) -> str:
        source = f"source('raw', '{self.random.choice(['orders', 'users'])}')"
        reads = [source if self.happens(0.3) else self.ref() for _ in range(self.random.randint(1, 2))]
        return " union all ".join(f"select id from {{{{ {read} }}}}" for read in reads)

    def entry(self, name: str) -> dict[str, Any]:
        others = [other for other in self.names if other != name]
        tests: list[Any] = [test for test in ("not_null", "positive") if self.happens(0.2)]
        if others and self.happens(0.25):
            arguments = {"to": f"ref('{self.random.choice(others)}')", "field": "id"}
            tests.append({"relationships": {"arguments": arguments}})
        if self.happens(0.15):
            tests.append({"unique": {"config": {"enabled": False}}})
        return {"name": name, "columns": [{"name": "id", "data_tests": tests}]}

    def freshness(self) -> dict[str, Any]:
        limit = {"warn_after": {"count": 1, "period": "day"}}
        config = {"loaded_at_field": "id", "freshness": self.random.choice([limit, limit, None])}
        return {"config": config} if self.happens(0.4) else {}

    def table(self, name: str) -> dict[str, Any]:
        return self.entry(name) | self.freshness()

    def add_model(self, name: str) -> None:
        config: dict[str, Any] = {
            "materialized": self.random.choice(["view", "table", "ephemeral"]),
            "tags": [self.random.choice(["daily", "hourly"])],
        }
        if self.happens(0.1):
            config["meta"] = {"cosmos": {"operator_kwargs": {"trigger_rule": "all_done"}}}
        entry = self.entry(name) | {"config": config}
        versions = [1, 2] if self.happens(0.15) else []
        if versions:
            entry["versions"] = [{"v": version} for version in versions]
        folder = self.random.choice(["staging", "marts"])
        for stem in [f"{name}_v{version}" for version in versions] or [name]:
            self.files[f"models/{folder}/{stem}.sql"] = self.query()
        self.properties["models"].append(entry)
        self.names.append(name)

    def add_others(self) -> None:
        if self.happens(0.4):
            self.files["tests/balanced.sql"] = self.query()
        if self.happens(0.4):
            config = "{{ config(unique_key='id', strategy='check', check_cols='all', target_schema='history') }}"
            self.files["snapshots/history.sql"] = f"{{% snapshot history %}}{config}{self.query()}{{% endsnapshot %}}"
        if self.happens(0.3):
            self.files["models/off.sql"] = "{{ config(enabled=false) }}" + self.query()
            self.files["analyses/look.sql"] = self.query()
        if self.happens(0.3):
            reads = [self.ref(), "source('raw', 'unread')"]
            self.properties["exposures"] = [
                {"name": "board", "type": "dashboard", "owner": {"name": "finance"}, "depends_on": reads}
            ]


def render_config(project: Project, is_newest: bool) -> str:
    random = project.random
    terms = ["tag:daily", "path:models/marts", "staging", "+m1", "m0+", "m2", "source:raw+", "path:seeds", "@m1"]
    choices: dict[str, list[object]] = {
        "select": [random.sample(terms, random.randint(1, 2))],
        "exclude": [[random.choice(["m1", "tag:hourly", "resource_type:test", "test_name:not_null"])]],
        "test_behavior": [f"constants.TestBehavior.{name}" for name in ("AFTER_ALL", "BUILD", "NONE")],
        "source_rendering_behavior": [
            f"constants.SourceRenderingBehavior.{name}" for name in ("ALL", "WITH_TESTS_OR_FRESHNESS")
        ],
        "should_detach_multiple_parents_tests": [True],
    }
    if is_newest:
        choices["source_pruning"] = [True]
        choices["ephemeral_models_as_empty_operator"] = [False]
        choices["seed_rendering_behavior"] = [
            f"constants.SeedRenderingBehavior.{name}" for name in ("NONE", "RENDER_ONLY", "WHEN_SEED_CHANGES")
        ]
    given = [f"{name}={random.choice(values)}" for name, values in choices.items() if project.happens(0.4)]
    return f"RenderConfig({', '.join(given)})"


def arguments(project: Project, is_newest: bool) -> str:
    manifest = ", manifest_path=MANIFEST" if project.has_manifest else ""
    given = [f"project_config=ProjectConfig(PROJECT{manifest})", "profile_config=PROFILE"]
    given.append(f"render_config={render_config(project, is_newest)}")
    for name in ("operator_args", "default_args"):
        if project.happens(0.2):
            given.append(f"{name}=dict(trigger_rule={project.random.choice(RULES)!r})")
    if project.happens(0.2):
        given.append("execution_config=ExecutionConfig(execution_mode=constants.ExecutionMode.VIRTUALENV)")
    return ", ".join(given)


def generate(seed: int, major: int, is_newest: bool) -> Case:
    """`major` is Airflow's version; only the newest Cosmos is given all of the settings."""
    project = Project(Random(seed), has_manifest=seed % 3 == 2)
    folder = f"shop_{seed}"
    start = "start_date=datetime(2025, 1, 1), schedule=None"
    groups = [f"DbtTaskGroup(group_id='g{index}', {arguments(project, is_newest)})" for index in range(2)]
    block = ["start, end = EmptyOperator(task_id='start'), EmptyOperator(task_id='end')"]
    block += [line.format(*groups) for line in project.random.choice(GROUP_LAYOUTS)]
    lines = [
        HEADER.format(folder=folder, **MODULES[major]),
        MAKES_MANIFEST if project.has_manifest else "",
        f"whole = DbtDag(dag_id='whole_{seed}', {start}, {arguments(project, is_newest)})",
        f"with DAG('parts_{seed}', {start}):",
        *(f"    {line}" for line in block),
    ]
    files = {f"dags/dbt/{folder}/{name}": text + "\n" for name, text in project.files.items()}
    return Case(f"cosmos/{seed}", files | {f"dags/shop_{seed}.py": "\n".join(lines) + "\n"})
