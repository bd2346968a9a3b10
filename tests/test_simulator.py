import duckdb
import numpy as np
import pyarrow as pa
import pytest

from silic.errors import SilicError
from silic.gps.earth import to_space
from silic.gps.tables import find_stays
from silic.simulator import simulate, write


def trips(*arguments):
    return pa.concat_tables(chunk["trips"] for chunk in simulate(*arguments))


def test_the_seed_decides_the_people():
    assert trips(50, 7, 1).equals(trips(50, 7, 1))
    assert not trips(50, 7, 1).equals(trips(50, 7, 2))


def test_people_differ_and_their_trips_join_up_across_chunks():
    table = duckdb.from_arrow(trips(600, 400, 0))
    chained = table.select("""*, lag(dest_purpose, 1, 'home')
        over (partition by person_id order by depart_time) = origin_purpose as follows""")
    assert chained.aggregate("""
        count(distinct person_id), count(distinct dest_purpose),
        bool_and(arrive_time > depart_time), avg(follows::int) > 0.999,
        bool_and(person_id like 'synth%')
    """).fetchall() == [(600, 11, True, True, True)]


def test_zones_are_capped():
    assert len(next(simulate(10**6, 2000))["zones"]) == 2000


def test_trips_join_the_true_stays_and_people_keep_their_homes():
    tables = next(simulate(200, 7, 0, ping_seconds=600))
    database = duckdb.connect()
    for name, table in tables.items():
        database.register(name, table)
    assert database.sql("""
        select count(*), bool_and(a.ended_at > a.started_at and arrive_time > depart_time)
        from trips as t
        join true_stays as a on (a.person_id, a.ended_at, a.lat, a.lon)
            = (t.person_id, depart_time, origin_lat, origin_lon)
        join true_stays as b on (b.person_id, b.started_at, b.lat, b.lon, b.purpose)
            = (t.person_id, arrive_time, dest_lat, dest_lon, dest_purpose)
    """).fetchall() == [(len(tables["true_stays"]) - 200, True)]
    assert database.sql("""
        select count(distinct (person_id, purpose)) = count(distinct (person_id, lat, lon))
        from true_stays where purpose in ('home', 'work')
    """).fetchall() == [(True,)]


@pytest.mark.parametrize(("n_people", "phone"), [(2, (1,)), (20, (15, True)), (20, (120,))])
def test_points_show_the_true_stays(n_people, phone):
    tables, *chunks = simulate(n_people, 4, 0, *phone)
    points = pa.concat_tables(chunk["points"] for chunk in chunks)
    found, true = find_stays(points), tables["true_stays"]
    pairs = duckdb.sql("""
        select f.lat, f.lon, t.lat as true_lat, t.lon as true_lon
        from found as f join "true" as t
            on f.person_id = t.person_id
            and f.started_at + (f.ended_at - f.started_at) / 2 between t.started_at and t.ended_at
    """).fetchnumpy()
    lat, lon, true_lat, true_lon = pairs.values()
    metres = np.linalg.norm(to_space(lat, lon) - to_space(true_lat, true_lon), axis=1)
    assert (metres < 100).sum() > 0.85 * max(len(true), len(found))


def test_points_are_written_and_seeded(tmp_path):
    for folder in "ab":
        write(tmp_path / folder, simulate(3, 2, 0, ping_seconds=60), "csv")
    lines = (tmp_path / "a/points.csv").read_text().splitlines()
    assert lines == (tmp_path / "b/points.csv").read_text().splitlines()
    assert (lines[0], len(lines)) == ("person_id,tracked_at,lat,lon,accuracy_m", 1 + 6 * 1440)


@pytest.mark.parametrize("phone", [(0,), (None, True)])
def test_an_impossible_phone_is_refused(phone):
    with pytest.raises(SilicError):
        next(simulate(1, 1, 0, *phone))
