"""Erase people from the tables and the LLM cache, and keep them out of later builds."""

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from silic.inputs.quoting import identifier
from silic.llm.cache import cache_path, open_cache
from silic.project import OUR_TABLES
from silic.settings import Settings
from silic.warehouse.opening import open_database

_LIST = "silic_forgotten"
# A person's rows in these inputs, and in the tables made of them.
_INPUTS = ("trips", "points", "persons", "labels", "panel_trips", "panel_persons")


def drop_forgotten(connection: DuckDBPyConnection, schema: tuple[str, str]) -> None:
    listed = identifier(*schema, _LIST)
    connection.execute(f"create table if not exists {listed} (id_digest text primary key)")
    if connection.sql(f"from {listed} limit 1").fetchall():
        for name in _INPUTS:
            table = identifier(*schema, f"silic_input__{name}")
            # Each id is digested once, and not once a row.
            connection.execute(f"""
                delete from {table} where person_id in (
                    from (select distinct person_id from {table})
                    where sha256(person_id) in (from {listed})
                )
            """)


def forget(settings: Settings, ids: Sequence[str]) -> str:
    """Returns what was done, and what is left for the user to do."""
    ids = sorted({person.strip() for person in ids})
    # A person of the separate survey has a leading space in the working tables.
    spellings = [*ids, *(f" {person}" for person in ids)]
    with open_database(settings.database, read_only=False) as (connection, schemas):
        found: set[str] = set()
        caches = {cache_path(settings)}
        connection.begin()
        for schema in schemas:
            found |= _forget_in(connection, schema, spellings)
            caches |= _caches_used(connection, schema)
        connection.commit()
        connection.execute("force checkpoint")
    n_answers = sum(_forget_answers(path, spellings) for path in caches if path.is_file())
    unknown = [person for person in ids if person not in found]
    return "\n".join(
        [
            f"Removed {len(found):,} of {len(ids):,} people from every table, and {n_answers:,} "
            "answers from the LLM cache. Later builds leave all of these ids out.",
            *[f"Not in the tables: {', '.join(unknown[:20])}."] * bool(unknown),
            "Still to do:",
            "- Delete their rows from your own inputs, and from exports, backups and your models.",
            "- Build again: zone_demographics and travel_by_group still count them.",
            "- Train again any model that learned from their labels (silic train, --save-model).",
            "- DuckDB keeps deleted bytes in its file until it reuses them. To be rid of those,",
            "  copy the tables to a new file with COPY FROM DATABASE, and delete the old one.",
            *["- Ask your LLM provider about the prompts that it keeps."] * bool(n_answers),
        ]
    )


def _forget_in(connection: DuckDBPyConnection, schema: str, ids: list[str]) -> set[str]:
    listed = identifier(schema, _LIST)
    connection.execute(f"create table if not exists {listed} (id_digest text primary key)")
    connection.execute(
        f"insert or ignore into {listed} select distinct sha256(trim(unnest(?)))", [ids]
    )
    columns = connection.execute(
        """
        select table_name, list(column_name)
        from duckdb_columns() semi join duckdb_tables() using (table_oid)
        where database_name = current_database() and schema_name = ?
        group by table_name
        """,
        [schema],
    ).fetchall()
    found: set[str] = set()
    for table, names in columns:
        if not re.fullmatch(OUR_TABLES, table):
            continue
        if table == "input_problems":
            key, others = "id", "input not in ('zones', 'zone_shares', 'transit_stops')"
        elif "person_id" in names:
            key, others = "person_id", "true"
        else:
            continue
        rows = f"from {identifier(schema, table)} where cast({key} as text) in $ids and {others}"
        present = connection.execute(f"select distinct cast({key} as text) {rows}", {"ids": ids})
        found |= {person.strip() for (person,) in present.fetchall()}
        connection.execute(f"delete {rows}", {"ids": ids})
    connection.execute(f"""
        update {identifier(schema, "silic_build")} set
            n_people = (select count(*) from {identifier(schema, "person_attributes")}),
            n_trips = (select count(*) from {identifier(schema, "silic_trip_rows")})
    """)
    return found


def _caches_used(connection: DuckDBPyConnection, schema: str) -> set[Path]:
    try:
        used = f"select distinct llm_cache from {identifier(schema, 'silic_runs')}"
        return {Path(path) for (path,) in connection.sql(used).fetchall() if path}
    except duckdb.CatalogException:
        return set()


def _forget_answers(path: Path, ids: list[str]) -> int:
    with open_cache(path) as cache:
        return cache.forget(ids)
