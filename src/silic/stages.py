"""The person stages: Arrow batches of days in, sorted by person and day; typed Arrow out."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from silic.attributes.features import day_features, reward_traits
from silic.attributes.model import Classes, Model
from silic.irl.diaries import Diaries, read_days
from silic.irl.fit import fit_rewards
from silic.irl.rewards import Reward, paper_reward
from silic.settings import Settings

REWARDS = pa.schema(
    {
        "person_id": pa.string(),
        "fingerprint": pa.int64(),
        "reward_model": pa.string(),
        "theta": pa.list_(pa.float32()),
        "traits": pa.list_(pa.float32()),
        "kl": pa.float64(),
        "l1": pa.float64(),
        "iterations": pa.int32(),
        "converged": pa.bool_(),
    }
)
SCORES = pa.schema(
    {"person_id": pa.string(), "fingerprint": pa.int64(), "probabilities": pa.list_(pa.float64())}
)


def whole_people(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Recut batches so that none splits a person."""
    held: list[pa.RecordBatch] = []
    for batch in batches:
        last = int(person_offsets(batch)[-2]) if len(batch) else 0
        if last:
            yield pa.concat_batches([*held, batch[:last]])
            held = []
        held.append(batch[last:])
    if any(len(batch) for batch in held):
        yield pa.concat_batches(held)


def person_offsets(days: pa.RecordBatch) -> NDArray[np.int64]:
    """The row at which each person starts, then the number of rows."""
    ids = days["person_id"]
    changes = pc.not_equal(ids[1:], ids[:-1]).to_numpy(zero_copy_only=False)
    return np.concatenate([[0], np.flatnonzero(changes) + 1, [len(ids)]])


def fit_people(days: pa.RecordBatch, prior: Reward, settings: Settings) -> pa.Table:
    """Rows of `int_silic__diaries` to a row per person and reward model."""
    diaries = Diaries(read_days(days["activities"]), person_offsets(days))
    people = days.select(["person_id", "fingerprint"]).take(diaries.offsets[:-1])
    # The attribute model reads the hourly reward, so that is always fitted.
    rewards = {"hourly": prior} | (
        {"paper": paper_reward()} if settings.reward_model == "paper" else {}
    )
    tables = []
    for name, reward in rewards.items():
        fit = fit_rewards(diaries, reward, settings.max_iterations)
        traits = reward_traits(fit.theta - prior.mean) if name == "hourly" else fit.theta[:, :0]
        columns = [
            *people.columns,
            pa.repeat(name, len(people)),
            _lists(fit.theta.astype(np.float32)),
            _lists(traits.astype(np.float32)),
            *(fit.kl, fit.l1, fit.iterations, fit.converged),
        ]
        tables.append(pa.table(columns, schema=REWARDS))
    return pa.concat_tables(tables)


def score_people(days: pa.RecordBatch, model: Model, classes: Classes) -> pa.Table:
    """Rows of `int_silic__model_inputs` to each person's probabilities, in the order of `classes`.

    An attribute that the model was not trained on gets nulls.
    """
    offsets = person_offsets(days)
    is_weekday = days["is_weekday"].to_numpy(zero_copy_only=False)
    predicted = model.predict_proba(day_features(days), is_weekday, offsets)
    blocks = [
        predicted.get(attribute, np.full((len(offsets) - 1, len(names)), np.nan))
        for attribute, names in classes.items()
    ]
    people = days.select(["person_id", "fingerprint"]).take(offsets[:-1])
    return pa.table([*people.columns, _lists(np.hstack(blocks))], schema=SCORES)


def _lists(matrix: NDArray[np.floating]) -> pa.Array:
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets, pa.array(matrix.ravel(), from_pandas=True))
