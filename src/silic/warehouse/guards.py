"""Stop a build that would destroy the user's tables, or whose inputs do not fit together."""

import re

from duckdb import DuckDBPyConnection

from silic.attributes.model import Classes
from silic.errors import SilicError, suggest
from silic.inputs.contract import plain_name
from silic.inputs.quoting import identifier
from silic.project import MARTS, MARTS_OF_FORMAT_1, OUR_TABLES, TABLES_FORMAT
from silic.settings import INPUTS, Settings, name_setting
from silic.warehouse.landed import Landed

_DEMO = "silic_synthetic_"


def protect_tables(
    connection: DuckDBPyConnection, schema: tuple[str, str], settings: Settings
) -> None:
    for name in INPUTS:
        given = getattr(settings, name) or ""
        *where, table = given.lower().replace('"', "").split(".")
        is_here = where[-1:] in ([], [schema[1].lower()]) and "/" not in given
        if is_here and re.fullmatch(OUR_TABLES, table):
            raise SilicError(
                f"{name}: the build replaces the table {given}. Copy it to another name."
            )

    listing = "select lower(table_name) from information_schema.tables"
    rows = connection.execute(f"{listing} where table_catalog = ? and table_schema = ?", schema)
    present = {name for (name,) in rows.fetchall()}
    # The marts are published together, so the record of a build says which of them are ours.
    ours = set(MARTS_OF_FORMAT_1) if present & {"silic_build", "stg_silic__settings"} else set()
    last = (
        connection.sql(f"from {identifier(*schema, 'silic_build')}")
        if "silic_build" in present
        else None
    )
    if last is not None and "started_at" in last.columns:
        ours = set(MARTS)
    if last is not None and last.filter(f"format_version > {TABLES_FORMAT}").fetchall():
        raise SilicError("A newer release built the tables in this database. Upgrade silic.")
    elsewhere = f"set {name_setting('database')} to another file."
    if taken := present & set(MARTS) - ours:
        raise SilicError(
            f"The build would replace {', '.join(sorted(taken))}, which silic did not make. "
            f"Rename that, or {elsewhere}"
        )
    is_demo = _DEMO in f"{settings.trips}{settings.points}"
    if (
        is_demo
        and last is not None
        and last.filter(f"not contains(settings, '{_DEMO}')").fetchall()
    ):
        raise SilicError(
            "No input is set, and the demo would replace the results in this database. "
            f"Set {name_setting('trips')}, or {elsewhere}"
        )


def check_timezone(connection: DuckDBPyConnection, settings: Settings) -> None:
    if settings.timezone is None:
        return
    zones = [name for (name,) in connection.sql("select name from pg_timezone_names()").fetchall()]
    if settings.timezone not in zones:
        raise SilicError(
            f"{name_setting('timezone')} cannot be {settings.timezone!r}."
            f"{suggest(settings.timezone, zones)} Give an IANA zone such as America/Chicago."
        )


def check_class_names(classes: Classes) -> None:
    """Each class becomes a column, and each attribute a column of the labels."""
    for attribute, names in classes.items():
        columns = {plain_name(name.replace("+", "plus")) for name in names}
        is_taken = attribute in ("person_id", "unreadable", "row_digest", "row_ordinal")
        if is_taken or len(columns - {""}) < len(names):
            raise SilicError(
                f"{name_setting('attributes')} cannot have {attribute}: {', '.join(names)}. Give "
                "it a name of its own, and classes that differ in their letters or digits."
            )


def check_joins(landed: Landed) -> None:
    settings, own = landed.settings, landed.own_columns
    has_homes = settings.points or "dest_lat" in own["trips"] or "home_lat" in own["persons"]
    has_map = "polygon" in own["zones"] and has_homes
    for name in ("zones", "zone_shares"):
        if own[name] and "home_zone" not in own["persons"] and not has_map:
            raise SilicError(
                f"{name}: {getattr(settings, name)} is joined by each person's home zone. Set "
                f"{name_setting('persons')} to a table with the column home_zone, or give zones "
                "with polygons, and coordinates."
            )
    for name in ("transit_stops", "pois"):
        if own[name] and not has_homes:
            raise SilicError(f"{name}: no other input has coordinates. Add them, or leave it out.")
    if settings.report_zone and settings.report_zone not in own["zones"]:
        raise SilicError(
            f"{name_setting('report_zone')} cannot be {settings.report_zone}: {settings.zones} has "
            f"no such column.{suggest(settings.report_zone, own['zones'])}"
        )

    travellers = [(name, "person_id") for name in ("trips", "points") if own[name]]
    homes = [("persons", "home_zone")]
    _check_shared(landed, "persons", "person_id", travellers)
    _check_shared(landed, "labels", "person_id", [("trips", "person_id"), *travellers])
    if not has_map or landed.has("persons", "home_zone is not null"):
        _check_shared(landed, "zones", "zone_id", homes)
    _check_shared(
        landed, "zone_shares", "zone_id", [*homes, *[("zones", "zone_id")] * bool(has_map)]
    )
    if settings.panel_trips and not landed.has("labels", "person_id like ' %'"):
        raise SilicError(
            f"labels: no person_id in {settings.labels} is in {settings.panel_trips}. "
            "Write the ids the same way in both."
        )


def _check_shared(landed: Landed, name: str, key: str, others: list[tuple[str, str]]) -> None:
    # A few rows of the other table nearly always settle it.
    tests = (
        f"{key} in (select {column} from {landed.table(other)} {limit})"
        for limit in ("limit 10000", "")
        for other, column in others
    )
    if not landed.own_columns[name]:
        return
    _check_zeros(landed, name, key, others)
    if any(landed.has(name, test) for test in tests):
        return
    other, other_key = others[-1]
    examples = (
        f"select min({key}), (select min({other_key}) from {landed.table(other)}) "
        f"from {landed.table(name)}"
    )
    one, another = landed.connection.sql(examples).fetchall()[0]
    raise SilicError(
        f"{name}: no {key} in {getattr(landed.settings, name)}, such as {one!r}, is a {other_key} "
        f"in {other}, such as {another!r}. Write the ids the same way in both."
    )


def _check_zeros(landed: Landed, name: str, key: str, others: list[tuple[str, str]]) -> None:
    """A spreadsheet turns 01 into 1 and leaves 10 alone, so only some ids would fail to join."""
    # The ids of a separate survey start with a space, and a label may be meant for one of them.
    is_padded = "({0} like '0%' or {0} like ' 0%') and regexp_full_match({0}, ' ?[0-9]+')"
    bare = "ltrim({}, ' 0')" if name == "labels" else "regexp_replace({}, '^( ?)0+', '\\1')"
    sides = [(name, key), *others]
    if not any(landed.has(table, is_padded.format(column)) for table, column in sides):
        return
    own, *theirs = (f"select {column} as id from {landed.table(table)}" for table, column in sides)
    pairs = f"""
        with own as ({own}), theirs as (select distinct id from ({" union all ".join(theirs)}))
        select trim(one.id), trim(other.id)
        from (from own except from theirs) as one
        join (from theirs except from own) as other
            on {bare.format("one.id")} = {bare.format("other.id")}
        where regexp_full_match(one.id, ' ?[0-9]+') and trim(one.id) <> trim(other.id)
        order by all limit 1
    """
    for one, another in landed.connection.sql(pairs).fetchall():
        raise SilicError(
            f"{name}: {getattr(landed.settings, name)} has the {key} {one!r}, and {others[-1][0]} "
            f"has {another!r}. Write the ids the same way in both, with their leading zeros."
        )
