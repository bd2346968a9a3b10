"""DuckDB's default share of the memory."""

from duckdb import DuckDBPyConnection


def limit_memory(connection: DuckDBPyConnection) -> None:
    """1 GB a core, and at least 2. DuckDB would take 80% of the machine; it spills the rest."""
    settings = "select current_setting('threads'), current_setting('memory_limit')"
    [(threads, limit)] = connection.sql(settings).fetchall()
    number, unit = limit.split()
    gigabytes = max(threads, 2)
    if unit == "TiB" or (unit == "GiB" and float(number) > gigabytes):
        connection.execute(f"set memory_limit = '{gigabytes}GB'")
