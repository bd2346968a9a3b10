"""Send a separate survey's people through the same models as everybody else.

Their ids gain a leading space, which no landed id has, and the marts leave such ids out.
"""

from typing import TYPE_CHECKING

from silic.inputs.contract import CONTEXT, PERSONS, TRIP_ENDS, TRIPS

if TYPE_CHECKING:
    from silic.warehouse.landed import Landed

_KEY = ["unreadable", "row_ordinal"]


def add_panel_survey(landed: "Landed") -> None:
    if landed.settings.panel_trips:
        # An id that is in both is the survey's: the two sets of ids need not mean the same people.
        landed.connection.execute(f"""
            update {landed.table("labels")} set person_id = ' ' || person_id
            where person_id in (select person_id from {landed.table("panel_trips")})
        """)
        _append(landed, "trips", _trip_columns(landed))
        _append(landed, "persons", _person_columns(landed))
    for name in ("panel_trips", "panel_persons"):
        landed.connection.execute(f"drop table {landed.table(name)}")


def _append(landed: "Landed", name: str, columns: list[str]) -> None:
    landed.connection.execute(f"""
        insert into {landed.table(name)} by name
        select
            ' ' || person_id as person_id,
            -- The columns that are kept shape the person's results, so they are in the digest.
            cast(hash(row_digest, '{" ".join(columns)}') >> 1 as bigint) as row_digest,
            {", ".join([*columns, *_KEY])}
        from {landed.table(f"panel_{name}")}
        where person_id is not null
    """)


def _trip_columns(landed: "Landed") -> list[str]:
    """What the main input lacks is left out, so that nothing is learned from it."""
    own = set(landed.own_columns["trips"])
    columns = [*TRIPS.times, *(f"{name}_offset" for name in TRIPS.times), *TRIP_ENDS]
    if landed.settings.points or own & {"distance_miles", "distance_km", "dest_lat"}:
        columns += ["distance_miles", "distance_km"]
    if "mode" in own:
        columns += ["mode"]
    return [*columns, "origin_purpose", "dest_purpose"]


def _person_columns(landed: "Landed") -> list[str]:
    own = {*landed.own_columns["persons"], *landed.own_columns["zones"]}
    if landed.settings.transit_stops:
        own.add("transit_distance_m")
    return [n for n in PERSONS.optional if n in own or n not in CONTEXT]
