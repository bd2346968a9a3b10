"""Erase people from the tables and the LLM cache, and keep them out of later builds."""

import re
from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from silic.errors import SilicError
from silic.inputs.quoting import identifier
from silic.llm.cache import cache_path, open_cache
from silic.project import MARTS, MARTS_OF_FORMAT_1, OUR_TABLES
from silic.settings import Settings
from silic.warehouse.opening import open_database

# A person's rows in these inputs, and in the tables made of them.
_INPUTS = ("trips", "points", "persons", "labels", "panel_trips", "panel_persons")


def _list_of_forgotten(connection: DuckDBPyConnection, schema: tuple[str, ...]) -> str:
    listed = identifier(*schema, "silic_forgotten")
    connection.execute(f"create table if not exists {listed} (id_digest text primary key)")
    return listed


def drop_forgotten(connection: DuckDBPyConnection, schema: tuple[str, str]) -> None:
    listed = _list_of_forgotten(connection, schema)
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
    caches = {cache_path(settings)}
    if settings.engine == "spark":
        from silic.engines import spark_folder

        found = spark_folder.forget(settings, ids)
        caches |= spark_folder.caches_used(settings)
    else:
        with open_database(settings.database, read_only=False, is_built=False) as connection:
            connection.begin()
            found = _forget_in(connection, spellings)
            caches |= _caches_used(connection)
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


def _tables(connection: DuckDBPyConnection) -> list[tuple[str, str, str, list[str]]]:
    """Each table of a schema that silic has built in: its schema, name, model and columns."""
    tables = connection.sql("""
        select schema_name, table_name, list(column_name)
        from duckdb_columns() semi join duckdb_tables() using (table_oid)
        where database_name = current_database()
        group by all
    """).fetchall()
    # SQLMesh keeps every version of a model, as sqlmesh__main.main__<model>__<version>.
    named = [
        (schema, table, re.sub(r"^main__|__\d+(__\w+)?$", "", table), columns)
        for schema, table, columns in tables
    ]
    ours = {s for s, _, model, _ in named if model in ("silic_input__trips", "stg_silic__settings")}
    return [table for table in named if table[0] in ours]


def _forget_in(connection: DuckDBPyConnection, ids: list[str]) -> set[str]:
    tables, found = _tables(connection), set[str]()
    if not tables:
        raise SilicError("silic has built nothing in that database. Name the one that it uses.")
    has_all_marts = any("started_at" in own for *_, model, own in tables if model == "silic_build")
    for schema, table, model, columns in tables:
        if model == "silic_input__trips":
            listed = _list_of_forgotten(connection, (schema,))
            digests = "select distinct sha256(trim(person)) from unnest(?) as ids (person)"
            connection.execute(f"insert or ignore into {listed} {digests}", [ids])
        is_users = model in MARTS and model not in MARTS_OF_FORMAT_1 and not has_all_marts
        key = (
            "id" if "reason" in columns and "id" in columns and "problems" in model else "person_id"
        )
        if re.fullmatch(OUR_TABLES, model) and key in columns and not is_users:
            rows = f"from {identifier(schema, table)} where cast({key} as text) in $ids"
            rows += " and input not like 'zone%'" if key == "id" else ""
            present = connection.execute(
                f"select distinct cast({key} as text) {rows}", {"ids": ids}
            )
            found |= {person.strip() for (person,) in present.fetchall()}
            connection.execute(f"delete {rows}", {"ids": ids})
    return found


def _caches_used(connection: DuckDBPyConnection) -> set[Path]:
    return {
        Path(path)
        for schema, table, model, columns in _tables(connection)
        if model in ("silic_runs", "stg_silic__settings") and "llm_cache" in columns
        for (path,) in connection.sql(
            f"select llm_cache from {identifier(schema, table)}"
        ).fetchall()
        if path
    }


def _forget_answers(path: Path, ids: list[str]) -> int:
    with open_cache(path) as cache:
        return cache.forget(ids)
