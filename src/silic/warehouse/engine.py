"""What the Python models need of a SQL engine, and how DuckDB provides it."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from typing import Any, Protocol

import pyarrow as pa
from duckdb import DuckDBPyConnection
from tqdm import tqdm

from silic.compiled import map_ahead
from silic.errors import SilicError
from silic.inputs.quoting import literal
from silic.stages import whole_people

# What dbt.ref gives: a DuckDB relation or a Spark data frame. Both have `filter`.
Relation = Any
Stage = Callable[[pa.RecordBatch], pa.Table]

BATCH_ROWS = 2**16


class Engine(Protocol):
    def read(self, relation: Relation, order: str = "") -> pa.Table:
        """All the rows of a relation that has at most a row for each person."""

    def stream(self, relation: Relation, order: str) -> Iterator[pa.RecordBatch]:
        """The rows in order, a batch at a time, in this process."""

    def map_people(
        self, relation: Relation, order: str, stage: Stage, schema: pa.Schema, title: str
    ) -> Relation:
        """Run a picklable stage over whole people, whose rows are in `order`."""

    def write(self, tables: Iterable[pa.Table], schema: pa.Schema) -> Relation: ...

    def landing(self, this: Any) -> Any:
        """A context that gives a DuckDB connection, and the schema for the landed tables."""

    def fail(self, error: SilicError) -> Relation:
        """End the model with a user's mistake."""


def engine_for(session: Any) -> Engine:
    if hasattr(session, "createDataFrame"):
        from silic.engines.spark import Spark

        return Spark(session)
    return DuckDB(session)


class DuckDB:
    def __init__(self, session: DuckDBPyConnection) -> None:
        self._session = session

    def read(self, relation: Relation, order: str = "") -> pa.Table:
        return (relation.order(order) if order else relation).to_arrow_table()

    def stream(self, relation: Relation, order: str) -> Generator[pa.RecordBatch, None, None]:
        # The reader has its own cursor: a second query on one connection would end it silently.
        with self._session.cursor() as cursor:
            rows = cursor.sql(relation.sql_query())
            # Narrow rows come in longer batches, so that each holds about as many bytes. The
            # cap is for rewards, where a row may become 173 weights.
            size = BATCH_ROWS * min(max(64 // len(rows.columns), 1), 2)
            yield from (rows.order(order) if order else rows).to_arrow_reader(size)

    def map_people(
        self, relation: Relation, order: str, stage: Stage, schema: pa.Schema, title: str
    ) -> Relation:
        def batches() -> Generator[pa.RecordBatch, None, None]:
            with progress(title, " rows") as bar:
                for part in self._slices(relation):
                    with closing(self.stream(part, f"person_id, {order}")) as rows:
                        for batch in whole_people(rows):
                            yield batch
                            bar.update(len(batch))

        # Reading, writing and parts of every stage keep only one core busy, so they overlap.
        with closing(batches()) as people:
            return self.write(map_ahead(stage, people), schema)

    def _slices(self, relation: Relation) -> list[Relation]:
        """The ranges of ids that macros/slices.sql chose, if it did."""
        [(edges,)] = self._session.execute("select getvariable('silic_edges')").fetchall()
        return [
            relation.filter(f"person_id > {literal(low)} and person_id <= {literal(high)}")
            for low, high in pairwise(edges or [])
        ] or [relation]

    def write(self, tables: Iterable[pa.Table], schema: pa.Schema) -> Relation:
        # A temporary table spills to disk, and goes when the connection does.
        session = self._session
        session.register("silic_batch", schema.empty_table())
        session.execute("create or replace temporary table silic_results as from silic_batch")
        for table in tables:
            session.register("silic_batch", table)
            session.execute("insert into silic_results from silic_batch")
        session.unregister("silic_batch")
        return session.table("silic_results")

    @contextmanager
    def landing(self, this: Any) -> Iterator[tuple[DuckDBPyConnection, tuple[str, str]]]:
        with self._session.cursor() as connection:
            yield connection, (this.database, this.schema)

    def fail(self, error: SilicError) -> Relation:
        # dbt prints a traceback for any exception, so the macro silic_stop_on_error raises it.
        self._session.execute("set variable silic_error = ?", [str(error)])
        return self._session.sql("select 1 as failed")


def progress(title: str, unit: str, total: int | None = None) -> Any:
    # A scheduler's log keeps every update, so it gets few.
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(total=total, desc=title, unit=unit, unit_scale=True, delay=2, mininterval=interval)
