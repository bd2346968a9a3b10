"""Whole builds of one small survey that has every kind of fault."""

import os
import random
import shutil
import signal
from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta
from math import log

import duckdb
import pytest
from running import command, dbt_build, marts, query

from silic import stages
from silic.errors import SilicError
from silic.settings import Settings
from silic.warehouse import engine
from silic.warehouse.build import build

ACTIVITY = {
    "home": "home",
    "work": "work",
    "school": "education",
    "escort": "errand",
    "meal": "leisure",
}
HEADER = (
    "person_id,depart_time,arrive_time,origin_purpose,dest_purpose,mode,distance_miles,"
    "dest_lat,dest_lon,status"
)
TRIPS = """\
tidy,2024-03-04 08:00:00,2024-03-04 08:30:00,home,work,car,10,47.6001,-122.3001,x
tidy,2024-03-04 17:00:00,2024-03-04 17:30:00,work,Home,car,10,47.7001,-122.3001,x
tidy,2024-03-05 09:00:00,2024-03-05 09:10:00,home,GYM,walk,2,47.6001,-122.3001,x
tidy,2024-03-05 10:00:00,2024-03-05 10:10:00,gym,shopping,walk,2,47.6001,-122.3001,x
tidy,2024-03-05 11:00:00,2024-03-05 11:10:00,shopping,escort,walk,2,47.6001,-122.3001,x
tidy,2024-03-05 13:00:00,2024-03-05 13:10:00,escort,home,walk,2,47.7001,-122.3001,x
tidy,2024-03-09 12:00:00,2024-03-09 15:00:00,home,meal,car,99,48.0001,-122.3001,x
faulty,2024-03-04 07:00:00,2024-03-04 06:55:00,home,meal,car,1,,,x
faulty,2024-03-04 08:00:00,,meal,work,car,1,,,x
faulty,2024-03-04 09:00:00,2024-03-04 09:00:00,work,meal,car,1,,,x
faulty,2024-03-04 10:00:00,2024-03-04 11:30:00,meal,work,car,1,,,x
faulty,2024-03-04 11:00:00,2024-03-04 11:10:00,work,change_mode,car,1,,,x
faulty,2024-03-04 12:00:00,2024-03-04 12:10:00,moon,zoo,camel,-5,,,x
faulty,2024-03-04 13:00:00,2024-03-04 13:10:00,meal,home,car,far,,,x
faulty,2024-03-04 14:00:00,2024-03-04 14:10:00,home,meal,NA,,,,x
faulty,2024-03-04 14:00:00,2024-03-04 14:10:00,home,meal,NA,,,,x
faulty,2024-03-04 15:00:00,2024-03-09 15:10:00,meal,home,car,1,,,x
faulty,2198-03-04 15:00:00,2198-03-04 15:10:00,meal,home,car,1,,,x
,2024-03-04 08:00:00,2024-03-04 08:30:00,home,work,car,1,,,x
timeless,,,home,work,car,1,,,x
weekender,2024-03-09 12:00:00,2024-03-09 12:30:00,home,meal,car,1,,,x
""".splitlines()
PERSONS = """\
person_id,home_zone,housing_density,housing_type,note
tidy,01,,Single Family,it's {{ mine }}
tidy,01,,Single Family,it's {{ mine }}
faulty,01,-99999,igloo,
weekender,01,,,a
weekender,02,,,b
absent,1,,,
"""
ZONES = "zone_id,housing_density,urban\n01,900,1\n02,5,0\n02,6,0\n"
OPTIONS = {"purposes": {"gym": "recreation"}, "reward_model": "paper"}


def random_diaries():
    """Departures on a ten-minute grid at any hour, so ties, night trips and gaps are common."""
    rng, diaries = random.Random(0), {}
    for number in range(120):
        slots = sorted(rng.sample(range(144 * 9), rng.choice([1, 3, 10, 40, 200])))
        trips = [
            (datetime(2024, 2, 25) + timedelta(minutes=10 * s), rng.choice([*ACTIVITY]))
            for s in slots
        ]
        diaries[f"r{number}"] = rng.choice(["", *ACTIVITY]), trips
    return diaries


def trip_lines():
    return TRIPS + [
        f"{person},{start},{start + timedelta(minutes=5)},{origin},{purpose},,,,,x"
        for person, (origin, trips) in random_diaries().items()
        for start, purpose in trips
    ]


def write_inputs(folder, lines):
    texts = {"trips": "\n".join([HEADER, *lines]), "persons": PERSONS, "zones": ZONES}
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text)
    return {name: str(folder / f"{name}.csv") for name in texts}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's {{ a }} folder é")
    write_inputs(folder, trip_lines())
    flags = [f"--{name}={name}.csv" for name in ("trips", "persons", "zones")]
    flags += ["--database=out.duckdb", "--purposes={gym: recreation}", "--reward-model=paper"]
    result = command("silic", "run", *flags, cwd=folder)
    assert result.returncode == 0, result.stdout
    return folder, result.stdout


@pytest.fixture(scope="module")
def built(first_run):
    return first_run[0] / "out.duckdb"


def test_a_run_leaves_only_the_database_and_sums_up(first_run, built):
    folder, output = first_run
    assert {p.name for p in folder.iterdir()} == {
        "trips.csv",
        "persons.csv",
        "zones.csv",
        "out.duckdb",
    }
    assert "Fitting rewards" in output
    assert f"Trips     {len(trip_lines()):,}" in output
    assert "People    125 (" in output
    assert "synthetic" not in output
    assert "Unknown ones (1 zoo)" in output
    assert query(built, output.partition("Try ")[2])


def test_every_trip_is_there_once_with_its_own_columns(built):
    rows = query(
        built, "select person_id, cast(depart_time as text), input_status from trips_enriched"
    )
    given = [line.split(",") for line in trip_lines()]
    assert Counter(rows) == Counter((row[0] or None, row[1] or None, "x") for row in given)
    assert query(built, "select count(distinct (row_digest, row_ordinal)) from trips_enriched") == [
        (len(given),)
    ]
    assert query(built, "select status from trips_enriched where person_id is null") == [
        ("no_person_id",)
    ]


def test_every_person_has_a_prediction_or_a_reason(built):
    assert query(
        built,
        """select person_id, status, n_days, method, p_age_band_65_plus is not null, note
        from person_attributes where person_id not like 'r%' order by 1""",
    ) == [
        ("absent", "no_trips", 0, None, False, None),
        ("faulty", "ok", 1, "survey", True, None),
        ("tidy", "ok", 2, "survey", True, "it's {{ mine }}"),
        ("timeless", "no_usable_trips", 0, None, False, None),
        ("weekender", "no_weekday_trips", 0, None, False, None),
    ]


def test_each_fault_has_its_row_and_costs_no_other(built):
    problems = query(
        built,
        """select input, id, hour(depart_time), reason
        from input_problems left join trips_enriched using (row_digest, row_ordinal)""",
    )
    faulty = [
        (7, "arrival_before_departure"),
        (8, "missing_arrival"),
        (9, "zero_length_trip"),
        (10, "overlapping_trip"),
        (11, "unlinked_leg"),
        *(
            (12, reason)
            for reason in (
                "unknown_purpose",
                "unknown_origin_purpose",
                "unknown_mode",
                "out_of_range",
            )
        ),
        (13, "unreadable_value"),
        (14, "repeated_row"),
        (15, "trip_over_24_hours"),
        (15, "impossible_departure"),
    ]
    assert Counter(problems) == Counter(
        [
            *(("trips", "faulty", *fault) for fault in faulty),
            ("trips", None, 8, "missing_id"),
            ("trips", "timeless", None, "missing_departure"),
            ("persons", "tidy", None, "repeated_row"),
            ("persons", "faulty", None, "out_of_range"),
            ("persons", "faulty", None, "unknown_housing_type"),
            ("persons", "absent", None, "unknown_zone"),
            *[("persons", "weekender", None, "conflicting_rows")] * 2,
            *[("zones", "02", None, "conflicting_rows")] * 2,
        ]
    )
    assert query(
        built, "select mean_trips_per_day from person_features where person_id = 'faulty'"
    ) == [(9,)]


def test_hourly_states_match_a_minute_by_minute_reading(built):
    expected = []
    for person, (origin, trips) in random_diaries().items():
        for day in {(start - timedelta(hours=3)).date() for start, _ in trips}:
            minutes = defaultdict(Counter)
            for minute in range(0, 1440, 10):
                now = datetime.combine(day, time()) + timedelta(minutes=minute)
                begun = [origin or "home"] + [purpose for start, purpose in trips if start <= now]
                minutes[minute // 60][ACTIVITY[begun[-1]]] += 10
            hours = [max(ACTIVITY.values(), key=minutes[hour].__getitem__) for hour in range(24)]
            for hour in range(24 if day.weekday() < 5 else 0):
                count = 1 + sum(hours[h] != hours[h + 1] for h in range(hour))
                expected.append((person, day, hour, hours[hour], count == 1, count))
    assert query(built, "from activity_hours where person_id like 'r%' order by all") == sorted(
        expected
    )
    assert date(2024, 3, 1) in {row[1] for row in expected}


def test_table_5_is_what_one_works_out_by_hand(built):
    with duckdb.connect(built) as database:
        [row] = (
            database.sql("from person_features where person_id = 'tidy'")
            .to_arrow_table()
            .to_pylist()
        )
    expected = {
        "mean_trip_miles": 28 / 6,
        "std_trip_miles": (216 / 6 - (28 / 6) ** 2) ** 0.5,
        "mean_trips_per_day": 3,
        "std_trips_per_day": 1,
        "mean_travel_minutes": 100 / 6,
        "std_travel_minutes": (2200 / 6 - (100 / 6) ** 2) ** 0.5,
        "destination_entropy": -(2 / 3 * log(2 / 3) + 1 / 3 * log(1 / 3)),
        **{
            f"{name}_trip_share": 1 / 6
            for name in ("work", "shopping", "social_recreation", "escort")
        },
        "school_trip_share": 0,
        "errand_trip_share": 0,
        "first_departure_hour": 8.5,
        "last_departure_hour": 15,
        "home_hours": (24 - 9.5 + 24 - 25 / 6) / 2,
        "work_hours": 8.5 / 2,
        "housing_density": 900,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-3)
    assert row["housing_type"] == "detached"


def test_both_rewards_are_fitted(built):
    [(n_ok,)] = query(built, "select count(*) from person_attributes where status = 'ok'")
    assert query(
        built,
        """select reward_model, len(theta), converged, count(*)
        from person_rewards group by all order by 1""",
    ) == [("hourly", 173, True, n_ok), ("paper", 31, True, n_ok)]


def test_the_tables_open_under_another_file_name(built, tmp_path):
    assert marts(shutil.copy(built, tmp_path / "renamed.duckdb")) == marts(built)


def test_row_order_and_batch_size_change_nothing(built, tmp_path, monkeypatch):
    lines = trip_lines()
    random.Random(1).shuffle(lines)
    monkeypatch.setattr(engine, "BATCH_ROWS", 5)
    database = tmp_path / "my.out-2.duckdb"
    build(Settings(database=str(database), **write_inputs(tmp_path, lines), **OPTIONS))
    assert marts(database) == marts(built)


def test_dbt_build_gives_the_same_from_tables(built, tmp_path):
    database = tmp_path / "warehouse.duckdb"
    with duckdb.connect(database) as connection:
        connection.execute("create schema raw")
        for name, path in write_inputs(tmp_path, trip_lines()).items():
            connection.execute(
                f"create table raw.{name} as from read_csv(?, all_varchar = true)", [path]
            )
    tables = {name: f"raw.{name}" for name in ("trips", "persons", "zones")}
    result = dbt_build(tmp_path, database=str(database), **tables, **OPTIONS)
    assert result.returncode == 0, result.stdout
    assert marts(database) == marts(built)
    assert not query(database, "from information_schema.tables where table_name like '%synthetic%'")
    assert len(list((tmp_path / "target/templates").iterdir())) > 100


def test_a_person_gets_the_same_alone_and_only_their_changes_show(built, tmp_path):
    lines = [line for line in TRIPS if line.startswith(("tidy", "faulty"))][:-3]
    database = tmp_path / "out.duckdb"
    build(Settings(database=str(database), **write_inputs(tmp_path, lines), **OPTIONS))
    scores = "from int_silic__scores where person_id in ('faulty', 'tidy') order by person_id"
    (faulty, tidy), (faulty_before, tidy_before) = query(database, scores), query(built, scores)
    assert tidy == tidy_before
    assert faulty[1] != faulty_before[1]


def test_a_change_to_a_repeated_trip_makes_only_that_person_stale(built, tmp_path):
    lines = [line.replace("meal,NA", "work,NA") for line in trip_lines()]
    database = shutil.copy(built, tmp_path)
    settings = Settings(database=str(database), **write_inputs(tmp_path, lines), **OPTIONS)
    build(settings, select=["+int_silic__people"])
    assert query(database, "select person_id from int_silic__people where is_stale") == [
        ("faulty",)
    ]


def test_columns_named_like_our_working_ones_change_nothing(built, tmp_path):
    inputs = write_inputs(tmp_path, [])
    names = ["miles", "rowid", "p", "text", "value_0", "n_trips", "left_out", "is_on_earth"]
    lines = [line.replace("2024-03-04", "4 Mar 2024") + ",7" * len(names) for line in trip_lines()]
    (tmp_path / "trips.csv").write_text("\n".join([",".join([HEADER, *names]), *lines]))
    database = tmp_path / "out.duckdb"
    build(Settings(database=str(database), **inputs, **OPTIONS))
    for mart in ("person_attributes", "activity_hours"):
        assert marts(database)[mart] == marts(built)[mart]


def test_the_shipped_model_still_reads_the_features_that_it_was_trained_on(built):
    # A change to a feature's meaning moves these. Retrain, measure the accuracy, then update them.
    means = query(
        built,
        """select avg(columns('^p_.*_(female|65_plus|under_50k|retired)')) from person_attributes
        group by person_id like 'r%' order by person_id like 'r%'""",
    )
    expected = [0.50327, 0.22021, 0.1843, 0.05914, 0.3697, 0.02483, 0.27372, 0.0178]
    assert [*means[0], *means[1]] == pytest.approx(expected, abs=2e-5)


def test_a_build_in_which_nobody_has_enough_days_still_lists_everybody(tmp_path):
    database = tmp_path / "out.duckdb"
    build(Settings(database=str(database), min_days=30, **write_inputs(tmp_path, TRIPS), **OPTIONS))
    assert query(
        database,
        "select status, count(method) from trips_enriched where person_id = 'tidy' group by 1",
    ) == [("too_few_days", 0)]


def test_a_failed_check_leaves_the_last_good_marts(built, tmp_path, monkeypatch):
    database = shutil.copy(built, tmp_path / "out.duckdb")
    score_people = stages.score_people
    monkeypatch.setattr(stages, "score_people", lambda *a, **k: score_people(*a, **k)[1:])
    inputs = write_inputs(tmp_path, TRIPS[1:])
    with pytest.raises(SilicError, match="people_in_equal_people_out"):
        build(Settings(database=str(database), **inputs, **OPTIONS))
    errors = query(database, "select error from silic_runs order by started_at")
    assert errors == [(None,), ("silic_people_in_equal_people_out failed",)]
    assert marts(database) == marts(built)


def test_ctrl_c_leaves_the_last_good_marts(built, tmp_path):
    database = shutil.copy(built, tmp_path / "out.duckdb")
    settings = Settings(database=str(database), **write_inputs(tmp_path, TRIPS), **OPTIONS)
    with pytest.raises(KeyboardInterrupt):
        build(
            settings, lambda step: step == "Cleaning trips" and os.kill(os.getpid(), signal.SIGINT)
        )
    assert marts(database) == marts(built)


def test_many_unknown_purposes_stop_the_build_with_a_mapping_to_fill_in(built, tmp_path):
    database = shutil.copy(built, tmp_path / "out.duckdb")
    inputs = write_inputs(tmp_path, [line.replace("meal", "1.1") for line in TRIPS])
    with pytest.raises(SilicError, match=r'1\.1 \(6\)(.|\n)*silic_purposes.*"1\.1": "\?"'):
        build(Settings(database=str(database), purposes={"11": "meal"}, **inputs))
    assert marts(database) == marts(built)


def test_mostly_missing_purposes_stop_the_build(tmp_path):
    gaps = [TRIPS[10].replace("work", purpose) for purpose in ("work", "NA", "Unknown", "")]
    inputs = write_inputs(tmp_path, gaps)
    with pytest.raises(SilicError, match="dest_purpose is missing in 3 of 4 rows"):
        build(Settings(database=str(tmp_path / "out.duckdb"), **inputs))


def write_two_people(folder, ids):
    trip = "2024-03-04 08:00,2024-03-04 08:30,work,47.6,-122.3,47.7,-122.3,4"
    files = {
        "trips": "user_id,depart_time,arrive_time,purpose,o_lat,o_lon,d_lat,d_lon,distance,miles\n"
        f"01,{trip},3\n10,{trip},9999\n",
        "persons": "person_id,household_id,home_zone\n" + "".join(f"{i},NA,z{i}\n" for i in ids),
        "zones": "zone_id,area\nz01,North\nz10,North \n",
        "pois": "lat,lon,category\n47.6,122.3,supermarket\n",
    }
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
    paths = {name: str(folder / f"{name}.csv") for name in files}
    return Settings(database=str(folder / "out.duckdb"), report_zone="area", **paths)


def test_ids_that_lost_their_zeros_in_one_input_stop_the_build(tmp_path):
    with pytest.raises(SilicError, match="person_id '1', and trips has '01'"):
        build(write_two_people(tmp_path, ["1", "10"]))


def test_a_label_that_lost_its_zeros_is_not_dropped_from_a_separate_survey(tmp_path):
    settings = write_two_people(tmp_path, ["01", "10"])
    (tmp_path / "labels.csv").write_text("person_id,gender\n2,male\n20,female\n")
    panel = (tmp_path / "trips.csv").read_text().replace("\n01", "\n02").replace("\n10", "\n20")
    (tmp_path / "panel.csv").write_text(panel)
    more = {"labels": str(tmp_path / "labels.csv"), "panel_trips": str(tmp_path / "panel.csv")}
    with pytest.raises(SilicError, match="person_id '2', and trips has '02'"):
        build(settings.model_copy(update=more))


def test_codes_and_stray_spaces_change_nothing_and_what_is_unused_is_named(tmp_path):
    settings = write_two_people(tmp_path, ["01", "1", "10"])
    summary = build(settings)
    assert summary.count("Unread") == summary.count("Unread    trips: distance. ") == 1
    assert "No place in pois is near the trips" in summary
    listed = "select id from input_problems where reason = 'out_of_range'"
    assert query(settings.database, listed) == [("10",)]
    grouped = "select count(distinct household), list(distinct zone_id) from int_silic__counted"
    assert query(settings.database, grouped) == [(2, ["North"])]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"trips": "{{ gone }}.csv"}, "there is no file or table {{ gone }}.csv"),
        ({"database": "nowhere/out.duckdb"}, "There is no folder nowhere"),
    ],
)
def test_dbt_build_gives_a_message_and_no_traceback(tmp_path, settings, message):
    result = dbt_build(tmp_path, **{"database": str(tmp_path / "out.duckdb")} | settings)
    assert result.returncode != 0
    assert message in result.stdout
    assert "Traceback" not in result.stdout


def test_the_demo_builds_and_says_that_it_is_synthetic(tmp_path):
    summary = build(Settings(database=str(tmp_path / "out.duckdb")))
    assert "its people are synthetic" in summary
    assert "People    214 (214 ok)" in summary
