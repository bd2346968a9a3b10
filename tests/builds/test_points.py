"""One build of hand-made traces and coordinate trips, in Seattle in the week the clocks go on."""

import json
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from running import query

from silic.settings import Settings
from silic.warehouse.build import build

SEATTLE = ZoneInfo("America/Los_Angeles")
HOME, OFFICE, SHOP, FAR = (47.60, -122.30), (47.65, -122.30), (47.60, -122.28), (47.90, -122.20)
MONDAY = datetime(2024, 3, 11, tzinfo=SEATTLE)


def fixes(person, *stops):
    """A fix every five minutes at each (place, from hour, to hour), in UTC, and on the way."""
    rows = []
    for (place, start, end), following in zip(stops, [*stops[1:], None], strict=True):
        moments = [(minute, place) for minute in range(int(start * 60), int(end * 60) + 1, 5)]
        if following and following[1] - end < 1:
            between = tuple((a + b) / 2 for a, b in zip(place, following[0], strict=True))
            moments.append((30 * (end + following[1]), between))
        for minute, (lat, lon) in moments:
            at = (MONDAY + timedelta(minutes=minute)).astimezone(UTC)
            rows.append(f"{person},{at:%Y-%m-%dT%H:%M:%SZ},{lat},{lon},10,x")
    return rows


def commutes(n_days):
    stops = [(HOME, 0, 8)]
    for day in range(n_days):
        stops += [(OFFICE, 24 * day + 8.25, 24 * day + 17), (HOME, 24 * day + 17.25, 24 * day + 32)]
    return stops


POINTS = [
    *fixes("worker", *commutes(3)[:-1], (HOME, 65.25, 100)),
    *fixes("retired", (HOME, 0, 10), (SHOP, 10.25, 11), (HOME, 11.25, 76)),
    *fixes("housebound", (HOME, 0, 52)),
    *fixes("lost", (HOME, 0, 30), (FAR, 80, 81)),
    *fixes("once", (HOME, 9, 9)),
    "worker,2024-03-11T19:02:00Z,0,0,10,x",
    "worker,2024-03-11T19:03:00Z,47.9,-122.3,900,x",
    "worker,2024-03-11T19:05:10Z,48.9,-122.3,10,x",
    "worker,2198-03-11T19:04:00Z,47.6,-122.3,10,x",
]
TRIPS = [
    *(
        f"driver,2024-03-{day}T{hour}:00:00Z,2024-03-{day}T{hour}:20:00Z,{a[0]},{a[1]},{b[0]},{b[1]},"
        for day in (12, 13, 14)
        for hour, a, b in ((15, HOME, OFFICE), (23, OFFICE, HOME))
    ),
    f"driver,2024-03-15T15:00:00Z,2024-03-15T15:20:00Z,{HOME[0]},{HOME[1]},47.65,-122.3,meal",
    # Only the rides to work are recorded.
    *(
        f"rider,2024-03-{day}T15:00:00Z,2024-03-{day}T15:20:00Z,47.6,-122.3,47.65,-122.3,"
        for day in (11, 12, 13, 14)
    ),
    "nowhere,2024-03-12T08:00:00-07:00,2024-03-12T08:20:00-07:00,0,0,0,0,",
    "nowhere,2024-03-12T17:00:00-07:00,2024-03-12T17:20:00-07:00,0,0,0,0,",
    "housebound,,,,,,,",
    # The clocks go on during the first trip, and back between the others.
    "clocks,2024-03-10T01:50:00-08:00,2024-03-10T03:10:00-07:00,,,,,home",
    "clocks,2024-11-03T01:40:00-07:00,2024-11-03T01:05:00-08:00,,,,,meal",
    "clocks,2024-11-03T01:10:00-08:00,2024-11-03T01:20:00-08:00,,,,,home",
    "clocks,2024-11-04T09:00:00-08:00,2024-11-04T09:20:00-08:00,,,,,work",
]


def square(zone, south, **properties):
    ring = [[-122.4, south], [-122.1, south], [-122.1, south + 0.05], [-122.4, south + 0.05]]
    shape = {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
    return {"type": "Feature", "geometry": shape, "properties": {"zone_id": zone, **properties}}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("points")
    zones = [square("01", 47.58, housing_density=900), square("02", 47.63, housing_density=5)]
    ends = "origin_lat,origin_lon,dest_lat,dest_lon"
    texts = {
        "points.csv": "\n".join(["person_id,tracked_at,lat,lon,accuracy_m,note", *POINTS[::-1]]),
        "trips.csv": "\n".join([f"person_id,depart_time,arrive_time,{ends},dest_purpose", *TRIPS]),
        "zones.geojson": json.dumps({"type": "FeatureCollection", "features": zones}),
        "transit_stops.txt": "stop_id,stop_lat,stop_lon\n1,47.601,-122.30\n2,0,0\n",
        "pois.csv": "lat,lon,category,name\n47.6,-122.28,supermarket,A\n47.7,-122.3,mosque,B\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    inputs = {name.partition(".")[0]: str(folder / name) for name in texts}
    build(Settings(database=str(folder / "out.duckdb"), **inputs))
    return folder / "out.duckdb"


def test_everybody_has_a_prediction_or_a_reason(built):
    assert query(built, "select person_id, status, n_days from person_attributes order by 1") == [
        ("clocks", "ok", 1),
        ("driver", "ok", 4),
        ("housebound", "ok", 2),
        ("lost", "ok", 1),
        ("nowhere", "no_home", 1),
        ("once", "no_covered_days", 0),
        ("retired", "ok", 3),
        ("rider", "ok", 4),
        ("worker", "ok", 4),
    ]
    employed = dict(query(built, "select person_id, p_employment_employed from person_attributes"))
    assert employed["worker"] > 0.9 > 0.6 > employed["retired"]


def test_inputs_of_one_region_bring_no_warning(built):
    assert query(built, "select warnings from silic_build") == [(None,)]


def test_stays_are_instants_with_places_and_purposes(built):
    rows = query(
        built,
        """select epoch(started_at), epoch(ended_at), purpose, zone_id
        from stays where person_id = 'retired' order by 1""",
    )
    hours = [(moment - MONDAY.timestamp()) / 3600 for row in rows for moment in row[:2]]
    assert hours == pytest.approx([0, 10, 10.25, 11, 11.25, 76], abs=0.13)
    assert [row[2:] for row in rows] == [("home", "01"), ("shopping", "01"), ("home", "01")]
    places = (
        "select purpose, count(distinct place_id), count(*) from stays where person_id = 'worker'"
    )
    assert query(built, f"{places} group by 1 order by 1") == [("home", 1, 4), ("work", 1, 3)]


def test_hours_follow_the_local_clock_and_a_covered_day_at_home_counts(built):
    days = "select day, activities from activity_days where person_id = '{}' order by 1"
    working = "0" * 8 + "1" * 9 + "0" * 7
    expected = [(date(2024, 3, 11 + n), working if n < 3 else "0" * 24) for n in range(4)]
    assert query(built, days.format("worker")) == expected
    assert {hours for _, hours in query(built, days.format("rider"))} == {"0" * 8 + "1" * 16}
    assert query(built, days.format("lost")) == [(date(2024, 3, 11), "0" * 24)]
    assert query(
        built, "select home_hours from person_features where person_id = 'housebound'"
    ) == [(24,)]


def test_detected_and_coordinate_trips_reach_the_same_table(built):
    trips = query(
        built,
        """select person_id, origin_purpose, dest_purpose, is_purpose_inferred, origin_zone,
            dest_zone, round(distance_miles, 2), count(*)
        from trips_enriched where person_id in ('driver', 'worker', 'lost', 'rider')
        group by all order by all""",
    )
    assert trips == [
        ("driver", "home", "meal", False, "01", "02", 3.45, 1),
        ("driver", "home", "work", True, "01", "02", 3.45, 3),
        ("driver", "work", "home", True, "02", "01", 3.45, 3),
        ("rider", "home", "work", True, "01", "02", 3.45, 4),
        ("worker", "home", "work", True, "01", "02", 3.45, 3),
        ("worker", "work", "home", True, "02", "01", 3.45, 3),
    ]


def test_the_home_brings_its_zones_context_and_the_distance_to_transit(built):
    assert query(
        built,
        """select distinct home_zone, housing_density, round(transit_distance_m)
        from person_features where person_id not in ('clocks', 'nowhere')""",
    ) == [("01", 900, 111)]


def test_every_point_is_there_once_and_each_bad_one_is_reported(built):
    assert query(built, "select count(*), count(note), count(status) from points_enriched") == [
        (len(POINTS),) * 3
    ]
    assert query(
        built, "select input, reason from input_problems where input != 'trips' order by all"
    ) == [
        ("points", "impossible_coordinates"),
        ("points", "impossible_time"),
        ("points", "jump"),
        ("points", "poor_accuracy"),
        ("transit_stops", "impossible_coordinates"),
    ]
    assert query(built, "select * exclude (row_digest) from silic_input__pois") == [
        (47.6, -122.28, "shopping")
    ]


def test_trips_across_both_changes_of_the_clocks_keep_their_length_and_order(built):
    assert query(
        built,
        """select dest_purpose, travel_seconds // 60 from int_silic__trips
        where person_id = 'clocks' order by trip_number""",
    ) == [("home", 20), ("meal", 25), ("home", 10), ("work", 20)]
    assert query(built, "from input_problems where id = 'clocks'") == []
