"""The start of a build: check the settings, land the inputs and record what was asked for."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from silic import __version__
from silic.attributes.model import Classes, Model, load_model
from silic.errors import SilicError
from silic.inputs.presets.surveys import survey_files
from silic.llm.cache import cache_path
from silic.project import PROJECT, code_digest
from silic.settings import INPUTS, Settings, name_setting, read_settings
from silic.warehouse import guards
from silic.warehouse.engine import Engine, Relation, engine_for
from silic.warehouse.landed import Landed
from silic.warehouse.step import explaining, gives

SCHEMA = pa.schema(
    dict.fromkeys(
        (
            *("started_at", "settings", "settings_digest"),
            *("silic_version", "model_version", "facts", "llm_cache"),
        ),
        pa.string(),
    )
)
# What shapes a person's own results. Where their rows came from does not, nor do labels or the LLM.
_RULES = {
    *("columns", "purposes", "modes", "format", "timezone", "date_order"),
    *("preset", "min_days", "reward_model", "max_iterations", "seed"),
}


@gives(SCHEMA)
def prepare(session: Any, this: Any, request: Relation, *seeds: Relation) -> Relation:
    """Land the inputs beside the model `this`, and return one row that describes the build.

    `seeds` are silic_terms, silic_activities, silic_attributes and silic_places.
    """
    engine = engine_for(session)
    values = json.loads(engine.read(request)[0][0].as_py())

    def work() -> Relation:
        row = _prepare(engine, this, values, seeds)
        return engine.write([pa.Table.from_pylist([row], SCHEMA)], SCHEMA)

    return explaining(engine, work)


def _prepare(
    engine: Engine, this: Any, request: dict[str, Any], seeds: tuple[Relation, ...]
) -> dict[str, str | None]:
    started_at = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
    if (package := request.pop("package_version", __version__)) != __version__:
        raise SilicError(
            f"The dbt package silic is version {package}, but the Python library is {__version__}. "
            "Install both from the same revision: pip install ./dbt_packages/silic"
        )
    if request.pop("has_demo", False) and not any(request.get(name) is not None for name in INPUTS):
        files = sorted((PROJECT / "seeds/demo").glob("*.csv"))
        request |= {file.stem.rpartition("_")[2]: str(file) for file in files}
    settings = _with_survey_files(read_settings(request))
    model = load_model(settings.model)
    terms, activities, attributes, places = (
        sorted(zip(*engine.read(seed).to_pydict().values(), strict=True)) for seed in seeds
    )
    classes = declared_classes(attributes, model, settings)
    with engine.landing(this) as (connection, schema):
        _check_settings(connection, settings)
        guards.protect_tables(connection, schema, settings)
        landed = Landed(connection, schema, settings, classes)
        landed.land_all(terms, places)
        guards.check_joins(landed)
        _check_classes(classes, model, settings, landed.own_columns["labels"])
        facts, surroundings = landed.facts(), landed.surroundings_digest()

    rules = settings.model_dump(include=_RULES)
    version = model.version
    embedded = model.model_copy(update={"panel": None}).version if model.panel else version
    is_blank_a_fault = "dest_purpose" in facts["own_columns"]["trips"]
    basis = (
        code_digest(),
        embedded,
        rules,
        terms,
        activities,
        classes,
        surroundings,
        is_blank_a_fault,
    )
    return {
        "started_at": started_at,
        "settings": settings.model_dump_json(),
        "settings_digest": hashlib.sha256(json.dumps(basis, sort_keys=True).encode()).hexdigest(),
        "silic_version": __version__,
        "model_version": version,
        "facts": json.dumps(facts),
        "llm_cache": str(cache_path(settings).resolve()) if settings.llm_model else None,
    }


def _with_survey_files(settings: Settings) -> Settings:
    """A survey's person file goes with its trips. Its labels are used only on request."""
    found: dict[str, str | None] = {}
    for prefix in ("", "panel_"):
        if settings.format and (given := getattr(settings, f"{prefix}trips")):
            files = survey_files(settings.format, given)
            found[f"{prefix}trips"] = files["trips"]
            found[f"{prefix}persons"] = getattr(settings, f"{prefix}persons") or files.get(
                "persons"
            )
    return settings.model_copy(update=found)


def declared_classes(seed: list[tuple[Any, ...]], model: Model, settings: Settings) -> Classes:
    """The seed `silic_attributes`, as changed by the model and then by the setting."""
    classes: Classes = {}
    for _, attribute, name in seed:
        classes.setdefault(attribute, []).append(name)
    added = {name: own for name, own in model.classes.items() if name not in classes}
    classes |= added | (model.panel.classes if model.panel else {}) | settings.attributes
    guards.check_class_names(classes)
    return classes


def _check_classes(classes: Classes, model: Model, settings: Settings, labelled: list[str]) -> None:
    for attribute, names in classes.items():
        sources = (model.classes, model.panel.classes if model.panel else {})
        is_known = any(source.get(attribute) == names for source in sources)
        is_asked_for = attribute in settings.attributes or attribute in model.classes
        if is_asked_for and not (is_known or attribute in labelled or settings.llm_model):
            raise SilicError(
                f"The model {model.name} does not predict {attribute} as {', '.join(names)}. Set "
                f"{name_setting('labels')} to a table with the column {attribute}, to learn it."
            )


def _check_settings(connection: DuckDBPyConnection, settings: Settings) -> None:
    if not (settings.trips or settings.points):
        given = ", ".join(name for name in INPUTS if getattr(settings, name))
        raise SilicError(
            f"There is nothing to enrich{f' but {given}' if given else ''}. "
            f"Set {name_setting('trips')} or {name_setting('points')}."
        )
    guards.check_timezone(connection, settings)
    if settings.memory_limit:
        connection.execute(f"set memory_limit = '{settings.memory_limit}'")
    for name in ("save_model", "llm_cache"):
        if (path := getattr(settings, name)) and not Path(path).expanduser().parent.is_dir():
            raise SilicError(f"{name_setting(name)} cannot be {path}. Make its folder first.")
    if settings.save_model and (target := Path(settings.save_model).expanduser()).exists():
        try:
            load_model(target)
        except SilicError:
            raise SilicError(
                f"{name_setting('save_model')} would replace {target}, which is not a model. "
                "Name another file."
            ) from None
