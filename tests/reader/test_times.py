from datetime import UTC, datetime, timedelta

import pytest
import pytz

from silic.errors import SilicError
from silic.inputs import contract
from silic.inputs.contract import POINTS, TRIPS
from silic.inputs.landing import Reader, land
from silic.settings import Settings

SEATTLE, NEW_YORK = "47.6,-122.3", "40.7,-74.0"
PACIFIC = "America/Los_Angeles"
HOUR = 3600


def points(*rows):
    return "person_id,tracked_at,lat,lon\n" + "".join(f"{n},{r}\n" for n, r in enumerate(rows))


def trips(*rows, header="depart_time,arrive_time"):
    lines = (f"{n},work,{row}\n" for n, row in enumerate(rows))
    return f"person_id,dest_purpose,{header}\n" + "".join(lines)


def clock(row, name="tracked_at"):
    return str(row[name]), row.get(f"{name}_offset")


def minutes(trip):
    shift = trip.get("arrive_time_offset", 0) - trip.get("depart_time_offset", 0)
    return ((trip["arrive_time"] - trip["depart_time"]).total_seconds() - shift) / 60


@pytest.mark.parametrize(
    "time",
    [
        "2024-01-10T16:05:00.25Z",
        "2024-01-10T08:05:00.250-08:00",
        "2024-01-10 08:05:00.25 -0800",
        "2024-01-10 16:05:00.25 UTC",
        "2024-01-10 08:05:00.25",
        "1704902700.25",
        "1704902700250",
        "1704902700250000",
    ],
)
def test_one_instant_lands_the_same_however_it_is_written(read, time):
    [row] = read(points(f"{time},{SEATTLE}"), contract=POINTS)
    assert clock(row) == ("2024-01-10 08:05:00.250000", -8 * HOUR)


def test_z_and_an_offset_make_a_repeated_row(read):
    text = points(f"2024-01-10T16:05:00Z,{SEATTLE}") + f"0,2024-01-10T08:05:00-08:00,{SEATTLE}\n"
    assert sorted(row["row_ordinal"] for row in read(text, contract=POINTS)) == [1, 2]


def test_each_point_takes_its_own_zone_or_else_the_commonest(read):
    places = [SEATTLE, NEW_YORK, NEW_YORK, "0,0", "999,5", ",", "27.7,85.3"]
    rows = read(points(*(f"2024-01-10T16:05:00Z,{place}" for place in places)), contract=POINTS)
    assert [row["tracked_at_offset"] / HOUR for row in rows] == [-8, -5, -5, -5, -5, -5, 5.75]
    assert (rows[3]["lat"], rows[4]["lat"]) == (0, 999)


def test_the_setting_wins_over_coordinates_and_an_offset_over_both(read):
    text = points(f"2024-01-10T16:05:00Z,{NEW_YORK}", f"2024-01-10T16:05:00-03:30,{NEW_YORK}")
    assert [clock(row) for row in read(text, contract=POINTS, timezone=PACIFIC)] == [
        ("2024-01-10 08:05:00", -8 * HOUR),
        ("2024-01-10 16:05:00", -3.5 * HOUR),
    ]


@pytest.mark.parametrize("zone", [PACIFIC, "Australia/Lord_Howe"])
def test_offsets_agree_with_pytz_through_a_year(read, database, zone):
    start = datetime(2023, 1, 1, tzinfo=UTC)
    instants = [start + timedelta(minutes=30 * n) for n in range(17520)]
    database.execute(f"""
        create table t as select 'a' person_id, 1.0 lat, 1.0 lon,
            {int(start.timestamp())} + 1800 * range as tracked_at
        from range({len(instants)})
    """)
    land(Reader(database, Settings(timezone=zone), lambda _: False), POINTS, "t", "landed")
    found = database.sql("select tracked_at_offset from landed order by input_tracked_at")
    expected = [one.astimezone(pytz.timezone(zone)).utcoffset().total_seconds() for one in instants]
    assert [offset for (offset,) in found.fetchall()] == expected


@pytest.mark.parametrize(
    "times",
    [
        "2024-03-10 01:50:00,2024-03-10 03:10:00",
        "2024-03-10T09:50:00Z,2024-03-10T10:10:00Z",
        "2024-11-03 01:50:00,2024-11-03 01:10:00",
        "2024-11-03 01:10:00,2024-11-03 01:30:00",
        "2024-11-03T08:50:00Z,2024-11-03T09:10:00Z",
        "2024-11-03T01:50:00-07:00,2024-11-03T01:10:00-08:00",
    ],
)
def test_a_trip_across_a_change_of_clocks_keeps_its_length(read, times):
    assert minutes(read(trips(times), timezone=PACIFIC)[0]) == 20


def test_each_end_of_a_trip_takes_its_own_zone(read):
    times = "2024-01-10T16:00:00Z,2024-01-10T21:00:00Z"
    header = "person_id,depart_time,arrive_time,origin_lat,origin_lon,dest_lat,dest_lon\n"
    flight, half = read(f"{header}a,{times},{SEATTLE},{NEW_YORK}\nb,{times},,,{NEW_YORK}\n")
    assert (flight["depart_time"].hour, flight["arrive_time"].hour, minutes(flight)) == (8, 16, 300)
    assert half["depart_time"].hour == 11


def test_offsets_are_on_every_row_or_on_none(read):
    written = "2024-01-10T08:00:00+01:00,2024-01-10T09:00:00+01:00"
    assert read(trips(written))[0]["arrive_time_offset"] == HOUR
    mixed = read(trips(written, "2024-01-10 08:00:00,2024-01-10 09:00:00"))
    assert [clock(row, "depart_time") for row in mixed] == [("2024-01-10 08:00:00", None)] * 2


@pytest.mark.parametrize(
    ("times", "length"),
    [
        ("2024-03-13,23:40,00:20", 40),
        ("13/03/2024,11:40 PM,12:20 AM", 40),
        ("20240313,2340,020", 40),
        ("2024-03-13 00:00:00,23:40:00,25:00:00", 80),
        ("2024-03-13,09:00,08:55", -5),
        ("2024-03-13,2024-03-13 23:40:00,2024-03-13 00:20:00", -1400),
    ],
)
def test_a_date_in_its_own_column_serves_both_times(read, times, length):
    [row] = read(trips(times, header="Travel Date,depart_time,arrive_time"))
    assert (row["depart_time"].day, minutes(row)) == (13, length)


def test_each_time_may_have_its_own_typed_date(read, database):
    database.execute("""
        create table t as select 'a' person_id, 'work' purpose, date '2024-03-13' d1,
            time '23:40' start_time, date '2024-03-15' end_date, time '00:20' end_time
    """)
    assert minutes(read(given="t", columns={"depart_date": "d1"})[0]) == 40 + 1440


def test_a_zero_length_trip_at_midnight_and_wild_years_are_rows_like_any_other(read):
    times = ["2024-03-13 00:00:00", "1970-01-01 00:00:01", "2198-06-01 08:00:00", "0001-01-01 8:00"]
    rows = read(trips(*(f"{time},{time}" for time in times)), timezone=PACIFIC)
    assert [(row["depart_time"].year, minutes(row)) for row in rows] == [
        (year, 0) for year in (2024, 1970, 2198, 1)
    ]


def test_a_users_offset_column_gives_way(read):
    times = "2024-01-10 08:00:00,2024-01-10 09:00:00,x"
    [row] = read(trips(times, header="depart_time,arrive_time,depart_time_offset"))
    assert (row["input_depart_time_offset"], row.get("depart_time_offset")) == ("x", None)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("5273000,550000", "out of range.*projected"),
        ("-122.3,47.6", "swapped"),
        ("-74.0,40.7", "swapped"),
        ("0,0", "silic_timezone"),
    ],
)
@pytest.mark.parametrize("time", ["2024-01-10T16:05:00Z", "2024-01-10 16:05:00"])
def test_coordinates_that_are_no_place_stop_the_build(read, place, time, message):
    with pytest.raises(SilicError, match=message):
        read(points(f"{time},{place}"), contract=POINTS)


def test_an_absent_input_is_an_empty_typed_table(database):
    reader = Reader(database, Settings(), lambda _: False)
    every = [one for one in vars(contract).values() if isinstance(one, contract.Contract)]
    for one in [*every, contract.labels_contract({"order": ["a", "b"]}), TRIPS]:
        assert land(reader, one, None, "landed") == []
        table = database.table("landed")
        assert (len(table), table.columns[: len(one.columns)]) == (0, list(one.columns))
    assert table.select("arrive_time, arrive_time_offset").types == ["TIMESTAMP", "INTEGER"]


@pytest.mark.parametrize(
    ("serials", "depart", "arrive"),
    [
        ("45364.3368,45364.3542", "13 08:05:00", "13 08:30:00"),
        ("45364.33689,45364.5", "13 08:05:07", "13 12:00:00"),
        ('"45364,9861111111",45365', "13 23:40:00", "14 00:00:00"),
        ("2024-03-13 08:05:00,45364.3541666667", "13 08:05:00", "13 08:30:00"),
    ],
)
def test_a_spreadsheets_serial_numbers_are_local_times(read, serials, depart, arrive):
    [row] = read(trips(serials), timezone=PACIFIC)
    assert clock(row, "depart_time") == (f"2024-03-{depart}", -7 * HOUR)
    assert clock(row, "arrive_time") == (f"2024-03-{arrive}", -7 * HOUR)


@pytest.mark.parametrize("times", ["45364.34,45364.35", "43200,45000", "28800.1234,30600.1234"])
def test_rounded_serials_and_seconds_since_midnight_stop_the_build(read, times):
    with pytest.raises(SilicError, match=r"depart_time .* serial numbers, format the cells"):
        read(trips(times))


@pytest.mark.parametrize("header", ["utc_timestamp", "Time (GMT)", "timeUTC", "GMTTime"])
@pytest.mark.parametrize(
    "time",
    [
        "2024-03-05 15:00:00",
        "5 Mar 2024 3:00 PM",
        "2024-03-05T15:00Z",
        "2024-03-05T07:00:00-08:00",
        "1709650800",
        "202403051500",
    ],
)
def test_a_header_that_says_utc_is_believed(read, header, time):
    text = points(f"{time},{SEATTLE}", f"NA,{SEATTLE}").replace("tracked_at", header)
    first, second = read(text, contract=POINTS, columns={"tracked_at": header})
    assert first["tracked_at"] == datetime(2024, 3, 5, 7)
    assert "unreadable" not in second


def test_a_typed_clock_under_such_a_header_is_utc_too(read, database):
    database.execute(f"""
        create table t (person_id, utc_timestamp, lat, lon) as
        values ('a', timestamp '2024-03-05 15:00:00', {SEATTLE})
    """)
    assert read(given="t", contract=POINTS)[0]["tracked_at"] == datetime(2024, 3, 5, 7)


@pytest.mark.parametrize("header", ["Time (UTC-8)", "time_utc_minus_8", "outcome_time"])
def test_a_header_that_only_looks_so_is_local(read, header):
    text = points(f"2024-03-05 15:00:00,{SEATTLE}").replace("tracked_at", header)
    [row] = read(text, contract=POINTS, columns={"tracked_at": header})
    assert row["tracked_at"] == datetime(2024, 3, 5, 15)


def test_am_and_pm_may_have_columns_of_their_own(read):
    header = "date,depart_time,Depart AM/PM,arrive_time,arrive_ampm"
    rows = read(trips("2024-03-05,11:30,AM,12:10,PM", "2024-03-05,500,p.m.,17:30,", header=header))
    clocks = [f"{row['depart_time']:%H:%M} {row['arrive_time']:%H:%M}" for row in rows]
    assert clocks == ["11:30 12:10", "17:00 17:30"]


def test_a_typed_time_takes_its_pm_and_a_coordinate_its_side(read, database):
    database.execute("""
        create table t (person_id, tracked_at, ampm, lat, "N/S", lon, "E/W") as
        values ('a', timestamp '2024-03-05 05:00:01.25', 'PM', 47.6, 'N', 122.3, 'W')
    """)
    [row] = read(given="t", contract=POINTS)
    assert row["tracked_at"] == datetime(2024, 3, 5, 17, 0, 1, 250_000)
    assert (row["lat"], row["lon"]) == (47.6, -122.3)


@pytest.mark.parametrize(
    ("hours", "km", "message"),
    [(0.25, 4000, "distance_km .* metres or feet"), (7.5, 4, "seem to be activities")],
)
def test_rows_that_no_traveller_could_make_stop_the_build(read, hours, km, message):
    def text(hours, km, every):
        starts = [datetime(2024, 3, 4, 7) + timedelta(hours=every * n) for n in range(21)]
        lines = (f"a,work,{start},{start + timedelta(hours=hours)},{km}\n" for start in starts)
        return "person_id,dest_purpose,depart_time,arrive_time,distance_km\n" + "".join(lines)

    with pytest.raises(SilicError, match=message):
        read(text(hours, km, every=8))
    long_journeys = text(7.5, 4000, every=72)
    assert len(read(long_journeys)) == 21


@pytest.mark.parametrize(
    ("clocks", "message"),
    [
        ([f"{n % 12 + 1}:15" for n in range(24)], "only hours from 1 to 12.*depart_ampm"),
        (range(300, 1300, 10), "minutes after midnight"),
    ],
)
def test_times_that_together_are_no_times_of_day_stop_the_build(read, clocks, message):
    with pytest.raises(SilicError, match=message):
        read(trips(*(f"2024-03-05,{c},{c}" for c in clocks), header="date,depart_time,arrive_time"))


def test_a_survey_of_the_morning_is_no_such_case(read):
    times = [f"2024-03-05 {3 + n % 10}:15" for n in range(24)]
    assert len(read(trips(*(f"{time},{time}" for time in times)))) == 24
