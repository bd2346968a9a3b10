"""How DuckDB runs a person stage."""

import duckdb
import pyarrow as pa
import pytest

from silic.errors import SilicError
from silic.warehouse import engine

SCHEMA = pa.schema({"person_id": pa.string(), "number": pa.int64()})


@pytest.fixture
def session(tmp_path):
    with duckdb.connect(tmp_path / "t.duckdb") as connection:
        connection.execute("""
            create table t as
            select unnest(['a', 'b', 'it''s', 'z']) as person_id, number from range(3) as r (number)
        """)
        yield connection


def run(session, stage):
    return engine.DuckDB(session).map_people(session.table("t"), "number", stage, SCHEMA, "")


def test_each_slice_is_staged_apart_and_every_row_comes_once(session):
    seen = []

    def stage(rows):
        seen.append(sorted(set(rows["person_id"].to_pylist())))
        return pa.table(rows)

    session.execute("set variable silic_edges = ['', 'b', 'b', 'it''s', 'z']")
    assert sorted(run(session, stage).fetchall()) == sorted(session.table("t").fetchall())
    assert sorted(seen) == [["a", "b"], ["it's"], ["z"]]


def test_a_stage_that_fails_gives_its_error_and_releases_the_file(session, tmp_path, monkeypatch):
    def stage(_):
        raise SilicError("No good.")

    monkeypatch.setattr(engine, "BATCH_ROWS", 1)
    with pytest.raises(SilicError, match="No good") as failure:
        run(session, stage)
    session.close()
    assert failure.traceback
    with duckdb.connect(tmp_path / "t.duckdb", read_only=True) as again:
        assert len(again.table("t")) == 12
