"""Learn purposes from a survey that states them."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.utils.parallel import Parallel, delayed

from silic.arrays import Integers
from silic.attributes.learning import choose_scaling, rounded, training_splits
from silic.attributes.network import Network, Scaling
from silic.purposes.features import FLAGGED, visit_features
from silic.purposes.model import PurposeModel
from silic.purposes.visits import HOME, PURPOSES, UNKNOWN, Visits, purpose_codes

N_UNITS = 24
N_ITERATIONS = 150
PENALTY = 15.0
# Training needs this many households for each of three purposes, other than home.
MIN_HOUSEHOLDS = 100
# The share of people from whom training hides each thing that users may lack.
HIDDEN_SHARES = {"metres": 0.25, "travel_seconds": 0.05, "stated": 0.2}
# The logit of a purpose that the survey never states.
_NEVER = -30.0


def fit_purposes(
    visits: pa.RecordBatch, offsets: Integers, household: Integers, seed: int, default: PurposeModel
) -> tuple[PurposeModel, pa.StringArray, dict[str, Any]]:
    """Return the model, each visit's purpose as inferred with only home stated, and their score.

    A visit is inferred by a model that did not see its household. A survey that states too few
    purposes gets `default`.
    """
    survey = Visits.from_arrow(visits, offsets)
    hidden = pc.if_else(pc.equal(visits["purpose"], "home"), "home", None)
    blank = visits.set_column(visits.schema.get_field_index("purpose"), "purpose", hidden)
    counts = [len(np.unique(household[survey.stated == code])) for code in range(1, len(PURPOSES))]
    if sorted(counts)[-3] < MIN_HOUSEHOLDS:
        return default, default.infer(blank, offsets), {}

    poorer = _hide(survey, seed)
    rows = np.flatnonzero((survey.stated != UNKNOWN) & (poorer.stated == UNKNOWN))
    features = {name: values[rows] for name, values in visit_features(poorer).items()}
    scaling = choose_scaling(features, FLAGGED)
    inputs, labels = scaling.apply(features, slice(None)).T, survey.stated[rows]

    folds = list(training_splits(household, seed))
    model, *fold_models = Parallel(n_jobs=-1)(
        delayed(_fit)(scaling, inputs[seen], labels[seen], seed)
        for seen in [np.ones(len(rows), bool), *(np.isin(rows, train) for train, _ in folds)]
    )
    codes = np.empty(len(visits), np.int64)
    for fold_model, (_, test) in zip(fold_models, folds, strict=True):
        codes[test] = purpose_codes(fold_model.infer(blank, offsets))[test]
    scored = (survey.stated > HOME) & ~survey.is_first
    truth = survey.stated[scored]
    score = {
        "visits": len(truth),
        "accuracy": round(float(np.mean(codes[scored] == truth)), 3),
        "largest_class": round(float(np.bincount(truth).max() / len(truth)), 3),
    }
    return model, pa.array(PURPOSES).take(codes), score


def _hide(survey: Visits, seed: int) -> Visits:
    """The survey as users' data would be: only home is stated, and not always that."""
    random, n_people = np.random.default_rng(seed), survey.person[-1] + 1
    lacks = {n: (random.random(n_people) < x)[survey.person] for n, x in HIDDEN_SHARES.items()}
    return replace(
        survey,
        metres=np.where(lacks["metres"], np.nan, survey.metres),
        travel_seconds=np.where(lacks["travel_seconds"], np.nan, survey.travel_seconds),
        stated=np.where((survey.stated == HOME) & ~lacks["stated"], HOME, UNKNOWN),
    )


def _fit(scaling: Scaling, inputs: Any, labels: Integers, seed: int) -> PurposeModel:
    layered = MLPClassifier(
        (N_UNITS,), solver="lbfgs", alpha=PENALTY, max_iter=N_ITERATIONS, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        layered.fit(inputs, labels)
    weights = np.zeros((len(PURPOSES), inputs.shape[1] + N_UNITS))
    biases = np.full(len(PURPOSES), _NEVER)
    weights[layered.classes_, -N_UNITS:] = layered.coefs_[1].T
    biases[layered.classes_] = layered.intercepts_[1]
    return PurposeModel(
        network=Network(
            scaling=scaling,
            hidden_weights=rounded(layered.coefs_[0].T),
            hidden_biases=rounded(layered.intercepts_[0]),
            output_weights=rounded(weights),
            output_biases=rounded(biases),
        )
    )
