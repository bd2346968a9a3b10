"""One attribute's scores, reliability curves and confusion matrix, with no small group in them."""

import numpy as np

from silic.arrays import Flags, Floats, Integers
from silic.evaluation.baselines import class_shares
from silic.evaluation.metrics import N_BINS, score
from silic.planning.population import MIN_HOUSEHOLDS
from silic.privacy import MIN_PEOPLE
from silic.report.facts import Measured

# A frequency among fewer people is mostly noise.
_LEAST_IN_A_BIN = 2 * MIN_PEOPLE


def measure(labels: Integers, chances: Floats, households: Integers, seed: int) -> Measured | None:
    """None if the labels are too few to judge by."""
    if len(np.unique(households)) < MIN_HOUSEHOLDS or len(np.unique(labels)) < 2:
        return None
    n_classes = chances.shape[1]
    shares = class_shares(labels, n_classes)
    scores = score(labels, chances, np.broadcast_to(shares, chances.shape), households, seed)
    cells = np.bincount(labels * n_classes + chances.argmax(axis=1), minlength=n_classes**2)
    return Measured(
        n=len(labels),
        auc=scores["auc", None],
        accuracy=scores["accuracy", None].value,
        largest_class=np.bincount(labels).max() / len(labels),
        calibration_error=scores["calibration_error", None].value,
        reliability=[_reliability(labels == k, chances[:, k]) for k in range(n_classes)],
        confusion=[without_small(row) for row in cells.reshape(n_classes, -1).tolist()],
    )


def without_small(counts: list[int]) -> list[int | None]:
    """Counts whose total is known. The smallest are hidden until they are a group together."""
    shown: list[int | None] = list(counts)
    n_hidden = total = 0
    for position in np.argsort(counts, kind="stable"):
        if counts[position] >= MIN_PEOPLE and (not n_hidden or total >= MIN_PEOPLE):
            break
        shown[position], n_hidden, total = None, n_hidden + 1, total + counts[position]
    return shown


def _reliability(actual: Flags, chance: Floats) -> list[tuple[float, float]]:
    """Bins a tenth wide, each joined to the next until it is large enough."""
    if actual.sum() < MIN_PEOPLE:
        return []
    bins = np.minimum(chance * N_BINS, N_BINS - 1).astype(int)
    points, start = [], 0
    for end in range(1, N_BINS + 1):
        inside, n_left = (bins >= start) & (bins < end), (bins >= end).sum()
        if inside.sum() >= _LEAST_IN_A_BIN and not 0 < n_left < _LEAST_IN_A_BIN:
            points.append((float(chance[inside].mean()), float(actual[inside].mean())))
            start = end
    return points
