"""SQLMesh and Spark give what dbt gives on DuckDB. Their tests need their extras."""

import importlib.util
import json
import shutil

import duckdb
import pytest
from running import ROOT, command, dbt_build, marts, query

from silic.settings import Settings
from silic.warehouse.build import build


def needs(module):
    return pytest.mark.skipif(not importlib.util.find_spec(module), reason=f"needs {module}")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert dbt_build(folder, database=str(folder / "out.duckdb")).returncode == 0
    return folder / "out.duckdb"


def test_no_outer_join_compares_every_pair_of_rows(demo):
    """DuckDB 1.5 does that when a left join has a condition on its left side alone."""

    def loops(step):
        is_outer = step.get("extra_info", {}).get("Join Type", "INNER") != "INNER"
        return (is_outer and "NL_JOIN" in step["name"]) or any(map(loops, step["children"]))

    models = list(demo.parent.glob("target/compiled/silic/models/*/*.sql"))
    with duckdb.connect(demo) as connection:
        # The demo's empty tables would be planned away.
        connection.execute("set disabled_optimizers = 'statistics_propagation,empty_result_pullup'")
        for model in models:
            [(_, plan)] = connection.sql(f"explain (format json) {model.read_text()}").fetchall()
            assert not any(map(loops, json.loads(plan))), model.name
    assert len(models) > 50


@needs("sqlmesh")
def test_sqlmesh_plans_and_then_runs_on_new_rows(tmp_path):
    files = {
        name: f"silic_synthetic_{name}.csv" for name in ("trips", "points", "persons", "zones")
    }
    shutil.copytree(ROOT / "seeds/demo", tmp_path, dirs_exist_ok=True)
    (tmp_path / "config.py").write_text(
        f"from silic.engines.sqlmesh import sqlmesh_config\nconfig = sqlmesh_config(**{files!r})"
    )
    result = command("sqlmesh", "plan", "--auto-apply", "--no-prompts", cwd=tmp_path)
    assert result.returncode == 0, result.stdout
    assert "audits passed 3" in result.stdout

    trips = tmp_path / files["trips"]
    trips.write_text("".join(trips.read_text().splitlines(keepends=True)[:-100]))
    database = tmp_path / "silic_sqlmesh.duckdb"
    result = command("sqlmesh", "run", "--ignore-cron", cwd=tmp_path)
    assert result.returncode == 0, result.stdout
    paths = {name: str(tmp_path / file) for name, file in files.items()}
    build(Settings(database=str(tmp_path / "out.duckdb"), **paths))
    assert marts(database) == marts(tmp_path / "out.duckdb")

    assert command("silic", "forget", "synth1", f"--database={database}").returncode == 0
    assert query(database, "from trips_enriched where person_id = 'synth1'") == []


@needs("pyspark")
def test_spark_with_separate_executors(demo, tmp_path):
    # Compiling for speed takes longer than the demo does.
    quick = "-XX:TieredStopAtLevel=1"
    options = {f"spark.{side}.extraJavaOptions": quick for side in ("driver", "executor")}
    options |= {"spark.sql.shuffle.partitions": "2", "spark.sql.adaptive.enabled": "false"}
    flags = [
        "--engine=spark",
        "--spark-master=local-cluster[2,1,1024]",
        f"--spark-options={options}",
    ]
    result = command("silic", "run", *flags, cwd=tmp_path)
    assert result.returncode == 0, result.stdout

    def both(mart, columns="*"):
        sql = f"select {columns} from {{}} order by all"
        files = f"'{tmp_path}/silic_spark/tables/{mart}/*.parquet'"
        return duckdb.connect().sql(sql.format(files)).fetchall(), query(demo, sql.format(mart))

    for mart in ("activity_hours", "stays", "points_enriched", "input_problems"):
        found, expected = both(mart, "columns(c -> c not like 'p\\_%' escape '\\')")
        assert found == expected
    for mart in ("person_attributes", "travel_by_group"):
        for found, expected in zip(*both(mart), strict=True):
            assert found == pytest.approx(expected, abs=1e-4)

    assert command("silic", "forget", "synth1", "--engine=spark", cwd=tmp_path).returncode == 0
    found, expected = both("trips_enriched", "distinct person_id")
    assert set(expected) - set(found) == {("synth1",)}
