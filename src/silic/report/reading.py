"""Gather the report's facts from a built database. People are aggregated or sampled in SQL."""

import json
from typing import Any

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection

from silic.attributes.model import load_model, probability_column
from silic.errors import SilicError
from silic.inputs.contract import CONTEXT
from silic.inputs.quoting import identifier
from silic.irl.diaries import Diaries
from silic.irl.mdp import ACTIVITIES, N_HOURS
from silic.irl.visits import visitation
from silic.privacy import MIN_PEOPLE
from silic.report.facts import Activity, Count, Facts, Measured, Row
from silic.report.measuring import measure, without_small

_SAMPLED_DIARIES = 3000
_DIARIES_AT_ONCE = 500
_SAMPLED_LABELS = 20_000


def read_facts(connection: DuckDBPyConnection) -> Facts:
    try:
        return _read(connection)
    except duckdb.CatalogException as error:
        reason = str(error).splitlines()[0]
        raise SilicError(f"The database holds no whole build. Run silic run. ({reason})") from None


def _read(connection: DuckDBPyConnection) -> Facts:
    def fetch(query: str) -> list[Any]:
        return connection.execute(query).fetchall()

    builds = _rows(connection, "from silic_build")
    if not builds:
        raise SilicError("The last build did not finish. Run silic run again.")
    build = builds[0] | {"settings": json.loads(builds[0]["settings"])}
    classes, seed = json.loads(build["classes"]), int(build["settings"].get("seed", 0))
    optional = ["mean_trip_miles", *CONTEXT]
    shares_known = ", ".join(f"count({name}) / count(*)" for name in optional)
    n_diaries, median_days, *coverage = fetch(
        f"select count(*), median(n_days), {shares_known} from person_features"
    )[0]
    is_group = n_diaries >= MIN_PEOPLE
    statuses = "select status, count(*) from person_attributes group by all order by 2 desc, 1"
    problems = """
        select input, reason, action, count(*), count(distinct id)
        from input_problems group by all order by 4 desc, 1, 2, 3
    """
    methods = "select method, count(*) from person_attributes where status = 'ok' group by all"
    shapes = "select zone_id, list(polygon) from int_silic__zone_shapes group by all order by 1"
    activities, n_sampled = _activities(connection, build["settings"].get("model"), seed)
    n_cells, n_hidden = fetch("select count(*), count_if(suppressed) from travel_by_group")[0]
    reasons, counts = zip(*fetch(statuses), strict=True)
    return Facts(
        build=build,
        classes=classes,
        methods=dict(sorted(fetch(methods))),
        statuses=[
            Count((n,), c) for n, c in zip(reasons, without_small(list(counts)), strict=True)
        ],
        problems=[
            # Rows that have no id are of nobody.
            Count(tuple(names), None if 0 < n_ids < MIN_PEOPLE else n)
            for *names, n, n_ids in fetch(problems)
        ],
        median_days=median_days if is_group else None,
        coverage=dict(zip(optional, coverage, strict=True)) if is_group else {},
        activities=activities,
        n_sampled=n_sampled,
        shares=_rows(connection, "from zone_demographics"),
        travel=_rows(connection, "from travel_by_group where zone_id is null"),
        n_travel_cells=n_cells,
        n_hidden_travel_cells=n_hidden or 0,
        shapes=dict(fetch(shapes)),
        measured=_measured(connection, classes, seed),
    )


def _rows(connection: DuckDBPyConnection, query: str) -> list[Row]:
    return connection.sql(query).to_arrow_table().to_pylist()


def _activities(
    connection: DuckDBPyConnection, model: str | None, seed: int
) -> tuple[list[Activity], int]:
    people = connection.execute(f"""
        with chosen as (
            select person_id from person_rewards where reward_model = 'hourly'
            order by hash(person_id, {seed}), person_id limit {_SAMPLED_DIARIES}
        ),
        diaries as (
            select person_id, list(activities order by day) as days
            from activity_days join chosen using (person_id) group by person_id
        )
        select days, theta from person_rewards join diaries using (person_id)
        where reward_model = 'hourly' order by person_id
    """).fetchall()
    if len(people) < MIN_PEOPLE:
        return [], 0
    prior = load_model(model).prior
    observed, fitted = np.zeros((2, len(people), N_HOURS, len(ACTIVITIES)))
    for start in range(0, len(people), _DIARIES_AT_ONCE):
        rows = slice(start, start + _DIARIES_AT_ONCE)
        days, theta = zip(*people[rows], strict=True)
        visits = visitation(Diaries.from_text(days), prior, np.array(theta, np.float64))
        observed[rows], fitted[rows] = (N_HOURS * own.sum(axis=3) for own in visits)
    return [
        Activity(name, *(own[:, :, code].mean(axis=0).tolist() for own in (observed, fitted)))
        for code, name in enumerate(ACTIVITIES)
        if observed[:, :, code].any(axis=1).sum() >= MIN_PEOPLE
    ], len(people)


def _measured(
    connection: DuckDBPyConnection, classes: dict[str, list[str]], seed: int
) -> dict[str, Measured]:
    labelled = connection.table("int_silic__labels").columns
    has_households = "household_id" in connection.table("person_attributes").columns
    household = "coalesce(people.household_id, person_id)" if has_households else "person_id"
    measured = {}
    for attribute in (name for name in classes if name in labelled):
        names = classes[attribute]
        columns = [f"people.{identifier(probability_column(attribute, name))}" for name in names]
        query = f"""
            select
                list_position(?, labels.{identifier(attribute)}) - 1 as label,
                hash({household}) as household,
                {", ".join(columns)}
            from person_attributes as people join int_silic__labels as labels using (person_id)
            where list_contains(?, labels.{identifier(attribute)}) and {columns[0]} is not null
            order by hash({household}, {seed}), person_id limit {_SAMPLED_LABELS}
        """
        labels, households, *chances = connection.execute(query, [names] * 2).fetchnumpy().values()
        own = measure(np.array(labels), np.array(chances, float).T, np.array(households), seed)
        if own:
            measured[attribute] = own
    return measured
