"""The person stage for visits: places, the home, missing purposes, zones and transit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from silic.arrays import as_floats
from silic.gps.geography import TransitStops, Zones
from silic.gps.places import find_places
from silic.purposes.model import PurposeModel
from silic.purposes.pois import Pois
from silic.stages import person_offsets

PLACES = pa.schema(
    {
        "person_id": pa.string(),
        "number": pa.int32(),
        "row_digest": pa.int64(),
        "place_id": pa.int32(),
        "purpose": pa.string(),
        "origin_purpose": pa.string(),
        "previous_purpose": pa.string(),
        "is_inferred": pa.bool_(),
        "zone_id": pa.string(),
        "origin_zone_id": pa.string(),
        "has_home": pa.bool_(),
        "home_zone": pa.string(),
        "transit_distance_m": pa.float64(),
    }
)


@dataclass
class Surroundings:
    """Tables that travel to every worker. Each builds its own indexes of them."""

    polygons: pa.Table  # zone_id, polygon
    landmarks: pa.Table  # lat, lon, and purpose, which is null for a transit stop

    @cached_property
    def zones(self) -> Zones | None:
        return Zones(*self.polygons.columns) if len(self.polygons) else None

    @cached_property
    def stops(self) -> TransitStops | None:
        stops = self.landmarks.filter(self.landmarks["purpose"].is_null())
        return TransitStops(stops["lat"], stops["lon"]) if len(stops) else None

    @cached_property
    def pois(self) -> Pois | None:
        pois = self.landmarks.filter(self.landmarks["purpose"].is_valid())
        return Pois(pois["lat"], pois["lon"], pois["purpose"].to_numpy()) if len(pois) else None


def place_people(visits: pa.RecordBatch, model: PurposeModel, around: Surroundings) -> pa.Table:
    """Rows of `int_silic__visits` to a row for each number. The first also describes the home."""
    offsets = person_offsets(visits)
    places = find_places(visits, offsets)
    stated = visits["purpose"]
    marked = pa.RecordBatch.from_pydict(
        dict(zip(visits.schema.names, visits.columns, strict=True))
        | {"place": places.place, "purpose": pc.if_else(places.is_home, "home", stated)}
    )
    purposes = model.infer(marked, offsets, around.pois)

    rows = np.arange(len(visits))
    person = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    is_first = rows == offsets[person]
    # A home that the user gave decides the context, wherever the person sleeps.
    given = [visits[name].take(offsets[:-1]) for name in ("home_lat", "home_lon")]
    home = [
        pc.coalesce(own, pa.array(found, from_pandas=True))
        for own, found in zip(given, (places.home_lat, places.home_lon), strict=True)
    ]
    # With neither a home nor any stated purpose, every purpose would be a guess.
    is_known = places.is_home | stated.is_valid().to_numpy(zero_copy_only=False)
    of_home = {"has_home": pa.array(np.logical_or.reduceat(is_known, offsets[:-1]))}
    is_origin = visits["is_origin"].to_numpy(zero_copy_only=False)
    # A day's hours have no place for an unrecorded trip, so such an origin counts only overnight.
    is_passed_over = is_origin & ~visits["is_overnight"].to_numpy(zero_copy_only=False)
    columns = {
        **{name: visits[name] for name in ("person_id", "number", "row_digest")},
        "place_id": pa.array(places.place, mask=places.place == 0),
        "purpose": purposes,
        "origin_purpose": purposes.take(pa.array(rows - 1, mask=is_first)),
        "previous_purpose": purposes.take(
            pa.array(rows - 1 - np.roll(is_passed_over, 1), mask=is_first)
        ),
        "is_inferred": stated.is_null(),
    }
    if around.zones:
        columns["zone_id"], columns["origin_zone_id"] = _locate_ends(visits, around.zones)
        of_home["home_zone"] = around.zones.locate(*home)
    if around.stops:
        of_home["transit_distance_m"] = pa.array(around.stops.distance_m(*home), from_pandas=True)
    firsts = pa.array(person, mask=~is_first)
    columns |= {name: values.take(firsts) for name, values in of_home.items()}
    arrays = [columns.get(name, pa.nulls(len(rows))) for name in PLACES.names]
    return pa.table(arrays, PLACES.names).cast(PLACES).filter(~is_origin)


def _locate_ends(visits: pa.RecordBatch, zones: Zones) -> tuple[pa.Array, pa.Array]:
    """The zones of each visit, and of the start of the trip there."""
    lat, lon, origin_lat, origin_lon = (
        as_floats(visits[name]) for name in ("lat", "lon", "origin_lat", "origin_lon")
    )
    here = zones.locate(lat, lon)
    # Most trips start at the very spot where the last one ended.
    before = np.arange(len(visits)).clip(min=1) - 1
    is_chained = (origin_lat == lat[before]) & (origin_lon == lon[before])
    others = zones.locate(np.where(is_chained, np.nan, origin_lat), origin_lon)
    return here, pc.if_else(is_chained, here.take(before), others)
