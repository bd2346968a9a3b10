"""Put synthetic trips on a map. A position is a complex number: metres east, and metres north."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from silic.gps.earth import DAY, HOUR, METRES_PER_DEGREE
from silic.simulator.people import (
    ESCORT,
    FIRST_DAY,
    HOME,
    MEAL,
    PURPOSES,
    SCHOOL,
    WORK,
    Tables,
    Traits,
    Trips,
    describe_trips,
    numbered_ids,
    travel,
)

# Farmland in Kansas, so that nobody takes these for real people's homes.
_CENTRE_LAT, _CENTRE_LON = 38.6, -100.6
_ZONES_PER_ROW, _ZONE_WIDTH_M = 45, 1000
# A mile of road covers less ground in a straight line.
_METRES_PER_MILE = 1609.344 / 1.3
_NEAREST_PLACE_M = 200


class Routes(NamedTuple):
    """Trips, and the stays around them. Time runs through one person's days, then the next's."""

    trips: Trips
    span: int  # the seconds of one person
    leads_to: NDArray[Any]  # by trip: its destination among the stays
    started: NDArray[Any]  # by stay
    ended: NDArray[Any]
    position: NDArray[Any]
    purpose: NDArray[Any]


def scatter(random: np.random.Generator, metres: NDArray[Any]) -> NDArray[Any]:
    """Steps of these lengths in random directions."""
    return metres * np.exp(2j * np.pi * random.random(metres.shape))


def degrees(position: NDArray[Any]) -> dict[str, NDArray[Any]]:
    east = position.real / np.cos(np.radians(_CENTRE_LAT))
    return {
        "lat": (_CENTRE_LAT + position.imag / METRES_PER_DEGREE).round(6),
        "lon": (_CENTRE_LON + east / METRES_PER_DEGREE).round(6),
    }


def lay_out(random: np.random.Generator, traits: Traits, trips: Trips, n_days: int) -> Routes:
    """Give everybody fixed places, and retime the trips to the distances between those."""
    places = _draw_places(random, traits)
    person, purpose = trips.person, trips.destination
    is_lunch = (purpose == MEAL) & np.isin(np.roll(purpose, -1), (WORK, SCHOOL))
    is_second_choice = (purpose > ESCORT) & (random.random(len(person)) < 0.3)
    destination = places[person, purpose, np.where(is_lunch, 2, is_second_choice)]
    is_first = np.diff(person, prepend=-1) > 0
    origin = np.where(is_first, places[person, HOME, 0], np.roll(destination, 1))
    miles = np.abs(destination - origin) / _METRES_PER_MILE
    mode, moving = travel(miles, trips.mode)
    duration = 60 + (moving * HOUR).astype(np.int64)

    # A trip leaves as planned, unless that would cut the stop before it too short.
    shortest_stop = np.clip(trips.departure - np.roll(trips.arrival, 1), 180, HOUR // 2)
    earliest = np.cumsum(np.roll(duration, 1) + shortest_stop)
    apart = person * (n_days + 30) * DAY
    departure = np.maximum.accumulate(trips.departure + apart - earliest) + earliest - apart
    span = n_days * DAY
    retimed = trips._replace(
        departure=departure, arrival=departure + duration, mode=mode, miles=miles
    )
    is_made = retimed.arrival < span
    made = Trips(*(column[is_made] for column in retimed))

    everybody = np.arange(len(places))
    firsts = np.searchsorted(made.person, everybody)
    lasts = np.searchsorted(made.person, everybody, side="right")
    return Routes(
        made,
        span,
        np.arange(len(made.person)) + made.person + 1,
        np.insert(made.arrival + made.person * span, firsts, everybody * span),
        np.insert(made.departure + made.person * span, lasts, (everybody + 1) * span - 1),
        np.insert(destination[is_made], firsts, places[:, HOME, 0]),
        np.insert(made.destination, firsts, HOME),
    )


def _draw_places(random: np.random.Generator, traits: Traits) -> NDArray[Any]:
    """By person and purpose: a first choice, a second, and one near work."""
    row, column = np.divmod(traits["zone"], _ZONES_PER_ROW)
    home = (column + 1j * row + scatter(random, random.random(len(row)) / 2)) * _ZONE_WIDTH_M
    work = home + scatter(random, _NEAREST_PLACE_M + traits["commute_miles"] * _METRES_PER_MILE)
    metres = random.lognormal(7.3, 0.8, (len(home), len(PURPOSES), 3)) * [1, 1, 0.2]
    anchors = np.column_stack([home, home, work])[:, None]
    places = anchors + scatter(random, _NEAREST_PLACE_M + metres)
    places[:, HOME, 0], places[:, WORK, 0], places[:, SCHOOL, 0] = home, work, work
    return places


def describe_routes(numbers: NDArray[Any], routes: Routes) -> Tables:
    trips = describe_trips(numbers, routes.trips)
    for end, stay in {"origin": routes.leads_to - 1, "dest": routes.leads_to}.items():
        for axis, values in degrees(routes.position[stay]).items():
            trips = trips.append_column(f"{end}_{axis}", pa.array(values))
    stays = {
        "person_id": numbered_ids("synth", numbers).take(routes.started // routes.span),
        "started_at": FIRST_DAY + routes.started % routes.span,
        "ended_at": FIRST_DAY + routes.ended % routes.span,
        **degrees(routes.position),
        "purpose": pa.array(PURPOSES).take(routes.purpose),
    }
    return {"trips": trips, "true_stays": pa.table(stays)}
