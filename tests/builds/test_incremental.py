"""Nightly builds give what one full build gives, whatever befalls them."""

import json
import os
import shutil
import subprocess
import sys
import time

import duckdb
import pytest
from running import command, marts, query, start, tables_with

from silic import simulator, stages
from silic.settings import Settings
from silic.warehouse.build import build

NAMES = ("trips", "points", "persons", "zones")
NUMBER = "cast(substr(person_id, 6) as int)"
# People to 30 have trips, and the rest have points. Each load is SQL on the last.
LOADS = [
    f"""create table trips as from all_trips where {NUMBER} <= 30 and day(depart_time) < 6;
    create table points as from all_points
    where {NUMBER} > 30 and day(tracked_at) < 6
        and not (hour(tracked_at) = 12 and {NUMBER} = 33)""",
    # New days for some, whose stay at home spans the two loads.
    f"""insert into trips from all_trips where {NUMBER} <= 10 and day(depart_time) >= 6;
    insert into points from all_points where {NUMBER} > 36 and day(tracked_at) >= 6""",
    # Corrected and deleted rows, and two people who are gone.
    f"""update trips set dest_purpose = 'meal' where {NUMBER} = 11 and dest_purpose = 'home';
    update points set lat = lat + 0.01 where {NUMBER} = 31 and hour(tracked_at) = 20;
    delete from trips where {NUMBER} = 12 and day(depart_time) = 4 or {NUMBER} = 13;
    delete from points where {NUMBER} = 32; delete from persons where {NUMBER} in (13, 32)""",
    # Late rows, a repeated one, one with no id, and a changed home.
    f"""insert into points from all_points
    where {NUMBER} = 33 and day(tracked_at) < 6 and hour(tracked_at) = 12;
    insert into trips from trips where {NUMBER} = 14 limit 1;
    insert into trips select * replace (null as person_id) from trips limit 1;
    update persons set housing_type = 'other' where {NUMBER} = 15;
    update persons set weight = 1 where {NUMBER} = 16""",
]


def settings(folder, inputs, **more):
    files = {name: str(inputs / f"{name}.parquet") for name in NAMES}
    return Settings(database=str(folder / "out.duckdb"), **files, **more)


@pytest.fixture(scope="module")
def loads(tmp_path_factory):
    """A folder of the inputs as they stand after each load."""
    source, folders = tmp_path_factory.mktemp("source"), []
    simulator.write(source, simulator.simulate(40, 4, seed=5, ping_seconds=300), "parquet")
    with duckdb.connect() as connection:
        for name in (*NAMES, "labels"):
            table = f"all_{name}" if name in ("trips", "points") else name
            connection.execute(f"create table {table} as from '{source}/{name}.parquet'")
        for load in LOADS:
            connection.execute(load)
            folders.append(tmp_path_factory.mktemp("load"))
            for name in (*NAMES, "labels"):
                connection.table(name).to_parquet(str(folders[-1] / f"{name}.parquet"))
    return folders


@pytest.fixture(scope="module")
def nightly(loads, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nightly")
    for load in loads:
        build(settings(folder, load))
    return folder / "out.duckdb"


def test_four_loads_give_the_tables_of_one_build_and_each_is_recorded(loads, nightly, tmp_path):
    build(settings(tmp_path, loads[-1]))
    assert marts(nightly) == marts(tmp_path / "out.duckdb")
    runs = "select n_people, n_recomputed from silic_runs where error is null order by started_at"
    assert query(nightly, runs) == [(40, 40), (40, 14), (38, 3), (38, 3)]


def test_people_taken_a_slice_at_a_time_give_the_same_tables(loads, nightly, tmp_path):
    for load in (loads[0], loads[-1]):
        given = settings(tmp_path, load).model_dump(exclude_unset=True)
        variables = {f"silic_{name}": value for name, value in given.items()}
        options = [f"--vars={json.dumps(variables | {'_silic_slice_trips': 40})}"]
        options += [f"--target-path={tmp_path}", f"--log-path={tmp_path}", "--log-level-file=debug"]
        assert command("dbt", "build", *options).returncode == 0
    assert marts(tmp_path / "out.duckdb") == marts(nightly)
    log = (tmp_path / "dbt.log").read_text()
    assert 'insert into "out"."main"."int_silic__days__dbt_tmp" from' in log
    assert "synth1" not in log


def test_a_person_who_is_gone_from_the_inputs_is_in_no_table(nightly):
    assert tables_with(nightly, "synth(13|32)") == []
    assert "person_attributes" in tables_with(nightly, "synth14")


def test_new_labels_rerun_no_person_stage(loads, nightly, tmp_path, monkeypatch):
    shutil.copy(nightly, tmp_path)
    monkeypatch.setattr(
        stages, "fit_people", lambda *_, **__: pytest.fail("A person was refitted.")
    )
    summary = build(settings(tmp_path, loads[-1], labels=str(loads[-1] / "labels.parquet")))
    assert "0 new or changed" in summary
    assert "38 panel" in summary


def test_kill_9_leaves_whole_marts_and_the_next_build_mends_the_rest(loads, nightly, tmp_path):
    database, before = shutil.copy(nightly, tmp_path), marts(nightly)
    flags = [f"--{name}={loads[0] / name}.parquet" for name in NAMES]
    for step, delay in (("Reading", 0.6), ("Fitting", 0), ("Writing", 0.15)):
        process = start("silic", "run", f"--database={database}", *flags)
        assert any(line.startswith(step) for line in process.stdout)
        time.sleep(delay)
        process.kill()
        process.communicate()
        [(n_people,)] = query(database, "select n_people from silic_build")
        assert (marts(database) == before) == (n_people == 38)
        assert n_people == 38 or step == "Writing"
    # The killed builds left some stages with the first load's rows.
    build(settings(tmp_path, loads[-1]))
    assert marts(database) == before
    assert os.listdir(tmp_path) == ["out.duckdb"]  # noqa: PTH208


def test_changes_that_no_person_stage_reads_reach_the_enriched_trips(loads, tmp_path):
    def build_with(spelling, wave):
        is_first = f"{NUMBER} = 1"
        duckdb.sql(f"""
            select
                * replace (depart_time || if({is_first}, '{spelling}', '-08:00') as depart_time),
                if({NUMBER} = 2, {wave}, 0) as wave
            from '{loads[0]}/trips.parquet'
        """).to_parquet(trips)
        build(Settings(trips=trips, timezone="America/Los_Angeles", database=database))
        return query(
            database,
            "select min(input_depart_time[20:]), min(wave), typeof(min(wave)) from trips_enriched",
        )

    trips, database = str(tmp_path / "trips.parquet"), str(tmp_path / "out.duckdb")
    assert build_with("-08:00", "0::decimal(38, 0)") == [("-08:00", 0, "DECIMAL(38,0)")]
    assert build_with("-0800", "-1::decimal(38, 0)") == [("-0800", -1, "DECIMAL(38,0)")]
    assert build_with("-0800", "-1::decimal(30, 0)") == [("-0800", -1, "DECIMAL(30,0)")]


def test_a_mart_that_somebody_cut_is_written_again(loads, nightly, tmp_path):
    with duckdb.connect(shutil.copy(nightly, tmp_path)) as connection:
        connection.execute("delete from silic_trip_rows where person_id = 'synth1'")
    build(settings(tmp_path, loads[-1]))
    assert marts(tmp_path / "out.duckdb") == marts(nightly)
    assert "changed" not in build(settings(tmp_path, loads[-1]), full_refresh=True)


@pytest.mark.parametrize(
    "some", [["+int_silic__days", "int_silic__done"], ["+stg_silic__trips", "int_silic__legs"]]
)
def test_a_build_of_some_models_vouches_for_nobody_it_touched(loads, nightly, tmp_path, some):
    shutil.copy(nightly, tmp_path)
    build(settings(tmp_path, loads[2]), select=some)
    assert "3 new or changed" in build(settings(tmp_path, loads[-1]))
    assert marts(tmp_path / "out.duckdb") == marts(nightly)


def test_a_locked_database_gets_a_message(nightly, tmp_path):
    with duckdb.connect(shutil.copy(nightly, tmp_path)):
        for arguments in (["run"], ["forget", "a"]):
            result = command("silic", *arguments, "--database=out.duckdb", cwd=tmp_path)
            assert (result.returncode, "has it open" in result.stdout) == (1, True)


def test_a_full_disk_gets_a_message_and_leaves_the_marts(loads, nightly, tmp_path):
    database = shutil.copy(nightly, tmp_path)
    limited = """if True:
        import resource, signal
        from silic.cli import main
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
        main()
    """
    flags = [f"--{name}={loads[0] / name}.parquet" for name in NAMES]
    arguments = [sys.executable, "-c", limited, "run", f"--database={database}", *flags]
    result = subprocess.run(arguments, capture_output=True, text=True)
    assert "The disk is full" in result.stderr
    assert "Traceback" not in result.stderr
    assert marts(database) == marts(nightly)


def test_the_tables_of_format_1_are_replaced_in_place(loads, nightly, tmp_path):
    with duckdb.connect(tmp_path / "out.duckdb") as connection:
        for name in ("person_attributes", "silic_trip_rows", "activity_days", "int_silic__trips"):
            connection.execute(f"create table {name} as select 'old' as person_id")
        connection.execute("""
            create table int_silic__days as select 'synth1' as person_id, 1 as fingerprint;
            create table stg_silic__settings as select '{}' as settings, '{}' as own_columns;
            create table silic_build as select 1 as format_version, '{}' as settings;
            create view trips_enriched as from silic_trip_rows;
        """)
    build(settings(tmp_path, loads[-1]))
    assert marts(tmp_path / "out.duckdb") == marts(nightly)
