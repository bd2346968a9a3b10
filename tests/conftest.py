import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).parents[1]


def command(name, *arguments, cwd=ROOT):
    """Run an installed command as a user would; both its streams come back in `stdout`."""
    return subprocess.run(
        [Path(sys.executable).with_name(name), *map(str, arguments)],
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def query(database, sql):
    with duckdb.connect(database) as connection:
        return connection.sql(sql).fetchall()


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    assert command("silic", "simulate", folder, "--people", 600, "--seed", 3).returncode == 0
    return folder
