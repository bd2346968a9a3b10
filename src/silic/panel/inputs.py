"""What a refinement reads: a person's profile, the embedded model's opinions, and the household."""

import numpy as np
from numpy.typing import NDArray

from silic.attributes.features import Features
from silic.attributes.network import Scaling
from silic.inputs.contract import CONTEXT
from silic.panel.people import People
from silic.panel.softmax import centred_log
from silic.privacy import MIN_PEOPLE

# Names that start so are missing without household ids.
HOUSEHOLD = ("household.", "others.", "gap.")
# Prior widths of a logit's change for one standard deviation, by the start of a feature's name.
# Features come in large, correlated groups, so each must count for little.
_SIGMAS = {
    "household.": 0.25,
    "others.": 0.1,
    "gap.": 0.03,
    "embedded.": 0.1,
    **{f"{name}.": 0.15 for name in CONTEXT},
    "": 0.035,
}


def prior_sigma(feature: str) -> float:
    return next(sigma for start, sigma in _SIGMAS.items() if feature.startswith(start))


def gather_features(people: People) -> Features:
    """Every feature that a refinement may read. `people` must hold whole households."""
    embedded = {
        f"embedded.{attribute}.{position}": logits.astype(np.float32)
        for attribute, probabilities in sorted(people.probabilities.items())
        for position, logits in enumerate(centred_log(probabilities).T)
    }
    known = people.in_known_household()
    if not known.any():
        return people.profile | embedded
    household = np.unique(people.household, return_inverse=True)[1]
    size = np.where(known, np.bincount(household)[household], np.nan)

    def of_others(values: NDArray[np.float32]) -> NDArray[np.float32]:
        has = np.isfinite(values)
        own = np.where(has, values, 0)
        count = np.bincount(household, has)[household] - has
        total = np.bincount(household, own)[household] - own
        return (total / np.where(count > 0, count, np.nan)).astype(np.float32)

    shared = {
        "household.alone": np.clip(2 - size, 0, 1).astype(np.float32),
        "household.beyond_two": np.clip(size - 2, 0, 2).astype(np.float32),
    }
    shared |= {f"others.{name}": of_others(values) for name, values in embedded.items()}
    # Who commutes further, or who does the school run, tells more than how far or how often.
    for name, values in people.profile.items():
        if name.startswith(("weekday.", "weekend.", "variation.")):
            shared[f"gap.{name}"] = values - of_others(values)
    return people.profile | embedded | shared


def choose_scaling(features: Features) -> Scaling:
    """Standardise the features that vary among enough people. It reads no label."""
    names, centres, spreads = [], [], []
    for name, values in features.items():
        seen = values[np.isfinite(values)].astype(float)
        if len(seen) >= MIN_PEOPLE and (np.abs(seen - np.median(seen)) > 1e-4).sum() >= 3:
            names.append(name)
            centres.append(seen.mean())
            spreads.append(seen.std())
    return Scaling(features=names, centres=centres, spreads=spreads, flagged=[])


def standardised(people: People, features: Features, scaling: Scaling) -> NDArray[np.float32]:
    """Of shape (people, 2 + features): a constant, `is_panel`, then the features, 0 if missing."""
    inputs = np.ones((len(people.household), 2 + len(scaling.features)), np.float32)
    inputs[:, 1] = people.is_panel
    if scaling.features:
        absent = dict.fromkeys(scaling.features, np.full(len(inputs), np.nan, np.float32))
        inputs[:, 2:] = scaling.apply(absent | features, slice(None)).T
    return inputs
