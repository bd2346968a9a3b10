"""Stop a build that would destroy the user's tables, or join inputs that share no id."""

import re

from duckdb import DuckDBPyConnection

from silic.errors import SilicError
from silic.inputs.quoting import identifier
from silic.settings import Settings, name_setting

MARTS = (
    "activity_days",
    "activity_hours",
    "input_problems",
    "person_attributes",
    "person_features",
    "person_rewards",
    "trips_enriched",
)
_OUR_TABLES = rf'(^|\.)"?({"|".join(MARTS)}|silic_(trip_rows|input__\w+)|(stg|int)_silic__\w+)"?$'
_DEMO = "silic_synthetic_trips"


def protect_tables(
    connection: DuckDBPyConnection, schema: tuple[str, str], settings: Settings
) -> None:
    for name in ("trips", "persons", "zones"):
        given = getattr(settings, name) or ""
        if "/" not in given and re.search(_OUR_TABLES, given, re.IGNORECASE):
            raise SilicError(
                f"{name}: the build replaces the table {given}. Copy it to another name."
            )

    listing = "select lower(table_name) from information_schema.tables"
    rows = connection.execute(f"{listing} where table_catalog = ? and table_schema = ?", schema)
    present = {name for (name,) in rows.fetchall()}
    elsewhere = f"set {name_setting('database')} to another file."
    if not present & {"silic_build", "stg_silic__settings"} and (taken := present & set(MARTS)):
        raise SilicError(
            f"The build would replace {', '.join(sorted(taken))}, which silic did not make. "
            f"Rename that, or {elsewhere}"
        )
    if _DEMO in (settings.trips or "") and "silic_build" in present:
        real = f"from {identifier(*schema, 'silic_build')} where not contains(settings, '{_DEMO}')"
        if connection.sql(real).fetchall():
            raise SilicError(
                "No input is set, and the demo would replace the results in this database. "
                f"Set {name_setting('trips')}, or {elsewhere}"
            )


def check_joins(
    connection: DuckDBPyConnection,
    schema: tuple[str, str],
    settings: Settings,
    own_columns: dict[str, list[str]],
) -> None:
    if settings.zones and "home_zone" not in own_columns["persons"]:
        raise SilicError(
            f"zones: {settings.zones} is joined by each person's home zone. "
            f"Set {name_setting('persons')} to a table with the column home_zone."
        )
    joins = [
        ("persons", "person_id", "trips", "person_id"),
        ("zones", "zone_id", "persons", "home_zone"),
    ]
    for name, key, other, other_key in joins:
        own, others = (identifier(*schema, f"silic_input__{n}") for n in (name, other))
        shared = f"from {others} as a semi join {own} as b on a.{other_key} = b.{key} limit 1"
        if own_columns[name] and not connection.sql(shared).fetchall():
            examples = f"select min({key}), (select min({other_key}) from {others}) from {own}"
            one, another = connection.sql(examples).fetchall()[0]
            raise SilicError(
                f"{name}: no {key} in {getattr(settings, name)}, such as {one!r}, is a {other_key} "
                f"in {other}, such as {another!r}. Write the ids the same way in both."
            )
