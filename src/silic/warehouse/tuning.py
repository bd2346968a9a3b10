"""DuckDB's settings for a build."""

from duckdb import DuckDBPyConnection


def tune(connection: DuckDBPyConnection) -> None:
    _limit_memory(connection)
    # No model relies on the order of rows, and few of our numbers compress as decimals.
    connection.execute("set preserve_insertion_order = false")
    connection.execute("set disabled_compression_methods = 'alp,alprd,fsst,zstd'")


def _limit_memory(connection: DuckDBPyConnection) -> None:
    """1 GB a core, and at least 2. DuckDB would take 80% of the machine; it spills the rest."""
    settings = "select current_setting('threads'), current_setting('memory_limit')"
    [(threads, limit)] = connection.sql(settings).fetchall()
    number, unit = limit.split()
    gigabytes = max(threads, 2)
    if unit == "TiB" or (unit == "GiB" and float(number) > gigabytes):
        connection.execute(f"set memory_limit = '{gigabytes}GB'")
