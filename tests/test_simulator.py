import duckdb
import pyarrow as pa

from silic.simulator import simulate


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
