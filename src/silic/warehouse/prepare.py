"""The start of a build: check the settings, land the inputs and record what was asked for."""

import hashlib
import json
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from silic import __version__
from silic.attributes.model import Classes, load_model
from silic.errors import SilicError, suggest
from silic.inputs.contract import BUILD_INPUTS, plain_name
from silic.inputs.landing import Reader, land
from silic.inputs.quoting import identifier
from silic.settings import Settings, name_setting, read_settings
from silic.warehouse.guards import check_joins, protect_tables

SCHEMA = pa.schema(
    {
        "error": pa.string(),
        "settings": pa.string(),
        "settings_digest": pa.string(),
        "silic_version": pa.string(),
        "model_version": pa.string(),
        "min_days": pa.int32(),
        "own_columns": pa.string(),
    }
)
_PREDICTION_COLUMNS = ("status", "n_days", "method", "model_version")


def prepare(
    session: DuckDBPyConnection,
    this: Any,
    request: DuckDBPyRelation,
    terms: DuckDBPyRelation,
    activities: DuckDBPyRelation,
    attributes: DuckDBPyRelation,
) -> pa.Table:
    """Land the inputs beside the model `this`, and return one row that describes the build.

    A user's mistake goes in the row's `error`, for SQL to raise: dbt would print a traceback.
    """
    values = json.loads(request.select("request").fetchall()[0][0])
    seeds = [seed.order("all").fetchall() for seed in (terms, activities)]
    classes = declared_classes(attributes)
    try:
        settings = read_settings(values)
        model = load_model(settings.model)
        model.check_classes(classes)
        with session.cursor() as connection:
            _check_settings(connection, settings)
            prefix = (this.database, this.schema)
            protect_tables(connection, prefix, settings)
            _land_terms(connection, identifier(*prefix, "silic_input__terms"), settings, seeds[0])
            own_columns = _land_inputs(connection, prefix, settings, classes)
            check_joins(connection, prefix, settings, own_columns)
    except SilicError as error:
        return pa.Table.from_pylist([{"error": str(error)}], SCHEMA)

    # Where the rows came from changes no result, and the model stands here by its contents.
    rules = settings.model_dump(exclude={"trips", "persons", "zones", "database", "model"})
    basis = json.dumps([__version__, model.version, rules, seeds, classes], sort_keys=True)
    row = {
        "settings": settings.model_dump_json(),
        "settings_digest": hashlib.sha256(basis.encode()).hexdigest(),
        "silic_version": __version__,
        "model_version": model.version,
        "min_days": settings.min_days,
        "own_columns": json.dumps(own_columns),
    }
    return pa.Table.from_pylist([row], SCHEMA)


def declared_classes(attributes: DuckDBPyRelation) -> Classes:
    """Read the seed `silic_attributes`."""
    classes: Classes = {}
    for attribute, name in attributes.order("position").select("attribute, class").fetchall():
        classes.setdefault(attribute, []).append(name)
    return classes


def _check_settings(connection: DuckDBPyConnection, settings: Settings) -> None:
    if settings.trips is None:
        raise SilicError(f"There are no trips to enrich. Set {name_setting('trips')}.")
    if settings.timezone is not None:
        zones = [
            name for (name,) in connection.sql("select name from pg_timezone_names()").fetchall()
        ]
        if settings.timezone not in zones:
            raise SilicError(
                f"{name_setting('timezone')} cannot be {settings.timezone!r}."
                f"{suggest(settings.timezone, zones)} Give an IANA zone such as America/Chicago."
            )
    known = [name for contract in BUILD_INPUTS for name in contract.columns]
    known += [f"{contract.name}.{name}" for contract in BUILD_INPUTS for name in contract.columns]
    for key in sorted(settings.columns.keys() - set(known)):
        raise SilicError(
            f"{name_setting('columns')} names {key}, which is no column of silic's."
            f"{suggest(key, known)} Put silic's name first: {{person_id: your_column}}."
        )


def _land_terms(
    connection: DuckDBPyConnection, table: str, settings: Settings, seed: list[tuple[str, str, str]]
) -> None:
    connection.execute(f"create or replace table {table} (kind text, term text, meaning text)")
    for kind, mapping in (("purpose", settings.purposes), ("mode", settings.modes)):
        meanings = sorted({meaning for seed_kind, _, meaning in seed if seed_kind == kind})
        known = {term: meaning for seed_kind, term, meaning in seed if seed_kind == kind}
        for term, meaning in mapping.items():
            if meaning.lower() not in known:
                raise SilicError(
                    f"{name_setting(kind + 's')} maps {term!r} to {meaning!r}. "
                    f"Map it to one of: {', '.join(meanings)}."
                )
            connection.execute(
                f"insert into {table} values (?, ?, ?)", [kind, term, known[meaning.lower()]]
            )


def _land_inputs(
    connection: DuckDBPyConnection, prefix: tuple[str, str], settings: Settings, classes: Classes
) -> dict[str, list[str]]:
    def is_output(name: str) -> bool:
        return name in _PREDICTION_COLUMNS or any(
            name == f"predicted_{attribute}" or name.startswith(f"p_{attribute}_")
            for attribute in classes
        )

    own_columns = {}
    for contract in BUILD_INPUTS:
        given = getattr(settings, contract.name)
        table = identifier(*prefix, f"silic_input__{contract.name}")
        own_columns[contract.name] = land(
            Reader(connection, settings, is_output), contract, given, table
        )

    # A mapped column passes through under its own name, perhaps prefixed.
    found = {plain_name(name) for names in own_columns.values() for name in names}
    for key, name in settings.columns.items():
        if not found & {plain_name(name), plain_name(f"input_{name}")}:
            raise SilicError(
                f"{name_setting('columns')} maps {key} to {name}, but no input has that column."
                f"{suggest(name, (n for names in own_columns.values() for n in names))}"
            )
    return own_columns
