import gzip
import io
import random
import uuid
import zipfile
from datetime import datetime

import openpyxl
import pytest

from reader.test_landing import CLEAN, HEADER
from silic.errors import SilicError
from silic.inputs import checks
from silic.inputs.contract import PERSONS, POINTS, TRIPS, ZONES
from silic.inputs.landing import Reader, land
from silic.settings import Settings


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(merged=(), **sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(stream)
    return stream.getvalue()


def test_packed_files_give_the_clean_rows(read):
    clean = read(CLEAN)
    assert read(gzip.compress(CLEAN.encode()), "TRIPS.CSV.GZ") == clean
    assert read(zipped({"a/trips.csv": CLEAN, "README.txt": "Hello"}), "trips.zip") == clean


def test_a_workbook_gives_the_clean_rows(read):
    rows = [
        ["Trips of 2024"],
        [],
        HEADER.strip().split(","),
        [None, "(local)", "(local)", None, "miles"],
        ["007", datetime(2024, 3, 4, 8, 5), datetime(2024, 3, 4, 8, 30), "work", 1.5],
        [7, datetime(2024, 3, 13, 23, 40), datetime(2024, 3, 14), "home", 12],
        ["Total", None, None, None, 13.5],
    ]
    book = workbook(notes=[["person_id", "Who travelled"]], data=rows)
    assert read(book, "trips.xlsx") == read(CLEAN.replace("00:20", "00:00"))


def test_a_merged_cell_is_in_each_of_its_rows_unless_it_may_be_their_total(read):
    lines = [[None, *line.split(",")] for line in CLEAN.splitlines()]
    book = workbook(["A1:A2", "B3:B4", "F3:F4", "H3:H9"], trips=[[], *lines])
    assert read(book, "trips.xlsx") == read(CLEAN.replace("\n7,", "\n007,").replace(",12", ","))


def test_the_sheet_named_for_the_input_settles_a_tie(read):
    one, two = [["person_id"], ["a"]], [["person_id"], ["b"]]
    assert read(workbook(x=one, Persons=two), "p.xlsx", PERSONS)[0]["person_id"] == "b"
    with pytest.raises(SilicError, match=r"sheets x, y .* Name the right one persons"):
        read(workbook(x=one, y=two), "p.xlsx", PERSONS)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_partitioned_folder_gives_the_clean_rows(read, database, tmp_path, kind):
    clean = read(CLEAN)
    database.execute(f"""
        copy (from read_csv('{tmp_path}/trips.csv', all_varchar = true))
        to '{tmp_path}/out' (format {kind}, partition_by person_id)
    """)
    (tmp_path / "out/_SUCCESS").touch()
    assert read(given=tmp_path / "out") == clean
    if kind == "csv":
        for path in tmp_path.glob("out/*/*"):
            path.write_text(path.read_text(), "utf-16")
        assert read(given=tmp_path / "out") == clean


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1252", "Muñoz"), ("cp1252", "São Paulo"), ("utf-8", "é\0")],
)
@pytest.mark.parametrize("n_before", [0, 40_000])
def test_an_accent_is_read_wherever_it_first_appears(database, tmp_path, encoding, name, n_before):
    text = "person_id,note\n" + "".join(f"{n},plain\n" for n in range(n_before)) + f"x,{name}\n"
    (tmp_path / "p.csv").write_text(text, encoding)
    land(Reader(database, Settings(), lambda _: False), PERSONS, f"{tmp_path}/p.csv", "t")
    assert database.sql("select note from t where person_id = 'x'").fetchall() == [(name,)]


@pytest.mark.parametrize(
    ("encoding", "notes"),
    [
        ("cp1252", ["Crèche", "£20,000", "Tromsø"]),
        ("cp1251", ["Москва", "работа", "магазин"]),
        ("cp1253", ["Αθήνα", "εργασία", "Θεσσαλονίκη"]),
        ("cp1256", ["القاهرة", "مدرسة", "حافلة"]),
    ],
)
def test_a_few_words_tell_the_code_page(read, encoding, notes):
    text = "person_id;note\n" + "".join(f"{n};{note}\n" for n, note in enumerate(notes))
    assert [row["note"] for row in read(text.encode(encoding), contract=PERSONS)] == notes


@pytest.mark.parametrize(
    ("written", "note"),
    [
        ('"two\nlines"', "two\nlines"),
        ('"a, b,\nc, d, e, f"', "a, b,\nc, d, e, f"),
        ('5" x', '5" x'),
    ],
)
def test_sound_quotes_are_no_fault(read, written, note):
    rows = read(f"person_id,note,weight\n1,{written},2\n2,{written},3\n", contract=PERSONS)
    assert [row["note"] for row in rows] == [note, note]


def test_a_person_called_total_keeps_their_trips(read):
    assert read(CLEAN.replace("007", "Total"))[1]["person_id"] == "Total"


def test_odd_ids_stay_apart_when_they_come_late(database, tmp_path):
    odd = ["007", str(uuid.UUID(int=1)), "9007199254740993", "9007199254740992", "1" * 20]
    (tmp_path / "p.csv").write_text("\n".join(["person_id", *map(str, range(60_000)), *odd]))
    land(Reader(database, Settings(), lambda _: False), PERSONS, f"{tmp_path}/p.csv", "t")
    ids = {one for (one,) in database.sql("select person_id from t").fetchall()}
    assert (len(ids), ids >= {"7", *odd}) == (60_005, True)


def test_a_zone_keeps_its_leading_zero_and_its_repeats(read):
    [person] = read("person_id,home_zone\na,06037\n", contract=PERSONS)
    zones = read("GEOID,urban\n06037,1\n06037,1\n", contract=ZONES)
    assert [(z["zone_id"], z["row_ordinal"]) for z in zones] == [("06037", 1), ("06037", 2)]
    assert person["home_zone"] == "06037"


@pytest.mark.parametrize(
    "header", ["uid,datetime,lat,lng", "user_id,tracked_at,latitude,longitude", "maid,ts,Lat,Long"]
)
def test_the_usual_names_of_points_need_no_mapping(read, header):
    [row] = read(f"{header}\na,2024-01-10 08:00:00,47.5,-122.25\n", contract=POINTS)
    assert (row["person_id"], row["tracked_at"].hour, row["lon"]) == ("a", 8, -122.25)


def test_trips_need_purposes_or_all_four_coordinates_under_any_name(read):
    header = "user_id,started_at,finished_at,o_lat,o_lng,d_lat,d_lng,purpose\n"
    text = header + "a,2024-01-10 08:00:00,2024-01-10 09:00:00,47.5,-122.2,47.6,-122.3,\n"
    panel = TRIPS._replace(name="panel_trips")
    assert read(text, contract=panel)[0]["dest_lon"] == -122.3
    with pytest.raises(SilicError, match=r"panel_trips: column dest_purpose .* no values"):
        read(text.replace("o_lat", "x"), contract=panel)


def test_too_many_rows_of_one_person_stop_the_build(read, monkeypatch):
    monkeypatch.setitem(checks.MAX_ROWS_OF_A_PERSON, "trips", 1)
    assert len(read(CLEAN)) == 2
    with pytest.raises(SilicError, match=r"person '7' has 2 rows .* the limit is 1"):
        read(CLEAN.replace("007", "7"))


@pytest.mark.parametrize("seed", range(3))
def test_row_order_and_file_splitting_change_nothing_and_lose_no_row(read, tmp_path, seed):
    rng = random.Random(seed)
    times = ["2024-11-03 01:30:00", "2024-11-03T09:30:00Z", "2024-11-03T01:30:00-07:00"]
    times += ["13/03/2024 8:05 PM", "01/02/2024 08:00", "1710385500", "soon", ""]
    places = [["47.6", "-122.3"]] * 3 + [["40.7", "-74"], ["0", "0"], ["", ""], ["95", "x"]]
    rows = [
        [rng.choice(["7", "007", ""]), rng.choice(times), *rng.choice(places), rng.choice("ab")]
        for _ in range(200)
    ]

    def text(part, separator=",", order=range(5)):
        header = ["person_id", "tracked_at", "lat", "lon", "note"]
        return "".join(separator.join(row[n] for n in order) + "\n" for row in [header, *part])

    def by_key(landed):
        return {(row["row_digest"], row["row_ordinal"]): row["tracked_at"] for row in landed}

    whole = by_key(read(text(rows), contract=POINTS))
    assert len(whole) == len(rows)
    rng.shuffle(rows)
    cuts = [0, *sorted(rng.sample(range(200), 2)), 200]
    (tmp_path / "parts").mkdir()
    for number, encoding in enumerate(["utf-8", "utf-8-sig", "utf-16"]):
        part = text(
            rows[cuts[number] : cuts[number + 1]], rng.choice(",;"), rng.sample(range(5), 5)
        )
        (tmp_path / f"parts/{number}.csv").write_text(part, encoding)
    assert by_key(read(given=tmp_path / "parts", contract=POINTS)) == whole
