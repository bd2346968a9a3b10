import gzip
from datetime import datetime

import pytest

from silic.errors import SilicError
from silic.inputs import landing
from silic.inputs.contract import PERSONS, ZONES

HEADER = "person_id,depart_time,arrive_time,dest_purpose,distance_miles\n"
CLEAN = HEADER + (
    "007,2024-03-04 08:05:00,2024-03-04 08:30:00,work,1.5\n"
    "7,2024-03-13 23:40:00,2024-03-14 00:20:00,home,12\n"
)


def one_trip(time):
    return f'{HEADER}a,"{time}","{time}",work,1\n'


def test_ids_stay_text_and_other_columns_get_their_types(read):
    first, second = read(CLEAN)
    assert (first["person_id"], second["person_id"]) == ("007", "7")
    assert (first["depart_time"], first["distance_miles"]) == (datetime(2024, 3, 4, 8, 5), 1.5)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Trips of 2024,,\n\n" + CLEAN,
        "Sorted by,person_id,,,\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,,,\n"),
        CLEAN.replace("person_id", "Person ID").replace("depart_time", "DepartTime"),
        CLEAN.replace("2024-03-04", "04/03/2024").replace("2024-03-13", "13/03/2024"),
        CLEAN.replace("2024-03-04", "3/4/24").replace("2024-03-13", "3/13/24"),
        CLEAN.replace("2024-03-14 00:20", "2024-03-13 24:20"),
        CLEAN.replace("\n", "\r\n", 1),
        CLEAN.replace("\n", "\r\n", 2),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n  \t\n"),
        CLEAN + "Total,,,,13.5\n",
        CLEAN + ",,,TOTAL,13.5\n\nSource: a survey, 2024\n",
        CLEAN + "* Weighted by household,,,,\n",
        CLEAN.replace("1.5\n", "1.5\n" + HEADER),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_rows(read, saved):
    assert read(saved) == read(CLEAN)


def test_every_container_gives_the_same_rows_and_keys(read, database, tmp_path):
    clean = read(CLEAN)
    database.execute(f"""
        create schema raw;
        create table raw."My Trips" as from read_csv('{tmp_path}/trips.csv');
        copy raw."My Trips" to '{tmp_path}/trips.parquet'
    """)
    for number, row in enumerate(CLEAN.splitlines()[1:]):
        (tmp_path / f"part{number}.txt").write_text((HEADER + row).replace(",", ",;"[number]))
    assert read(given='raw."my trips"') == clean
    assert read(given=f"{tmp_path}/trips.parquet") == clean
    assert read(given=f"{tmp_path}/part*.txt") == clean
    assert read(gzip.compress(CLEAN.encode()), "trips.csv.gz") == clean
    assert read(CLEAN, "it's [é] {{ x }};--.csv") == clean


@pytest.mark.parametrize(
    "time",
    [
        "2024-03-13T20:05",
        "2024-03-13 20:05:00.000",
        "2024/3/13 20:05",
        "13.03.2024 20:05",
        "3/13/2024 8:05 PM",
        "3/13/2024 8:05\u202fPM",
        "13 Mar 2024 20:05",
        "March 13, 2024 8:05:00 p.m.",
        "2024-03-13T20:05:00-04:00",
        "2024-03-13T20:05+01",
        "2024-03-14T03:05:00Z",
        "2024-03-14 03:05:00+00:00",
        "202403132005",
        "20240314T030500Z",
        "1710385500",
        "1710385500000",
    ],
)
def test_times_become_local_clock_time(read, time):
    [row] = read(one_trip(time), timezone="America/Los_Angeles")
    assert row["depart_time"] == datetime(2024, 3, 13, 20, 5)


@pytest.mark.parametrize("value", ["timestamptz '2024-03-14 03:05:00+00'", "1710385500"])
def test_typed_instants_need_a_timezone_and_are_kept(read, database, value):
    database.execute(f"""
        create table t as
        select 7.0::double person_id, {value} depart_time, {value} arrive_time, 'work' dest_purpose
    """)
    with pytest.raises(SilicError, match="silic_timezone"):
        read(given="t")
    [row] = read(given="t", timezone="America/Los_Angeles")
    assert (row["person_id"], row["depart_time"]) == ("7", datetime(2024, 3, 13, 20, 5))
    assert row["input_depart_time"] == database.sql(f"select {value}").fetchall()[0][0]


def test_date_order_settles_what_the_dates_cannot(read):
    assert read(one_trip("01/02/2024 08:00"), date_order="dmy")[0]["depart_time"].month == 2
    assert read(one_trip("01/02/2024 08:00"), date_order="mdy")[0]["depart_time"].month == 1


def test_an_unreadable_value_is_kept_beside_its_row(read):
    rows = read(CLEAN + "8,soon,NA,work,far\n")
    assert rows[2]["unreadable"] == "depart_time: soon; distance_miles: far"
    assert rows[2]["depart_time"] is None


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["1.5", "2.25", "1,5"], [1.5, 2.25, None]),
        (["1,5", "2,25", "1.5"], [1.5, 2.25, None]),
        (["1.234,5", "1.234", "7"], [1234.5, 1234, 7]),
        (["1\u00a0234,5", "1 234 567", "\u22127"], [1234.5, 1234567, -7]),
        (["1,234.5", "1,234", "7"], [1234.5, 1234, 7]),
    ],
)
def test_numbers_are_read_as_most_of_the_column_is_written(read, written, numbers):
    text = "person_id;weight\n" + "".join(f"{n};{value}\n" for n, value in enumerate(written))
    assert [row["weight"] for row in read(text, contract=PERSONS)] == numbers


@pytest.mark.parametrize(
    ("density", "adults", "expected"),
    [("12.500,5", "15.000", 15000), ("12,500.5", "15,000", 15000), ("12,500.5", "1.125", 1.125)],
)
def test_a_column_that_cannot_tell_its_marks_follows_the_others(read, density, adults, expected):
    text = f"zone_id;population_density;adult_population\na;{density};{adults}\n"
    [zone] = read(text, contract=ZONES)
    assert (zone["population_density"], zone["adult_population"]) == (12500.5, expected)


def test_a_stray_value_in_another_column_changes_no_number(read):
    text = "person_id;weight;housing_density\na;1.234;100\nb;2.500;200\nc;1.750;1.200,5\n"
    rows = read(text.replace(";", "\t"), contract=PERSONS)
    assert [row["weight"] for row in rows] == [1.234, 2.5, 1.75]


def test_a_point_between_semicolons_must_be_shown_to_mark_decimals(read):
    text = "zone_id;adult_population\na;1.200\nb;850\n"
    for encoding in ("utf-8", "utf-16"):
        with pytest.raises(SilicError, match=r"'1.200', .* decimals or thousands"):
            read(text.encode(encoding), contract=ZONES)
    assert read(text + "c;0.5\n", contract=ZONES)[0]["adult_population"] == 1.2


def test_files_with_other_separators_keep_their_own_decimal_marks(read, tmp_path):
    (tmp_path / "a.csv").write_text('person_id,weight\na,2.5\nb,"1,000.5"\n')
    (tmp_path / "b.csv").write_text("person_id;weight\nc;2,500\nd;0,81\n")
    rows = read(given=tmp_path, contract=PERSONS)
    assert [row["weight"] for row in rows] == [2.5, 1000.5, 2.5, 0.81]
    (tmp_path / "b.csv").write_text("person_id;weight\nc;2,500\n")
    with pytest.raises(SilicError, match=r"'2,500', .* decimals or thousands"):
        read(given=tmp_path, contract=PERSONS)


def test_only_a_spreadsheets_rounded_ids_stop_the_build(read):
    with pytest.raises(SilicError, match=r"home_zone .* '5,3033E\+11', .* rounded"):
        read("person_id;home_zone\na;5,3033E+11\n", contract=PERSONS)
    ids = ["1E+05", "1e+11", "E+11"]
    assert [r["person_id"] for r in read("\n".join(["id", *ids]), contract=PERSONS)] == ids


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ("47.6° N,122.3°W", (47.6, -122.3)),
        ("33.9s,151.2 E", (-33.9, 151.2)),
        ("47.6°,-122.3°", (47.6, -122.3)),
    ],
)
def test_degrees_may_have_their_sign_and_side(read, written, place):
    [row] = read(f"person_id,home_lat,home_lon\na,{written}\n", contract=PERSONS)
    assert (row["home_lat"], row["home_lon"]) == place


def test_a_point_that_may_mark_thousands_beside_decimal_commas_stops_the_build(read):
    with pytest.raises(SilicError, match=r"adult_population .* '15.000', .* decimals or thousands"):
        read("zone_id;residential_share;adult_population\na;0,5;15.000\n", contract=ZONES)


def test_files_that_disagree_about_time_zones_are_refused(read, database, tmp_path):
    for kind in ("timestamp", "timestamptz"):
        database.sql(f"""
            select 'a' person_id, {kind} '2024-03-04 08:00:00' as depart_time,
                depart_time as arrive_time, 'work' dest_purpose
        """).to_parquet(f"{tmp_path}/{kind}.parquet")
    with pytest.raises(SilicError, match="TIME ZONE in different files"):
        read(given=f"{tmp_path}/*.parquet", timezone="Asia/Tokyo")


def test_a_digest_follows_the_rows_own_meaning(read):
    digest = read(CLEAN)[0]["row_digest"]
    assert read(CLEAN.replace("_miles", "_km"))[0]["row_digest"] != digest
    assert read(CLEAN + "8,2024-03-04T08:05:00+01:00,,work,1\n")[0]["row_digest"] == digest


def test_a_mapping_wins_over_a_columns_own_name(read):
    row = read(CLEAN, columns={"distance_km": "distance_miles"})[0]
    assert (row["distance_km"], row.get("distance_miles")) == (1.5, None)


def test_repeated_rows_get_different_keys(read):
    rows = read(CLEAN + CLEAN.splitlines()[1] + "\n")
    assert [row["row_ordinal"] for row in rows] == [1, 2, 1]
    assert rows[0]["row_digest"] == rows[1]["row_digest"] != rows[2]["row_digest"]


def test_repeats_are_found_when_the_digests_are_sorted_in_shares(read, monkeypatch):
    monkeypatch.setattr(landing, "_DIGESTS_AT_ONCE", 10)
    rows = read("person_id\n" + "".join(f"{n % 20}\n" for n in range(50)), contract=PERSONS)
    keys = {(int(row["person_id"]), row["row_ordinal"]) for row in rows}
    assert keys == {(n % 20, n // 20 + 1) for n in range(50)}


def test_own_columns_pass_through_and_give_way_to_ours(read):
    text = 'uid,status,input_status,row_digest,"a ""b"" {{ c }}",\n1,x,y,z,007,w\n'
    [row] = read(text, contract=PERSONS, columns={"person_id": "uid"})
    assert row["person_id"] == row["uid"] == "1"
    assert {row["input_status"], row["input_input_status"]} == {"x", "y"}
    assert (row["input_row_digest"], row['a "b" {{ c }}'], row["column_6"]) == ("z", "007", "w")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "trips.csv is empty"),
        (HEADER, "trips.csv has no rows"),
        (CLEAN.replace("dest_purpose", "dst_purpose"), "no column dest_purpose. Did you mean dst_"),
        (CLEAN.replace("person_id", "who"), "no column person_id.*silic_columns"),
        (CLEAN.replace("distance_miles", "person_id"), "2 columns named person_id"),
        (CLEAN + "8,2024-03-04 08:05:00\n", "Line 4 .* fewer fields"),
        (CLEAN + "8,,,,,9\n", "Line 4 .* more fields"),
        (CLEAN.replace("work", '"work').replace("home", 'home"'), "Line 2 .* stray quote"),
        (CLEAN.replace("1.5", '"1.5'), "Line 2 .* stray quote"),
        pytest.param(CLEAN.replace("home", "x" * 2**21), "Line 3 .* over 2 MB", id="long line"),
        (CLEAN.replace("007", "7" * 1001), "id of 1,001 bytes"),
        (
            CLEAN.replace("distance_miles", "hhid").replace("007", "7"),
            "person_id .* repeats from one hhid",
        ),
        (bytes(range(256)), "not text"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "cannot read"),
        (one_trip("01/02/2024 08:00"), "depart_time .* either way round. Set silic_date_order"),
        (one_trip("2024-03-14T03:05:00Z"), "depart_time .* UTC .* Set silic_timezone"),
        (one_trip("2024-03-14"), "depart_time .* cannot be read, such as '2024-03-14'"),
        (one_trip("24-03-04 08:00"), "depart_time .* cannot be read"),
        (CLEAN.replace("08:05", "00:00").replace("23:40", "00:00"), "has only dates"),
        (CLEAN.replace("007", "1.71001E+11"), r"person_id .* '1.71001E\+11', .* as text"),
        (CLEAN + CLEAN.splitlines(True)[2][1:] * 20, "most of column person_id .* is blank"),
        (
            CLEAN.replace("2024-03-04", "05.03.2024").replace("2024-03-13", "03/13/2024"),
            "both '05.03.2024 08:05:00' and '03/13/2024 23:40:00'.* silic_date_order",
        ),
        (
            HEADER + "".join(f"a,24/03/{d} 08:00,24/03/{d} 09:00,work,1\n" for d in (11, 12, 13)),
            "'24/03/11 08:00', which seem to start with the year",
        ),
        (one_trip(""), "depart_time .* has no values"),
        (CLEAN.replace("1.5", '"1,5"').replace(",12", ",1.125"), "decimals or thousands"),
        (CLEAN.replace("1.5", '"1,500"'), "distance_miles .* decimals or thousands"),
    ],
)
def test_a_bad_file_gets_a_message_with_the_cause(read, content, message):
    with pytest.raises(SilicError, match=message):
        read(content)


@pytest.mark.parametrize("given", ["missing.csv", "no_table", "t; drop table t"])
def test_a_missing_input_is_named(read, database, given):
    database.execute("create table t (a int)")
    with pytest.raises(SilicError, match=f"trips: there is no file or table {given}"):
        read(given=given)


@pytest.mark.parametrize(
    "legend",
    [
        "id,datetime,datetime,text,miles",
        ",(local),(local),,(mi)",
        ",,,,-",
        "string,YYYY-MM-DD hh:mm:ss,ISO 8601,,[statute miles]",
        'Respondent ID,When did you leave?,When did you arrive?,"Why, mainly?",Distance',
        "Person identifier,Start of trip,End of trip,Purpose,Length\n,local time,local time,,mi",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_units_and_descriptions_under_the_header_are_no_rows(read, legend, encoding):
    saved = "Trips\n" + CLEAN.replace(HEADER, f"{HEADER}{legend}\n")
    assert read(saved.encode(encoding)) == read(CLEAN)


@pytest.mark.parametrize(
    "row",
    [
        "ann,not sure,not sure,work,far",
        "ann,(local),(local),,(mi)",
        "m,-,-,,-",
        ",not sure,not sure,work,far",
        ",,,work,",
        "id,NA,NA,work,NA",
        "id,not sure,,work,",
        "id,not sure,not sure,work,3",
        "id,,,,",
    ],
)
def test_a_faulty_first_row_is_not_taken_for_units(read, row):
    assert len(read(CLEAN.replace(HEADER, f"{HEADER}{row}\n"))) == 3


@pytest.mark.parametrize(
    ("row", "n_zones"),
    [("ID,not available,Idaho", 2), ("ID,(none),", 2), ("ID,,m", 2), ("id,(adults),text", 1)],
)
def test_a_zone_is_not_taken_for_units(read, row, n_zones):
    assert len(read(f"zone_id,adult_population,name\n{row}\nWA,5,x\n", contract=ZONES)) == n_zones


def test_a_line_is_numbered_as_in_the_file_below_a_row_of_units(read):
    with pytest.raises(SilicError, match=r"Line 5 .* fewer fields"):
        read(CLEAN.replace(HEADER, f"{HEADER},,,,(mi)\n") + "8,9\n")


def wide(text):
    return "".join(chr(ord(c) + 0xFEE0) if c != " " else "\u3000" for c in text)


@pytest.mark.parametrize(
    "typed",
    ["2024-03-04 08:05:00", "08:30", "1.5", "depart_time", "2024-03-13 23:40:00", "12"],
)
def test_full_width_times_numbers_and_headers_give_the_clean_rows(read, typed):
    assert read(CLEAN.replace(typed, wide(typed))) == read(CLEAN)


def test_full_width_ids_and_own_columns_stay_as_written(read):
    cells = ["007", "06037", "1,250.5", "Yes", "47.5", "-122.25", "No. 1"]
    header = "person_id,home_zone,weight,is_primary,home_lat,home_lon,note"
    [row] = read(f"{header}\n{','.join(map(wide, cells))}\n", contract=PERSONS)
    expected = [wide("007"), wide("06037"), 1250.5, True, 47.5, -122.25, wide("No. 1")]
    assert [row[name] for name in header.split(",")] == expected


def test_a_full_width_row_changes_no_other_row(read):
    text = CLEAN.replace("distance_miles", "miles").replace("1.5", "1.5\u00a0")
    own = read(text + f"8,2024-03-04 08:05:00,,work,{wide('1')}\n")
    assert own[:2] == read(text)
    assert (own[2]["distance_miles"], own[2]["miles"]) == (1, wide("1"))


def test_a_full_width_time_of_day_takes_its_date(read):
    cells = ",".join(map(wide, ["2024/3/13", "8:05 PM", "2030"]))
    [row] = read(f"person_id,purpose,date,depart_time,arrive_time\na,work,{cells}\n")
    assert row["depart_time"] == datetime(2024, 3, 13, 20, 5)
    assert row["arrive_time"] == datetime(2024, 3, 13, 20, 30)


def test_a_value_that_narrowing_does_not_mend_is_reported(read):
    rows = read(CLEAN + f"8,2024-03-04 08:05:00,,work,{wide('10')}²\n")
    assert rows[2]["unreadable"] == "distance_miles: 10²"


def test_a_header_is_the_same_with_its_accents_apart(read):
    text = "r\u00e9pondant,cat\u00e9gorie\n1,x\n"
    settings = {"contract": PERSONS, "columns": {"person_id": "r\u00e9pondant"}}
    assert read(text.replace("\u00e9", "e\u0301"), **settings) == read(text, **settings)
