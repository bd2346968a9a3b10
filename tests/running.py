"""Run the product as users do, and read what it wrote."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import duckdb

from silic.project import MARTS

ROOT = Path(__file__).parents[1]


def start(name, *arguments, cwd=ROOT):
    """Start an installed command; both its streams go to `stdout`."""
    return subprocess.Popen(
        [Path(sys.executable).with_name(name), *map(str, arguments)],
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A shell's background job ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def command(name, *arguments, cwd=ROOT):
    process = start(name, *arguments, cwd=cwd)
    output = process.communicate()[0]
    return subprocess.CompletedProcess(process.args, process.returncode, output)


def dbt_arguments(folder, **settings):
    variables = json.dumps({f"silic_{name}": value for name, value in settings.items()})
    paths = ["--target-path", folder / "target", "--log-path", folder / "logs"]
    return ["dbt", "build", "--vars", variables, *paths]


def dbt_build(folder, **settings):
    return command(*dbt_arguments(folder, **settings))


def query(database, sql):
    with duckdb.connect(database) as connection:
        return connection.sql(sql).fetchall()


def marts(database):
    """Every mart that depends only on the inputs."""
    with duckdb.connect(database) as connection:
        return {
            name: connection.sql(f"from {name} order by all").fetchall()
            for name in MARTS
            if name not in ("llm_usage", "evaluation")
        }


def tables_with(database, person):
    """The tables in which any column mentions this id."""
    with duckdb.connect(database) as connection:
        names = connection.sql("select table_name from duckdb_tables()").fetchall()
        mention = f"regexp_matches(t::text, '{person}\\b') limit 1"
        return [n for (n,) in names if connection.sql(f"from {n} as t where {mention}").fetchall()]
