"""The columns that each input may have."""

import re
from typing import Literal, NamedTuple

Kind = Literal["id", "term", "time", "number", "flag"]


class Contract(NamedTuple):
    name: str
    required: dict[str, Kind]  # the first is the key, which finds a text file's header
    optional: dict[str, Kind]

    @property
    def columns(self) -> dict[str, Kind]:
        return self.required | self.optional


CONTEXT: dict[str, Kind] = {
    "urban": "flag",
    "population_density": "number",
    "housing_density": "number",
    "transit_distance_m": "number",
    "network_density": "number",
    "residential_share": "number",
    "commercial_share": "number",
    "educational_share": "number",
    "recreational_share": "number",
    "housing_type": "term",
}

TRIPS = Contract(
    "trips",
    {"person_id": "id", "depart_time": "time", "arrive_time": "time", "dest_purpose": "term"},
    {
        "trip_id": "id",
        "origin_purpose": "term",
        "mode": "term",
        "distance_miles": "number",
        "distance_km": "number",
        "origin_lat": "number",
        "origin_lon": "number",
        "dest_lat": "number",
        "dest_lon": "number",
    },
)
PERSONS = Contract(
    "persons",
    {"person_id": "id"},
    {
        "household_id": "id",
        "is_primary": "flag",
        "weight": "number",
        "home_zone": "id",
        "home_lat": "number",
        "home_lon": "number",
        **CONTEXT,
    },
)
ZONES = Contract("zones", {"zone_id": "id"}, CONTEXT)
BUILD_INPUTS = (TRIPS, PERSONS, ZONES)


def plain_name(name: str) -> str:
    """A column's name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())
