"""Scores of probabilities against labels, with bootstrap intervals by household.

A resample is a weight for each person, so every score is computed for many resamples at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from silic.arrays import Floats, Integers

CLASS_METRICS = ("precision", "recall", "f1")
N_BINS = 10
_WEIGHTS_AT_ONCE = 2_000_000

# A metric, and a class's position or None.
Key = tuple[str, int | None]


class Score(NamedTuple):
    """NaN where it is undefined, as is the recall of a class with no example."""

    value: float
    lower: float
    upper: float


def score(
    labels: Integers, chances: Floats, shares: Floats, households: Integers, seed: int
) -> dict[Key, Score]:
    """Every metric. Skill is against `shares`: the class shares of each person's training part."""
    return bootstrap(lambda weights: metrics(labels, chances, shares, weights), households, seed)


def bootstrap(
    measure: Callable[[Floats], dict[Key, Floats]], households: Integers, seed: int
) -> dict[Key, Score]:
    """95% percentile intervals of what `measure` makes of weights of shape (resamples, people)."""
    codes, household = np.unique(households, return_inverse=True)
    random = np.random.default_rng(seed)
    n_draws = 1000 if len(households) <= 10_000 else 200
    step = max(1, _WEIGHTS_AT_ONCE // len(households))
    parts = []
    for start in range(0, n_draws, step):
        size = min(step, n_draws - start)
        drawn = random.integers(len(codes), size=(size, len(codes)))
        drawn += len(codes) * np.arange(size)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        parts.append(measure(counts.take(household, axis=1).astype(np.float64)))
    scores = {}
    for key, (value,) in measure(np.ones((1, len(households)))).items():
        draws = np.concatenate([part[key] for part in parts])
        draws = draws[np.isfinite(draws)]
        has_interval = len(draws) > 0 and len(codes) > 1
        lower, upper = np.quantile(draws, [0.025, 0.975]) if has_interval else (np.nan, np.nan)
        scores[key] = Score(float(value), float(lower), float(upper))
    return scores


def metrics(
    labels: Integers, chances: Floats, shares: Floats, weights: Floats
) -> dict[Key, Floats]:
    """Each metric for each row of weights, as scikit-learn defines it."""
    classes = np.arange(chances.shape[1])
    actual, guessed = labels[:, None] == classes, chances.argmax(axis=1)[:, None] == classes
    support, n_guessed, hits = (weights @ own for own in (actual, guessed, actual & guessed))
    n = support.sum(axis=1)
    loss, base_loss = (weights @ _surprise(labels, own) / n for own in (chances, shares))
    with np.errstate(divide="ignore", invalid="ignore"):
        f1 = 2 * hits / (support + n_guessed)
        precision = np.where(n_guessed > 0, hits / n_guessed, f1)
        aucs = np.column_stack([_auc(actual[:, k], chances[:, k], weights) for k in classes])
        overall = {
            "accuracy": hits.sum(axis=1) / n,
            "weighted_f1": np.nansum(f1 * support, axis=1) / n,
            "macro_f1": _mean_of_defined(f1),
            "auc": _mean_of_defined(aucs),
            "log_loss": loss,
            "skill": 1 - loss / base_loss,
            "calibration_error": _calibration_gaps(actual, chances, weights) / n,
        }
        by_class = dict(zip(CLASS_METRICS, (precision, hits / support, f1), strict=True))
    values: dict[Key, Floats] = {(name, None): own for name, own in overall.items()}
    return values | {(name, int(k)): own[:, k] for k in classes for name, own in by_class.items()}


def _surprise(labels: Integers, chances: Floats) -> Floats:
    return -np.log(np.maximum(chances[np.arange(len(labels)), labels], np.finfo(float).eps))


def _mean_of_defined(values: Floats) -> Floats:
    return np.nansum(values, axis=1) / np.isfinite(values).sum(axis=1)


def _auc(actual: Floats, chance: Floats, weights: Floats) -> Floats:
    """The chance that a member outranks a non-member, with a tie as half."""
    order = np.argsort(chance)
    ranked = weights.take(order, axis=1)
    members = ranked * actual[order]
    others = ranked - members
    ties = np.flatnonzero(np.diff(chance[order], prepend=-np.inf))
    if len(ties) < len(order):
        members, others = (np.add.reduceat(own, ties, axis=1) for own in (members, others))
    wins = (members * (others.cumsum(axis=1) - others / 2)).sum(axis=1)
    return wins / (members.sum(axis=1) * others.sum(axis=1))


def _calibration_gaps(actual: Floats, chances: Floats, weights: Floats) -> Floats:
    """The gaps between probability and frequency in ten bins, summed, and averaged over classes."""
    bins = np.minimum(chances * N_BINS, N_BINS - 1).astype(int)
    gaps = (bins[:, :, None] == np.arange(N_BINS)) * (chances - actual)[:, :, None]
    return np.abs(weights @ gaps.reshape(len(gaps), -1)).sum(axis=1) / chances.shape[1]
