"""Copies of a survey's people with poorer purposes: blurred, or hidden and then inferred."""

from typing import Any

import duckdb
import pyarrow as pa

from silic.inputs.contract import CONTEXT
from silic.purposes.learning import fit_purposes
from silic.purposes.model import PurposeModel
from silic.stages import person_offsets

# Each is a way in which users' purposes are poorer than a survey's: SQL for the poorer purpose.
_SOME_UNKNOWN = "if({purpose} in ('home', 'work') or {draw} >= 25, {purpose}, 'other')"
_HOME_AND_WORK = "if({purpose} in ('home', 'work'), {purpose}, 'other')"
_WITH_SCHOOL = "if({purpose} in ('home', 'work', 'school'), {purpose}, 'other')"
_ACTIVITIES = "(select activity from silic_activities where purpose = {purpose})"
BLURS = (_SOME_UNKNOWN, _SOME_UNKNOWN, _SOME_UNKNOWN, _HOME_AND_WORK, _WITH_SCHOOL, _ACTIVITIES)
# Copies with inferred purposes. They differ in the features that training hides.
N_INFERRED_COPIES = 3
# Visit 0 is the place before a person's first trip.
_VISITS = """
    with unknown as (
        select row_digest from stg_silic__trips where unknown_dest_purpose is not null
    ),
    trips as (
        select
            *, elapsed_seconds as travel_seconds,
            if(row_digest in (from unknown), null, dest_purpose) as purpose
        from int_silic__legs
    ),
    visits as (
        select
            person_id, trip_number as number, row_digest, purpose, travel_seconds, metres,
            departure + coalesce(travel_seconds, 0) as arrival, next_departure as leaving
        from trips
        union all by name
        select person_id, 0 as number, origin_purpose as purpose, departure as leaving
        from trips where trip_number = 1
    )
    select
        visits.*, 0 as place,
        dense_rank() over (order by coalesce('h' || household_id, 'p' || person_id)) as household
    from visits join int_silic__people using (person_id)
    order by person_id, number
"""


def learn_purposes(
    connection: duckdb.DuckDBPyConnection, default: PurposeModel, seed: int
) -> tuple[PurposeModel, dict[str, Any]]:
    """Also make `inferred_trips`: the survey as it would be with only home stated."""
    visits = pa.concat_batches(connection.sql(_VISITS).to_arrow_table().to_batches())
    household = visits["household"].to_numpy()
    model, inferred, score = fit_purposes(visits, person_offsets(visits), household, seed, default)
    ids = visits.select(["person_id", "number", "row_digest"])
    connection.register("inferred", pa.table(ids.append_column("purpose", inferred)))
    connection.execute("""
        create table inferred_trips as
        select
            person_id, row_digest, purpose as inferred_dest,
            lag(purpose) over (partition by person_id order by number) as inferred_origin
        from inferred
        qualify number > 0
    """)
    return model, score


def copy_people(connection: duckdb.DuckDBPyConnection, seed: int) -> None:
    """Make a copy of each labelled person as they are, for each of BLURS, and as inferred."""
    ends = []
    for copy, blur in enumerate(["{purpose}", *BLURS]):
        draw = f"md5_number_lower(concat({seed}, {copy}, person_id, depart_time)) % 100"
        origin, dest = (
            blur.format(purpose=f"{end}_purpose", draw=draw) for end in ("origin", "dest")
        )
        ends.append((f"case when origin_purpose is not null then {origin} end", dest))
    ends += [("inferred_origin", "inferred_dest")] * N_INFERRED_COPIES
    copies = [
        f"""
            select
                '{copy} ' || person_id as person_id, depart_time, arrive_time, mode,
                coalesce(distance_miles, metres / 1609.344) as distance_miles,
                {origin} as origin_purpose, {dest} as dest_purpose
            from (
                select * replace (coalesce(dest_purpose, 'other') as dest_purpose)
                from stg_silic__trips
            )
            join (select row_digest, metres from int_silic__legs) using (row_digest)
            join inferred_trips using (person_id, row_digest)
            semi join int_silic__labels using (person_id)
            where left_out is null
        """
        for copy, (origin, dest) in enumerate(ends)
    ]
    connection.execute(f"create table training_trips as {' union all '.join(copies)}")
    connection.execute(f"""
        create table training_persons as
        select
            people.household_id, people.weight, {", ".join(f"homes.{name}" for name in CONTEXT)},
            labels.* exclude (person_id),
            copy || ' ' || person_id as person_id, copy > {len(BLURS)} as is_inferred,
            copy in (0, {len(BLURS) + 1}) as is_original,
            dense_rank() over (order by person_id) as person,
            dense_rank() over (order by coalesce('h' || household_id, 'p' || person_id))
                as household
        from int_silic__people as people
        join int_silic__homes as homes using (person_id)
        join int_silic__labels as labels using (person_id)
        cross join range({len(copies)}) as copies (copy)
    """)
