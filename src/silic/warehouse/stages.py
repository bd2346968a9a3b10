"""Run the library's person stages over DuckDB relations, in bounded batches."""

import sys
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from tqdm import tqdm

from silic import stages
from silic.attributes.model import load_model
from silic.settings import Settings
from silic.warehouse.prepare import declared_classes

BATCH_ROWS = 2**16


def rewards(
    session: DuckDBPyConnection, diaries: DuckDBPyRelation, build: DuckDBPyRelation
) -> DuckDBPyRelation:
    settings = _settings(build)
    prior = load_model(settings.model).prior
    return _run(
        session,
        diaries,
        lambda days: stages.fit_people(days, prior, settings),
        stages.REWARDS,
        "Fitting rewards",
    )


def scores(
    session: DuckDBPyConnection,
    model_inputs: DuckDBPyRelation,
    build: DuckDBPyRelation,
    attributes: DuckDBPyRelation,
) -> DuckDBPyRelation:
    model = load_model(_settings(build).model)
    classes = declared_classes(attributes)
    return _run(
        session,
        model_inputs.filter("traits is not null"),
        lambda days: stages.score_people(days, model, classes),
        stages.SCORES,
        "Predicting attributes",
    )


def _settings(build: DuckDBPyRelation) -> Settings:
    return Settings.model_validate_json(build.select("settings").fetchall()[0][0])


def _run(
    session: DuckDBPyConnection,
    days: DuckDBPyRelation,
    stage: Callable[[pa.RecordBatch], pa.Table],
    schema: pa.Schema,
    title: str,
) -> DuckDBPyRelation:
    # A temporary table spills to disk, and goes when the connection does.
    session.register("silic_batch", schema.empty_table())
    session.execute("create or replace temporary table silic_results as from silic_batch")
    # The reader has its own cursor: a second query on one connection would end it without a word.
    with session.cursor() as cursor:
        n_days = cursor.sql(days.sql_query()).aggregate("count(*)").fetchall()[0][0]
        reader = cursor.sql(days.sql_query()).order("person_id, day").to_arrow_reader(BATCH_ROWS)
        for batch in _with_progress(stages.whole_people(reader), n_days, title):
            session.register("silic_batch", stage(batch))
            session.execute("insert into silic_results from silic_batch")
    session.unregister("silic_batch")
    return session.table("silic_results")


def _with_progress(
    batches: Iterable[pa.RecordBatch], n_rows: int, title: str
) -> Iterator[pa.RecordBatch]:
    # A scheduler's log keeps every update, so it gets few.
    interval = 0.2 if sys.stderr.isatty() else 30
    with tqdm(
        total=n_rows, desc=title, unit=" days", unit_scale=True, delay=2, mininterval=interval
    ) as progress:
        for batch in batches:
            yield batch
            progress.update(len(batch))
