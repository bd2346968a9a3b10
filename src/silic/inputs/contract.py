"""The columns that each input may have."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple
from unicodedata import normalize

Kind = Literal[
    "id",
    "term",
    "time",
    "number",
    "degrees",
    "share",
    "flag",
    "attribute",
    "class",
    "unit",
    "polygon",
]


class Contract(NamedTuple):
    name: str  # the setting that gives the input
    required: dict[str, Kind]
    optional: dict[str, Kind]
    family: str = ""  # what the rows are, which another name does not change
    classes: Mapping[str, Sequence[str]] = {}

    @property
    def columns(self) -> dict[str, Kind]:
        return self.required | self.optional

    @property
    def times(self) -> list[str]:
        return [name for name, kind in self.columns.items() if kind == "time"]

    @property
    def places(self) -> list[tuple[str, str]]:
        """The latitude and longitude columns, in pairs."""
        return [(n, n.removesuffix("lat") + "lon") for n in self.columns if self._is_latitude(n)]

    @property
    def mappable(self) -> dict[str, Kind]:
        """What the setting `columns` may map: the columns, and the parts of each time."""
        dates = [DATES[name] for name in self.times] + ["date"] * (len(self.times) > 1)
        halves = [HALVES[name] for name in self.times]
        return self.columns | dict.fromkeys(dates, "time") | dict.fromkeys(halves, "term")

    def _is_latitude(self, name: str) -> bool:
        return self.columns[name] == "degrees" and name.endswith("lat")


# The column that holds a time's date, or its AM or PM, where they are apart.
DATES = {"depart_time": "depart_date", "arrive_time": "arrive_date", "tracked_at": "date"}
HALVES = {"depart_time": "depart_ampm", "arrive_time": "arrive_ampm", "tracked_at": "ampm"}
TRIP_ENDS: dict[str, Kind] = {
    "origin_lat": "degrees",
    "origin_lon": "degrees",
    "dest_lat": "degrees",
    "dest_lon": "degrees",
}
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
    {"person_id": "id", "depart_time": "time", "arrive_time": "time"},
    {
        "dest_purpose": "term",  # needed unless all of TRIP_ENDS are given
        "trip_id": "id",
        "origin_purpose": "term",
        "mode": "term",
        "distance_miles": "number",
        "distance_km": "number",
        **TRIP_ENDS,
    },
    "trips",
)
POINTS = Contract(
    "points",
    {"person_id": "id", "tracked_at": "time", "lat": "degrees", "lon": "degrees"},
    {"accuracy_m": "number"},
    "points",
)
PERSONS = Contract(
    "persons",
    {"person_id": "id"},
    {
        "household_id": "id",
        "is_primary": "flag",
        "weight": "number",
        "home_zone": "id",
        "home_lat": "degrees",
        "home_lon": "degrees",
        **CONTEXT,
    },
    "persons",
)
ZONES = Contract(
    "zones",
    {"zone_id": "id"},
    {**CONTEXT, "adult_population": "number", "polygon": "polygon"},
    "zones",
)
TRANSIT_STOPS = Contract("transit_stops", {"lat": "degrees", "lon": "degrees"}, {}, "transit_stops")
POIS = Contract("pois", {"lat": "degrees", "lon": "degrees", "category": "term"}, {}, "pois")
ZONE_SHARES = Contract(
    "zone_shares",
    {"zone_id": "id", "attribute": "attribute", "class": "class", "share": "share"},
    {"unit": "unit"},
    "zone_shares",
)


def labels_contract(classes: Mapping[str, Sequence[str]]) -> Contract:
    """Labels, with a column for each attribute that lands as one of its classes or null."""
    return Contract(
        "labels", {"person_id": "id"}, dict.fromkeys(classes, "class"), "labels", classes
    )


def zone_shares_contract(classes: Mapping[str, Sequence[str]]) -> Contract:
    """Zone shares whose attributes and classes land under their declared names."""
    return ZONE_SHARES._replace(classes=classes)


def plain_name(name: str) -> str:
    """A column's name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", name).casefold())
