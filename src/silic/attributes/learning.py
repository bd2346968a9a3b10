"""Fit the networks to labelled days, and calibrate them on households that they have not seen."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier
from sklearn.utils.parallel import Parallel, delayed

from silic.arrays import Floats, Integers
from silic.attributes.features import Features
from silic.attributes.model import Classes
from silic.attributes.network import Network, Scaling
from silic.inputs.contract import CONTEXT

N_FOLDS = 5
N_UNITS = 16
N_ITERATIONS = 150
# L2 penalties, against the summed log loss of the distinct people.
LINEAR_PENALTY = 200.0
HIDDEN_PENALTY = 80.0
# How often training hides each group of features that users may lack.
HIDDEN_SHARES = {"mode": 0.35, "distance": 0.25, "duration": 0.05} | dict.fromkeys(CONTEXT, 0.4)
# Data without purposes seldom has modes.
HIDDEN_SHARES_IF_INFERRED = HIDDEN_SHARES | {"mode": 0.75}


class Examples(NamedTuple):
    """Labelled days. One day appears several times, with its purposes blurred in different ways."""

    features: Features
    labels: dict[str, Integers]  # by attribute: the class's position, or -1 for unknown
    person: Integers
    household: Integers
    weight: Floats  # the person's survey weight
    is_original: NDArray[np.bool_]

    def take(self, rows: Any) -> "Examples":
        return Examples(
            {name: values[rows] for name, values in self.features.items()},
            {name: values[rows] for name, values in self.labels.items()},
            *(values[rows] for values in self[2:]),
        )


class _Head(NamedTuple):
    """One attribute's share of a network."""

    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    direct_weights: Floats
    output_biases: Floats

    def logits(self, inputs: Any) -> Floats:
        hidden = np.maximum(inputs @ self.hidden_weights.T + self.hidden_biases, 0)
        return hidden @ self.output_weights.T + inputs @ self.direct_weights.T + self.output_biases


def fit_network(
    examples: Examples,
    classes: Classes,
    seed: int,
    as_evidence: bool = False,
    hidden_shares: dict[str, float] = HIDDEN_SHARES,
) -> tuple[Network, dict[str, Any]]:
    """Return the network, and each attribute's out-of-fold scores on the days as they were given.

    Its logits are calibrated to the weighted population. With `as_evidence`, they are measured
    from that population's class shares.
    """
    features = _hide_groups(examples.features, len(examples.person), hidden_shares, seed)
    # A group's first feature is missing exactly when the group is.
    firsts = {_group(name): name for name in reversed(_varying(features))}
    scaling = choose_scaling(features, (firsts[g] for g in hidden_shares if g in firsts))
    blurred = scaling.apply(features, slice(None)).T
    as_given = scaling.apply(examples.features, slice(None)).T

    heads, scores = [], {}
    for attribute, names in classes.items():
        known = examples.labels[attribute] >= 0
        own, inputs, whole = examples.take(known), blurred[known], as_given[known]
        labels = own.labels[attribute]
        folds = list(training_splits(own.household, seed))
        head, *fold_heads = Parallel(n_jobs=-1)(
            delayed(_fit_head)(inputs[rows], labels[rows], own.person[rows], len(names), seed)
            for rows in [np.arange(len(labels)), *(train for train, _ in folds)]
        )
        unseen = np.empty((2, len(labels), len(names)))
        for fold_head, (_, test) in zip(fold_heads, folds, strict=True):
            unseen[:, test] = fold_head.logits(inputs[test]), fold_head.logits(whole[test])

        weights = own.weight / np.bincount(own.person)[own.person]
        sharpness, shifts = _calibrate(unseen[0], labels, weights)
        shares = np.bincount(labels, weights, len(names)) / weights.sum()
        chosen = own.is_original
        predicted = softmax(sharpness * unseen[1, chosen] + shifts, axis=1)
        scores[attribute] = _score(predicted, labels[chosen], weights[chosen], shares)
        if as_evidence:
            shifts = shifts - np.log(shares)
        heads.append(
            head._replace(
                output_weights=sharpness * head.output_weights,
                direct_weights=sharpness * head.direct_weights,
                output_biases=sharpness * head.output_biases + shifts,
            )
        )
    return _join(scaling, heads), scores


def _group(feature: str) -> str:
    return feature.partition(".")[0]


def _hide_groups(features: Features, n_rows: int, shares: dict[str, float], seed: int) -> Features:
    random = np.random.default_rng(seed)
    hidden = {group: random.random(n_rows) < share for group, share in shares.items()}
    return {
        name: np.where(hidden.get(_group(name), False), np.float32("nan"), values)
        for name, values in features.items()
    }


def _varying(features: Features) -> list[str]:
    return [name for name, x in features.items() if len(np.unique(x[~np.isnan(x)])) > 1]


def choose_scaling(features: Features, flagged: Iterable[str]) -> Scaling:
    names = _varying(features)
    # Without a floor, a rare activity's small spread would turn one visit into a huge input.
    floors = [0.0 if _group(name) == "reward" else 0.1 for name in names]
    spreads = np.maximum([np.nanstd(features[name], dtype=float) for name in names], floors)
    return Scaling(
        features=names,
        centres=rounded([np.nanmean(features[name], dtype=float) for name in names]),
        spreads=rounded(np.maximum(spreads, 1e-4)),
        flagged=list(flagged),
    )


def training_splits(households: Integers, seed: int) -> Iterator[tuple[Integers, Integers]]:
    return GroupKFold(N_FOLDS, shuffle=True, random_state=seed).split(households, groups=households)


def _fit_head(inputs: Any, labels: Integers, person: Integers, n_classes: int, seed: int) -> _Head:
    """The mean of two models' logits. The linear one is steadier far from the survey."""
    # A person counts once, however many days and copies they have.
    copies = len(labels) / len(np.unique(person))
    linear = LogisticRegression(C=1 / (LINEAR_PENALTY * copies), max_iter=N_ITERATIONS)
    layered = MLPClassifier(
        (N_UNITS,),
        solver="lbfgs",
        alpha=HIDDEN_PENALTY * copies,
        max_iter=N_ITERATIONS,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        linear.fit(inputs, labels)
        layered.fit(inputs, labels)
    outputs = [layered.coefs_[1].T, linear.coef_, layered.intercepts_[1] + linear.intercept_]
    if n_classes == 2:
        # scikit-learn gives only the second class's logit.
        outputs = [np.concatenate([np.zeros_like(values), values]) for values in outputs]
    return _Head(layered.coefs_[0].T, layered.intercepts_[0], *(values / 2 for values in outputs))


def _calibrate(logits: Floats, labels: Integers, weights: Floats) -> tuple[float, Floats]:
    """The factor and the shift of each class that give the least weighted log loss."""

    def loss(parameters: Floats) -> float:
        chances = log_softmax(parameters[0] * logits + parameters[1:], axis=1)
        return -np.average(chances[np.arange(len(labels)), labels], weights=weights)

    n_classes = logits.shape[1]
    bounds = [(0, 3)] + [(None, None)] * n_classes
    best = minimize(loss, np.r_[1.0, np.zeros(n_classes)], bounds=bounds).x
    return best[0], best[1:]


def _score(predicted: Floats, labels: Integers, weights: Floats, shares: Floats) -> dict[str, Any]:
    positions = range(len(shares))
    aucs = [roc_auc_score(labels == k, predicted[:, k], sample_weight=weights) for k in positions]
    loss = log_loss(labels, predicted, sample_weight=weights, labels=positions)
    return {
        "days": len(labels),
        "class_shares": np.round(shares, 3).tolist(),
        "auc": round(float(np.mean(aucs)), 3),
        "skill": round(float(1 + loss / (shares @ np.log(shares))), 3),
    }


def _join(scaling: Scaling, heads: list[_Head]) -> Network:
    direct = np.vstack([head.direct_weights for head in heads])
    layered = block_diag(*(head.output_weights for head in heads))
    return Network(
        scaling=scaling,
        hidden_weights=rounded(np.vstack([head.hidden_weights for head in heads])),
        hidden_biases=rounded(np.hstack([head.hidden_biases for head in heads])),
        output_weights=rounded(np.hstack([direct, layered])),
        output_biases=rounded(np.hstack([head.output_biases for head in heads])),
    )


def rounded(values: Any) -> Any:
    return np.round(np.asarray(values, dtype=float), 5).tolist()
