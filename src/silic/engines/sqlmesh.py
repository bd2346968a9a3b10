"""Run the dbt project under SQLMesh.

In a `config.py`: `config = sqlmesh_config(trips="trips.csv")`. It leans on SQLMesh's internals.
"""

import json
import os
import runpy
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import duckdb
from sqlglot import exp
from sqlmesh.core.config import Config, ModelDefaultsConfig
from sqlmesh.core.model import FullKind, create_python_model
from sqlmesh.dbt import loader
from sqlmesh.dbt.project import Project
from sqlmesh.dbt.test import TestConfig
from sqlmesh.utils.metaprogramming import Executable

from silic.errors import SilicError
from silic.project import PROJECT, code_digest
from silic.settings import read_settings
from silic.warehouse.tuning import tune

_GATE = "int_silic__gate"
_ENTRY = """
def execute(context, **_):
    from silic.engines.sqlmesh import run_model

    return run_model(context, {name!r}, {refs!r})
"""


def sqlmesh_config(cron: str = "@daily", **settings: Any) -> Config:
    """`settings` are those of `silic run`. SQLMesh needs a database file of its own."""
    settings = {"database": "silic_sqlmesh.duckdb"} | settings
    checked = read_settings(settings).model_dump(exclude_unset=True)
    variables = {f"silic_{name}": value for name, value in checked.items()}
    # SQLMesh gives a profile no vars.
    os.environ["SILIC_DATABASE"] = checked["database"]
    return loader.sqlmesh_config(
        PROJECT,
        profiles_dir=PROJECT,
        variables=variables | {"sqlmesh_settings": json.dumps(variables)},
        loader=_Loader,
        model_defaults=ModelDefaultsConfig(start="2020-01-01", cron=cron),
        disable_anonymized_analytics=True,
    )


class _BlockingTest(TestConfig):
    @property
    def is_standalone(self) -> bool:
        return False


class _Loader(loader.DbtLoader):
    def __init__(self, context: Any, path: Path, profiles_dir: Path | None = None) -> None:
        super().__init__(context, path, profiles_dir)
        self.config_path = PROJECT
        # SQLMesh has restored the environment since it read config.py.
        os.environ["SILIC_DATABASE"] = self.config.variables["silic_database"]
        self._python: dict[str, Any] = {}

    def _load_projects(self) -> list[Project]:
        if self._projects:
            return self._projects
        [project] = super()._load_projects()
        package = project.packages["silic"]
        package.on_run_end.clear()
        # Under SQLMesh no macro reads `graph`, and a copy in each model takes a minute to store.
        vars(project.context.manifest)["flat_graph"] = {}
        stamp = code_digest() + json.dumps(self.config.variables)
        for name, model in list(package.models.items()):
            # SQLMesh itself publishes all or nothing, and rebuilds a model whole.
            is_view = model.meta.get("kind") == "view"
            model.materialized, model.post_hook = "view" if is_view else "table", []
            model.stamp = stamp
            if model.path.suffix == ".py":
                self._python[name] = package.models.pop(name)
        # SQLMesh would let the marts be built whatever a test of several models found.
        for test in package.tests.values():
            test.__class__ = _BlockingTest
            test.model_name = "silic_build" if "silic_build" in test.dependencies.refs else _GATE
            for model in package.models.values():
                others = [own for own in model.tests if own.name != test.name]
                model.tests = others + [test] * (model.name == test.model_name)
        return self._projects

    def _load_models(self, *arguments: Any, **options: Any) -> Any:
        models, rest = super()._load_models(*arguments, **options)
        context = self._projects[0].context
        for name, config in self._python.items():
            refs = {
                ref: context.refs[ref].canonical_name(context) for ref in config.dependencies.refs
            }
            model = create_python_model(
                config.canonical_name(context),
                "execute",
                {
                    "execute": Executable(
                        payload=_ENTRY.format(name=name, refs=dict(sorted(refs.items())))
                    )
                },
                depends_on=set(refs.values()),
                columns=_columns(name),
                kind=FullKind(),
                dialect="duckdb",
                stamp=config.stamp,
                description=config.description,
                allow_partials=True,
                default_catalog=context.target.database,
                defaults=self.config.model_defaults.dict(),
                path=config.path,
            )
            models[model.fqn] = model
        return models, rest


def _module(name: str) -> dict[str, Any]:
    return runpy.run_path(str(PROJECT / "python_models" / f"{name}.py"))


def _columns(name: str) -> dict[str, exp.DataType]:
    [schema] = [value.schema for value in _module(name).values() if hasattr(value, "schema")]
    empty = duckdb.from_arrow(schema.empty_table())
    types = (exp.DataType.build(str(kind), dialect="duckdb") for kind in empty.types)
    return dict(zip(empty.columns, types, strict=True))


def run_model(context: Any, name: str, refs: dict[str, str]) -> exp.Query:
    """Run a dbt Python model unchanged, and leave its rows in DuckDB."""
    session = context.engine_adapter.cursor
    # SQLMesh runs no plugin of the profile, and every large model comes after this one.
    if name == "stg_silic__landing":
        tune(session)
    dbt = SimpleNamespace(
        ref=lambda ref: session.sql(f"from {context.resolve_table(refs[ref])}"),
        this=SimpleNamespace(database=context.default_catalog, schema="main"),
    )
    rows = _module(name)["model"](dbt, session)
    [(error,)] = session.sql("select getvariable('silic_error')").fetchall()
    if error:
        session.execute("reset variable silic_error")
        raise SilicError(error)
    return exp.maybe_parse(rows.sql_query(), dialect="duckdb")
