"""The setting `format`: find a survey's files, join them, and leave out its children."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from silic.errors import SilicError
from silic.inputs.contract import plain_name
from silic.inputs.files import find_files, is_folder, list_folder
from silic.inputs.presets import nhts, psrc
from silic.inputs.quoting import identifier
from silic.inputs.source import Source, Wanted
from silic.inputs.sources import file_sources
from silic.inputs.workspace import Workspace


class Survey(Protocol):
    """A module that gives SQL for the contract's columns from a survey's own."""

    FILES: dict[str, str]  # a pattern for the name of each table's file

    @property
    def HOUSEHOLD(self) -> tuple[str, ...]: ...
    @property
    def PERSON(self) -> tuple[str, ...]: ...
    def is_survey(self, source: Source) -> bool: ...
    def person_id(self, source: Source) -> str: ...
    def is_child(self, source: Source) -> str: ...
    def trips(self, source: Source) -> dict[str, str]: ...
    def persons(self, source: Source) -> dict[str, str]: ...
    def labels(self, source: Source) -> dict[str, str]: ...


SURVEYS: dict[str, Survey] = {"nhts": nhts, "psrc": psrc}
# The survey's table that each input comes from.
TABLES = {"trips": "trips", "persons": "persons", "labels": "persons"}


def survey_files(survey: str, given: str) -> dict[str, str]:
    """The values of `trips`, `persons` and `labels`, from a survey's folder, zip or trip file.

    A trip file with no person file beside it, like a table or a glob, gives only `trips`.
    """
    path = Path(given).expanduser()
    if path.suffix.lower() == ".zip":
        return dict.fromkeys(TABLES, given)
    if not path.exists():
        return {"trips": given}
    found = {}
    for name, table in TABLES.items():
        files = pick_files(SURVEYS[survey], table, _around(path))
        if name == "trips" and not is_folder(path):
            found[name] = given
        elif files:
            found[name] = str(files[0])
    if "trips" not in found:
        raise SilicError(
            f"{given} holds no trip file of the survey {survey}. Keep the names that its files "
            "were published under, or name the trip file."
        )
    return found


def pick_files(survey: Survey, table: str, paths: list[Path]) -> list[Path]:
    """The table's file, if it is among these."""
    files = [path for path in paths if re.search(survey.FILES[table], path.name.lower())]
    if len(files) > 1:
        raise SilicError(
            f"{files[0]} and {files[1]} could each be the survey's {table}. "
            "Keep one release in a folder."
        )
    return files


def with_survey(
    workspace: Workspace, source: Source, survey: Survey, family: str, given: str
) -> Source:
    """Rows that are not the survey's stay as they are, so other inputs need not be."""
    if not survey.is_survey(source):
        return source
    if not source.find(*survey.PERSON):
        source.require(survey.PERSON[0])
    is_child = survey.is_child(source)
    if family != "trips":
        if households := _other_table(workspace, survey, "households", given):
            source = _joined(source, households, lambda rows: rows.text(*survey.HOUSEHOLD))
    elif persons := _other_table(workspace, survey, "persons", given):
        children = f"select {survey.person_id(persons)} from {persons.sql}"
        is_child = f"{survey.person_id(source)} in ({children} where {survey.is_child(persons)})"
    read = {"trips": survey.trips, "persons": survey.persons, "labels": survey.labels}[family]
    ids = {"person_id": survey.person_id(source), "household_id": source.text(*survey.HOUSEHOLD)}
    adults = f"(from {source.sql} where ({is_child}) is not true)"
    return source.deriving(ids | read(source))._replace(sql=adults)


def _around(path: Path) -> list[Path]:
    return list_folder(path) if is_folder(path) else list_folder(path.parent, deep=False)


def _other_table(workspace: Workspace, survey: Survey, table: str, given: str) -> Source | None:
    path = Path(given).expanduser()
    if not path.exists():
        return None
    holders = [path] if path.suffix.lower() == ".zip" else pick_files(survey, table, _around(path))
    files = [
        file
        for holder in holders
        for file in find_files(
            workspace, str(holder), lambda paths: pick_files(survey, table, paths)
        )
    ]
    wanted = Wanted(table, {plain_name(name): "id" for name in (*survey.HOUSEHOLD, *survey.PERSON)})
    found = file_sources(workspace, files, wanted)
    return found[0] if found and found[0].find(*survey.HOUSEHOLD) else None


def _joined(source: Source, other: Source, key: Callable[[Source], str]) -> Source:
    """Add the other's columns that the source lacks. A key that repeats there adds no row."""
    own = {plain_name(name) for _, name in source.columns}
    added = [column for column in other.columns if plain_name(column[1]) not in own]
    renamed = "".join(f", {identifier(old)} as _other_{n}" for n, (old, _) in enumerate(added))
    sql = f"""(
        from {source.sql} left join (
            from (select distinct {key(other)} as _key {renamed} from {other.sql})
            qualify count(*) over (partition by _key) = 1
        ) on {key(source)} = _key
    )"""
    columns = [(f"_other_{number}", name) for number, (_, name) in enumerate(added)]
    return source._replace(sql=sql, columns=source.columns + columns)
