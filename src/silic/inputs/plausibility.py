"""Stop when trips or points can each be read, but together are not what their columns say."""

from typing import NamedTuple

from duckdb import DuckDBPyRelation

from silic.errors import SilicError
from silic.inputs.aliases import aliases
from silic.inputs.checks import Counts
from silic.inputs.contract import HALVES, PERSONS, Contract, plain_name
from silic.inputs.quoting import identifier
from silic.settings import name_setting

# Fewer rows may show an odd pattern by chance.
_ENOUGH_ROWS = 20
_HOURS = "least(greatest(epoch_us(arrive_time) - epoch_us(depart_time), 0) / 3.6e9, 24)"


class _Table(NamedTuple):
    rows: DuckDBPyRelation
    counts: Counts
    given: str

    def has(self, condition: str) -> bool:
        return bool(self.rows.filter(condition).limit(1).fetchall())

    def share(self, condition: str) -> float:
        return _one(self.rows.filter(condition), "count(*)") / self.counts.rows


def check_plausible(rows: DuckDBPyRelation, counts: Counts, contract: Contract, given: str) -> None:
    table, is_trips = _Table(rows, counts, given), contract.family == "trips"
    if is_trips:
        _check_ids_span_households(table)
    if not contract.times or counts.rows < _ENOUGH_ROWS:
        return
    if 2 * counts.values["person_id"] < counts.rows:
        raise SilicError(
            f"most of column person_id of {given} is blank. Give each row its person's id, "
            "not only the first of their rows."
        )
    _check_clock(table, contract.times[0])
    if is_trips:
        _check_speeds(table)
        _check_not_stays(table)


def _one(rows: DuckDBPyRelation, measure: str) -> float:
    return rows.aggregate(measure).fetchall()[0][0] or 0


def _check_ids_span_households(table: _Table) -> None:
    """Many surveys number people within each household, which would merge every first person."""
    names = {plain_name(name) for name in ("household_id", *aliases(PERSONS, "household_id"))}
    for name in [name for name in table.rows.columns if plain_name(name) in names][:1]:
        people = table.rows.filter("person_id is not null").aggregate(
            f"count(distinct {identifier(name)}) as n", "person_id"
        )
        if _one(people, "avg(n)") >= 2:
            raise SilicError(
                f"column person_id of {table.given} repeats from one {name} to the next. "
                "Join the two into an id that only one person has."
            )


def _check_clock(table: _Table, name: str) -> None:
    column, hour = f"column {name} of {table.given}", f"hour({name})"
    is_past_59 = rf"regexp_matches(unreadable, '{name}: [^;]*\d:[6-9]\d')"
    if table.counts.unreadable and table.share(is_past_59) > 0.1:
        raise SilicError(
            f"{column} has times whose minutes pass 59. If they count minutes after midnight, "
            "write them as 08:15."
        )
    # Even the earliest shifts seldom set out before three, and never without an evening.
    is_morning = not table.has(f"{hour} not between 1 and 12")
    if is_morning and min(table.share(f"{hour} <= 2"), table.share(f"{hour} >= 7")) > 0.05:
        raise SilicError(
            f"{column} has only hours from 1 to 12. Write them on the 24-hour clock, or name the "
            f"column of AM and PM in {name_setting('columns')}: {{{HALVES[name]}: your_column}}."
        )


def _check_speeds(table: _Table) -> None:
    for name in ("distance_miles", "distance_km"):
        n_given = table.counts.values[name]
        is_too_fast = f"arrive_time > depart_time and {name} > 1500 * {_HOURS}"
        if n_given and 2 * table.share(is_too_fast) > n_given / table.counts.rows:
            raise SilicError(
                f"most of column {name} of {table.given} is too far for the trip's time, as if in "
                "metres or feet. Convert it."
            )


def _check_not_stays(table: _Table) -> None:
    if _one(table.rows, f"avg({_HOURS})") < 2:
        return
    span = "(epoch_us(max(arrive_time)) - epoch_us(min(depart_time))) / 3.6e9"
    people = table.rows.aggregate(f"count(*) as n, sum({_HOURS}) / ({span}) as busy", "person_id")
    if _one(people.filter("n >= 3"), "median(busy)") > 0.7:
        raise SilicError(
            f"the rows of {table.given} fill most of each person's time, so they seem to be "
            "activities. Give the trips between them: each departs when one activity ends, and "
            "arrives when the next starts."
        )
