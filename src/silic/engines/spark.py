"""The Python models' engine on Spark. Its folder must be visible to the driver and executors."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from dbt_common.exceptions import CompilationError
from pyspark.sql.pandas.types import from_arrow_schema

from silic.engines.spark_folder import copy_forgotten
from silic.errors import SilicError
from silic.inputs.quoting import identifier
from silic.stages import whole_people
from silic.warehouse.engine import BATCH_ROWS, Relation, Stage
from silic.warehouse.tuning import tune

# The Spark setting that names this build's folder.
FOLDER = "spark.silic.folder"


class Spark:
    def __init__(self, session: Any) -> None:
        self._session = session
        self._folder = Path(session.conf.get(FOLDER))

    def read(self, relation: Relation, order: str = "") -> pa.Table:
        return _sorted(relation, order).toArrow()

    def stream(self, relation: Relation, order: str) -> Iterator[pa.RecordBatch]:
        # Through files, so that the driver holds a batch and not a partition.
        folder = self._new_path()
        _sorted(relation, order).write.parquet(str(folder))
        for file in sorted(folder.glob("part-*"), key=lambda f: int(f.name.split("-")[1])):
            yield from pq.ParquetFile(file).iter_batches(BATCH_ROWS)

    def map_people(
        self, relation: Relation, order: str, stage: Stage, schema: pa.Schema, title: str
    ) -> Relation:
        ordered = relation.repartition("person_id").sortWithinPartitions(
            "person_id", *order.split(", ")
        )
        return ordered.mapInArrow(partial(_run_stage, stage), from_arrow_schema(schema))

    def write(self, tables: Iterable[pa.Table], schema: pa.Schema) -> Relation:
        path = self._new_path()
        with pq.ParquetWriter(path, schema) as writer:
            for table in tables:
                writer.write_table(table)
        return self._session.read.parquet(str(path))

    @contextmanager
    def landing(self, this: Any) -> Iterator[tuple[duckdb.DuckDBPyConnection, tuple[str, str]]]:
        """The one reader runs in a DuckDB file, and streams what it read to Parquet."""
        path = self._folder / "landing.duckdb"
        with duckdb.connect(path) as connection:
            tune(connection)
            copy_forgotten(self._folder.parent, connection)
            yield connection, ("landing", "main")
            landed = "select table_name from duckdb_tables() where table_name like 'silic_input%'"
            for (name,) in connection.sql(landed).fetchall():
                file = str(self._new_path())
                connection.sql(f"from {identifier(name)}").to_parquet(file)
                self._session.catalog.createTable(f"{this.schema}.{name}", file, "parquet")
        path.unlink()

    def fail(self, error: SilicError) -> Relation:
        raise CompilationError(str(error))

    def _new_path(self) -> Path:
        return self._folder / f"scratch-{uuid.uuid4().hex}"


def _sorted(relation: Relation, order: str) -> Relation:
    return relation.orderBy(*order.split(", ")) if order else relation


def _run_stage(stage: Stage, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in whole_people(batches):
        yield from stage(batch).to_batches()
