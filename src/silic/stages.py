"""The person stages: Arrow batches of whole people's rows in, in time order; typed Arrow out."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from silic.attributes.features import day_features, reward_traits
from silic.attributes.model import Classes, Model
from silic.irl.diaries import Diaries, read_days
from silic.irl.fit import fit_rewards
from silic.irl.guided import fit_paper_reward
from silic.irl.rewards import Reward
from silic.settings import Settings

# By attribute: probabilities, of shape (people, classes).
Chances = dict[str, NDArray[np.float64]]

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


def whole_people(
    batches: Iterable[pa.RecordBatch], key: str = "person_id"
) -> Iterator[pa.RecordBatch]:
    """Recut batches so that none splits a person, or a household."""
    held: list[pa.RecordBatch] = []
    for batch in batches:
        # A batch is cut only once another follows, so the last person makes no batch alone.
        if held and (last := int(person_offsets(held[-1], key)[-2])):
            yield pa.concat_batches([*held[:-1], held[-1][:last]])
            held = [held[-1][last:]]
        held += [batch] if len(batch) else []
    if held:
        yield pa.concat_batches(held)


def person_offsets(rows: pa.RecordBatch, key: str = "person_id") -> NDArray[np.int64]:
    """The row at which each person starts, then the number of rows."""
    ids = rows[key]
    changes = pc.not_equal(ids[1:], ids[:-1]).to_numpy(zero_copy_only=False)
    return np.concatenate([[0], np.flatnonzero(changes) + 1, [len(ids)]])


def fit_people(days: pa.RecordBatch, prior: Reward, settings: Settings) -> pa.Table:
    """Rows of `int_silic__diaries` to a row per person and reward model."""
    offsets = person_offsets(days)
    people = days.select(["person_id", "fingerprint"]).take(offsets[:-1])
    # Many short diaries are the same, hour for hour.
    diaries, position = Diaries(read_days(days["activities"]), offsets).distinct()
    # The attribute model reads the hourly reward, so that is always fitted.
    cap = Settings().max_iterations if settings.preset == "paper" else settings.max_iterations
    fits = {"hourly": fit_rewards(diaries, prior, cap)}
    if settings.reward_model == "paper":
        fits["paper"] = fit_paper_reward(diaries, settings)
    tables = []
    for name, fit in fits.items():
        traits = reward_traits(fit.theta, prior.mean) if name == "hourly" else fit.theta[:, :0]
        columns = [
            *people.columns,
            pa.repeat(name, len(people)),
            *(_lists(own.astype(np.float32)[position]) for own in (fit.theta, traits)),
            *(own[position] for own in (fit.kl, fit.l1, fit.iterations, fit.converged)),
        ]
        tables.append(pa.table(columns, schema=REWARDS))
    return pa.concat_tables(tables)


def score_people(days: pa.RecordBatch, model: Model, classes: Classes) -> pa.Table:
    """Rows of `int_silic__model_inputs` to each person's probabilities, in the order of `classes`.

    An attribute that the model was not trained on, in these classes, gets nulls.
    """
    offsets = person_offsets(days)
    is_weekday = days["is_weekday"].to_numpy(zero_copy_only=False)
    predicted = model.predict_proba(day_features(days), is_weekday, offsets)
    people = days.select(["person_id", "fingerprint"]).take(offsets[:-1])
    known = {
        name: own for name, own in predicted.items() if model.classes[name] == classes.get(name)
    }
    return pa.table([*people.columns, as_lists(known, classes, len(people))], schema=SCORES)


def as_lists(chances: Chances, classes: Classes, n_people: int) -> pa.Array:
    """A list for each person, in the order of `classes`, with nulls for what is missing."""
    return _lists(
        np.hstack(
            [
                chances.get(name, np.full((n_people, len(own)), np.nan))
                for name, own in classes.items()
            ]
        )
    )


def from_lists(lists: pa.ChunkedArray, classes: Classes) -> Chances:
    """The attributes that anybody has, with rows of NaN for the people who do not."""
    edges = np.cumsum([0, *map(len, classes.values())])
    matrix = np.full((len(lists), edges[-1]), np.nan)
    values = pc.list_flatten(lists).cast(pa.float64()).to_numpy()
    matrix[lists.is_valid().to_numpy()] = values.reshape(-1, edges[-1])
    blocks = dict(zip(classes, np.split(matrix, edges[1:-1], axis=1), strict=True))
    return {name: block for name, block in blocks.items() if not np.isnan(block).all()}


def _lists(matrix: NDArray[np.floating]) -> pa.Array:
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets, pa.array(matrix.ravel(), from_pandas=True))
