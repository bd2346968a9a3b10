"""The paper's learned baselines. It states no hyperparameters; ours suit a few hundred people."""

from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from silic.arrays import Floats, Integers

LEARNERS = ("svm", "xgboost", "catboost")
TOP_PERCENT = 40
_NOT_FEATURES = ("person_id", "fingerprint", "n_days")
# An SVM's time grows with the square of its examples.
_MOST_SVM_EXAMPLES = 5000


def installed_learners() -> list[str]:
    return [name for name in LEARNERS if name == "svm" or find_spec(name)]


def feature_matrix(features: pa.Table) -> Floats:
    """Rows of `person_features` as numbers, with NaN for null and a column for each word."""
    columns = []
    for name in features.column_names:
        values = features[name]
        if name in _NOT_FEATURES or values.null_count == len(values):
            continue
        if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
            columns += [pc.equal(values, word) for word in pc.unique(values).drop_null().sort()]
        else:
            columns.append(values)
    numbers = [column.cast(pa.float64()).to_numpy() for column in columns]
    return np.array(numbers).reshape(len(columns), len(features)).T


def class_shares(labels: Integers, n_classes: int) -> Floats:
    """A class with no example counts as half of one, so that its log loss is finite."""
    counts = np.maximum(np.bincount(labels, minlength=n_classes), 0.5)
    return counts / counts.sum()


def predict(
    learner: str,
    train: Floats,
    labels: Integers,
    test: Floats,
    n_classes: int,
    seed: int,
    percent: int = TOP_PERCENT,
) -> Floats:
    """Probabilities for `test`. Everything is learnt from `train`, even which features to keep."""
    if learner == "svm" and len(labels) > _MOST_SVM_EXAMPLES:
        rows = np.random.default_rng(seed).permutation(len(labels))[:_MOST_SVM_EXAMPLES]
        train, labels = train[rows], labels[rows]
    # A class with under two examples keeps its share.
    chances = np.tile(class_shares(labels, n_classes), (len(test), 1))
    counts = np.bincount(labels, minlength=n_classes)
    learnt = np.flatnonzero(counts >= 2)
    if len(learnt) >= 2:
        rows = np.flatnonzero(counts[labels] >= 2)
        target = np.searchsorted(learnt, labels[rows])
        train, test = _select(train[rows], target, test, percent)
        if train.size:
            model = _classifier(learner, int(counts[learnt].min()), seed).fit(train, target)
            own = model.predict_proba(test).astype(np.float64)
            chances[:, learnt] = own * (chances[0, learnt].sum() / own.sum(axis=1, keepdims=True))
    return chances


def _select(train: Floats, labels: Integers, test: Floats, percent: int) -> tuple[Floats, Floats]:
    """Fill blanks with medians, keep the top features by ANOVA, and standardise them."""
    from sklearn.feature_selection import f_classif

    varies = np.fmax.reduce(train) > np.fmin.reduce(train)
    medians = np.nanmedian(train[:, varies], axis=0) if varies.any() else 0
    train, test = (np.where(np.isnan(x[:, varies]), medians, x[:, varies]) for x in (train, test))
    if not varies.any():
        return train, test
    train, test = ((x - train.mean(axis=0)) / train.std(axis=0) for x in (train, test))
    with np.errstate(divide="ignore", invalid="ignore"):
        strength = np.abs(f_classif(train, labels)[0])
    best = np.argsort(-strength, kind="stable")[: -(-len(strength) * percent // 100)]
    return train[:, best], test[:, best]


def _classifier(learner: str, fewest: int, seed: int) -> Any:
    if learner == "svm":
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.svm import SVC

        # A plain SVC ignores small classes, and its votes calibrate badly.
        svm = OneVsRestClassifier(SVC(class_weight="balanced"))
        return CalibratedClassifierCV(svm, cv=min(5, fewest), ensemble=False)
    if learner == "xgboost":
        from xgboost import XGBClassifier

        # Threads cost more than they save on a panel's few rows.
        return XGBClassifier(
            n_estimators=100, max_depth=3, learning_rate=0.05, random_state=seed, n_jobs=1
        )
    from catboost import CatBoostClassifier

    return CatBoostClassifier(
        iterations=200,
        depth=4,
        learning_rate=0.05,
        border_count=32,
        random_seed=seed,
        thread_count=1,
        logging_level="Silent",
        allow_writing_files=False,
    )
