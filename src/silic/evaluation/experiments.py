"""Score ready probabilities and the baselines on the same people and the same split."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from silic.arrays import Flags, Floats, Integers
from silic.evaluation import baselines
from silic.evaluation.methods import METHODS
from silic.evaluation.metrics import metrics, score
from silic.evaluation.rows import (
    FEATURE_SELECTION,
    FIVE_FOLDS,
    PAPER_SPLIT,
    Row,
    as_table,
    published,
    row,
)
from silic.panel.people import household_folds

# The attribute of each of the paper's curves, and the percentages of features along it.
FIGURES = {3: "gender", 4: "age_band"}
PERCENTS = range(10, 101, 10)


class Evaluation(NamedTuple):
    rows: pa.Table
    lacking: list[str]  # sentences that name what could not be run


class _Task(NamedTuple):
    """The people who have a label for one attribute."""

    features: Floats
    labels: Integers
    households: Integers
    folds: Integers  # -1 for people who only train
    n_classes: int

    def out_of_fold(self, predict: Callable[[Flags, Flags], Floats]) -> Floats:
        chances = np.full((len(self.labels), self.n_classes), np.nan)
        for fold in np.unique(self.folds[self.folds >= 0]):
            chances[self.folds == fold] = predict(self.folds != fold, self.folds == fold)
        return chances

    def shares(self) -> Floats:
        """A separate survey's shares would be a straw man, so they count only in one split."""
        is_own = (self.folds >= 0) | (self.folds.max() == 0)
        return self.out_of_fold(
            lambda train, _: baselines.class_shares(self.labels[train & is_own], self.n_classes)
        )

    def learn(self, learner: str, seed: int, percent: int = baselines.TOP_PERCENT) -> Floats:
        features, labels = self.features, self.labels
        return self.out_of_fold(
            lambda train, test: baselines.predict(
                learner,
                features[train],
                labels[train],
                features[test],
                self.n_classes,
                seed,
                percent,
            )
        )


def evaluate(
    features: pa.Table,
    classes: Mapping[str, Sequence[str]],
    labels: Mapping[str, Integers],
    households: Integers,
    probabilities: Mapping[str, Mapping[str, Floats]],
    seed: int = 0,
    paper: bool = False,
    folds: Integers | None = None,
) -> Evaluation:
    """Everything has a row for each labelled person; a label is a class's position, or -1.

    `probabilities` maps a method and an attribute to out-of-fold probabilities, with NaN rows where
    it has no answer. `folds` replaces household_folds(households, seed); a fold of -1 only trains.
    With `paper` only fold 0 is tested, and the curves of figures 3 and 4 come from the rest.
    """
    folds = household_folds(households, seed) if folds is None else folds
    if paper:
        folds = np.where(folds == 0, 0, -1)
    matrix, learners = baselines.feature_matrix(features), baselines.installed_learners()
    lacking = [
        f"{METHODS[name]} is not installed: pip install 'silic[evaluate]'."
        for name in baselines.LEARNERS
        if name not in learners
    ]
    rows: list[Row] = []
    for attribute, names in classes.items():
        own = labels.get(attribute, np.full(len(folds), -1))
        known = own >= 0
        task = _Task(matrix[known], own[known], households[known], folds[known], len(names))
        if len(np.unique(task.folds)) < 2 or len(np.unique(task.labels)) < 2:
            lacking.append(f"There are too few labels of {attribute} to train and to test on.")
            continue
        chances = {name: task.learn(name, seed) for name in learners}
        for method, answers in probabilities.items():
            if attribute in answers:
                chances[method] = answers[attribute][known]
        rows += _score(PAPER_SPLIT if paper else FIVE_FOLDS, attribute, names, task, chances, seed)
        if paper and attribute in FIGURES.values():
            rows += _curves(attribute, task, learners, seed)
    return Evaluation(as_table(rows), lacking)


def _score(
    experiment: str,
    attribute: str,
    names: Sequence[str],
    task: _Task,
    chances: dict[str, Floats],
    seed: int,
) -> Iterator[Row]:
    shares = task.shares()
    chances = chances | {"largest_class": shares}
    has_papers_classes = {*names, None} == {key[3] for key in published() if key[2] == attribute}
    for method in sorted(chances, key=list(METHODS).index):
        tested = (task.folds >= 0) & np.isfinite(chances[method]).all(axis=1)
        if not tested.any():
            continue
        labels, households = task.labels[tested], task.households[tested]
        scores = score(labels, chances[method][tested], shares[tested], households, seed)
        if method == "largest_class":
            # Its ranking would only reflect how the folds differ.
            del scores["auc", None]
        for (metric, k), own in scores.items():
            name, n = (None, len(labels)) if k is None else (names[k], int((labels == k).sum()))
            scored = row((experiment, method, attribute, name, metric), own, n)
            yield scored if has_papers_classes else scored | {"published": None}


def _curves(attribute: str, task: _Task, learners: list[str], seed: int) -> Iterator[Row]:
    """Weighted F1 by the percentage of features kept, in five folds of the training part."""
    train = task.folds < 0
    households, labels = task.households[train], task.labels[train]
    folds = household_folds(households, seed)
    inner = _Task(task.features[train], labels, households, folds, task.n_classes)
    shares, weights = inner.shares(), np.ones((1, len(labels)))
    for learner in learners:
        for percent in PERCENTS:
            values = metrics(labels, inner.learn(learner, seed, percent), shares, weights)
            key = (FEATURE_SELECTION, learner, attribute, None, curve_metric(percent))
            yield row(key, float(values["weighted_f1", None][0]), len(labels))


def curve_metric(percent: int) -> str:
    return f"weighted_f1_top_{percent}"
