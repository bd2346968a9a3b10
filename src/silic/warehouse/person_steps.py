"""The Python models that work on one person at a time."""

from functools import partial

import pyarrow as pa

from silic import placing, stages
from silic.gps.traces import TRACES, read_traces
from silic.warehouse.engine import Relation
from silic.warehouse.step import Build, step


@step(TRACES)
def traces(build: Build, fixes: Relation) -> Relation:
    return build.engine.map_people(fixes, "instant, row_digest", _scan, TRACES, "Finding stays")


def _scan(points: pa.RecordBatch) -> pa.Table:
    return read_traces(points, stages.person_offsets(points))


@step(placing.PLACES)
def places(build: Build, visits: Relation, polygons: Relation, landmarks: Relation) -> Relation:
    engine = build.engine
    around = placing.Surroundings(
        engine.read(polygons).select(["own_zone_id", "polygon"]), engine.read(landmarks)
    )
    stage = partial(placing.place_people, model=build.model.purposes, around=around)
    return engine.map_people(visits, "number, is_origin", stage, placing.PLACES, "Finding places")


@step(stages.REWARDS)
def rewards(build: Build, diaries: Relation) -> Relation:
    stage = partial(stages.fit_people, prior=build.model.prior, settings=build.settings)
    return build.engine.map_people(diaries, "day", stage, stages.REWARDS, "Fitting rewards")


@step(stages.SCORES)
def scores(build: Build, model_inputs: Relation) -> Relation:
    stage = partial(stages.score_people, model=build.model, classes=build.classes)
    stale = model_inputs.filter("is_stale and traits is not null")
    return build.engine.map_people(stale, "day", stage, stages.SCORES, "Predicting attributes")
