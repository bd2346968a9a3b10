"""Land inputs for the reader's tests."""

import duckdb
import pytest

from silic.inputs.contract import TRIPS
from silic.inputs.landing import Reader, land
from silic.settings import Settings


@pytest.fixture
def database():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture
def read(database, tmp_path):
    def read(content=None, given="trips.csv", contract=TRIPS, **settings):
        if content is not None:
            path = tmp_path / given
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            given = path
        reader = Reader(database, Settings(**settings), lambda name: name == "status")
        own = land(reader, contract, str(given), "landed")
        rows = database.sql("from landed order by all").to_arrow_table().to_pylist()
        return [{k: v for k, v in row.items() if k in own or v is not None} for row in rows]

    return read
