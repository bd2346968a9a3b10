"""What every Python model after the landing starts from."""

import json
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

import duckdb
import pyarrow as pa

from silic.attributes.model import Classes, Model, load_model
from silic.errors import SilicError, explain_shortage
from silic.settings import Settings
from silic.warehouse.engine import Engine, Relation, engine_for

Work = Callable[..., Relation]


class Build:
    """The row of `stg_silic__settings`."""

    def __init__(self, engine: Engine, relation: Relation) -> None:
        [row] = engine.read(relation).to_pylist()
        self.engine = engine
        self.settings = Settings.model_validate_json(row["settings"])
        self.facts: dict[str, Any] = json.loads(row["facts"])
        self.classes: Classes = self.facts["classes"]
        self.started_at: str = row["started_at"]

    @property
    def model(self) -> Model:
        return _read_model(self.settings.model, self.started_at)


@lru_cache(1)
def _read_model(path: str | None, _build: str) -> Model:
    """The steps of one build share a model, which none of them changes."""
    return load_model(path)


def step(schema: pa.Schema) -> Callable[[Work], Work]:
    """Make `work(build, *relations)` callable as `(session, stg_silic__settings, *relations)`."""

    def wrap(work: Work) -> Work:
        @wraps(work)
        def run(session: Any, settings: Relation, *relations: Relation) -> Relation:
            engine = engine_for(session)
            return explaining(engine, lambda: work(Build(engine, settings), *relations))

        return gives(schema)(run)

    return wrap


def explaining(engine: Engine, work: Callable[[], Relation]) -> Relation:
    try:
        return work()
    except (SilicError, OSError, duckdb.Error) as error:
        if known := explain_shortage(str(error)) or (isinstance(error, SilicError) and error):
            return engine.fail(known)
        raise


def gives(schema: pa.Schema) -> Callable[[Work], Work]:
    """Declare a model's columns, which SQLMesh must know before it runs."""

    def declare(work: Work) -> Work:
        vars(work)["schema"] = schema
        return work

    return declare
