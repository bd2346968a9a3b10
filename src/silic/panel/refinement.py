"""Refine the embedded model on labelled people, and apply the result to everybody."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, model_validator

from silic.arrays import Flags, Floats, Integers
from silic.attributes.network import Scaling
from silic.compiled import map_on_all_cores
from silic.panel.blending import Blend, fit_blend
from silic.panel.census import apply_prior
from silic.panel.heads import Evidence, Head, fit_head
from silic.panel.inputs import HOUSEHOLD, choose_scaling, gather_features, standardised
from silic.panel.people import N_FOLDS, People, household_folds
from silic.panel.softmax import one_blas_thread, softmax

# It bounds the memory of a prediction.
_BATCH = 16_384


class Learned(BaseModel):
    """What one attribute's labels taught."""

    n_labels: int
    alone: Head  # for people with no household id
    in_household: Head | None  # None if the labelled people had no household ids
    llm: Blend | None  # None if no LLM was asked, or it added nothing


class Refinement(BaseModel):
    classes: dict[str, list[str]]
    base_shares: dict[str, list[FiniteFloat]]
    scaling: Scaling
    learned: dict[str, Learned]  # lacks the attributes that had no label

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        features = self.scaling.features
        # The compiled code does not check its indices.
        shapes: list[tuple[object, object]] = [
            (np.shape(x), (len(features),)) for x in (self.scaling.centres, self.scaling.spreads)
        ]
        for attribute in {*self.classes, *self.learned}:
            n = len(self.classes.get(attribute, []))
            shapes.append((np.shape(self.base_shares.get(attribute, 0)), (n,)))
            if learned := self.learned.get(attribute):
                for head in filter(None, (learned.alone, learned.in_household)):
                    shapes.append((np.shape(head.coefficients), (2 + len(features), n)))
                    shapes.append((np.shape(head.usual_zone), (n,)))
                if learned.llm:
                    shapes.append((np.shape(learned.llm.confusions), (1 + n, n)))
                    shapes.append((np.shape(learned.llm.usual_answer), (n,)))
        if self.scaling.flagged or any(found != wanted for found, wanted in shapes):
            raise ValueError("its refinement does not fit together")
        return self

    def predict(self, people: People) -> dict[str, Floats]:
        """Each attribute's probabilities, for whole households. It reads no label.

        An attribute that had no label gets the embedded model's, with the zone as their prior, or
        NaN if there are none.
        """
        n_people = len(people.household)
        out = {name: np.empty((n_people, len(own))) for name, own in self.classes.items()}
        people = people._replace(has_household_id=people.in_known_household())
        order = np.argsort(people.household, kind="stable")
        cuts = np.searchsorted(people.household[order], people.household[order[_BATCH::_BATCH]])
        for rows in np.split(order, cuts):
            for attribute, chances in self._predict(people.take(rows)).items():
                out[attribute][rows] = chances
        return out

    def _predict(self, people: People) -> dict[str, Floats]:
        inputs = standardised(people, gather_features(people), self.scaling)
        predicted = {}
        for attribute, base_shares in self.base_shares.items():
            learned = self.learned.get(attribute)
            if not learned:
                predicted[attribute] = _unrefined(people, attribute, base_shares)
                continue
            evidence = Evidence.gather(people, inputs, attribute, base_shares)
            logits = learned.alone.logits(evidence)
            if learned.in_household:
                known = people.in_known_household()[:, None]
                logits = np.where(known, learned.in_household.logits(evidence), logits)
            if learned.llm and attribute in people.llm_probabilities:
                logits = learned.llm.logits(logits, people.llm_probabilities[attribute])
            predicted[attribute] = softmax(logits)
        return predicted


def fit(
    people: People,
    classes: Mapping[str, Sequence[str]],
    base_shares: Mapping[str, Sequence[float] | Floats],
    seed: int,
) -> tuple[Refinement, dict[str, Floats]]:
    """Learn from the households that hold a label, and predict each from the other four folds.

    `base_shares` are the class shares of the embedded model's training population.
    """
    order = _fixed_order(people)
    people = people.take(order)
    features = gather_features(people)
    scaling = choose_scaling(features)
    inputs = standardised(people, features, scaling)
    del features
    folds = household_folds(people.household, seed, people.is_panel)

    embedded = people.probabilities.keys() & base_shares.keys()
    shares = {}
    for attribute, names in classes.items():
        own = np.array(base_shares[attribute] if attribute in embedded else [1.0] * len(names))
        shares[attribute] = (own / own.sum()).tolist()

    def learn(attribute: str) -> tuple[Learned | None, Floats]:
        if not (people.labels.get(attribute, folds[:0]) >= 0).any():
            return None, _unrefined(people, attribute, shares[attribute])
        evidence = Evidence.gather(people, inputs, attribute, shares[attribute])
        base = shares[attribute] if attribute in embedded else None
        return _learn(people, attribute, evidence, scaling, folds, base)

    with one_blas_thread():
        results = dict(zip(classes, map_on_all_cores(learn, classes), strict=True))
    learned = {attribute: own for attribute, (own, _) in results.items() if own}
    unseen = {attribute: chances[np.argsort(order)] for attribute, (_, chances) in results.items()}
    refinement = Refinement(classes=classes, base_shares=shares, scaling=scaling, learned=learned)
    return refinement, unseen


def _learn(
    people: People,
    attribute: str,
    evidence: Evidence,
    scaling: Scaling,
    folds: Integers,
    base_shares: list[float] | None,
) -> tuple[Learned, Floats]:
    labels, known = people.labels[attribute], people.in_known_household()
    answers = people.llm_probabilities.get(attribute, np.full(evidence.zone.shape, np.nan))
    is_scored = (labels >= 0) & np.isfinite(answers).all(axis=1)
    has_households = any(name.startswith(HOUSEHOLD) for name in scaling.features)

    @cache
    def head(hidden: frozenset[int], in_household: bool) -> Head:
        rows = (labels >= 0) & ~np.isin(folds, list(hidden))
        read = [in_household or not name.startswith(HOUSEHOLD) for name in scaling.features]
        return fit_head(evidence.take(rows), labels[rows], scaling.features, read, base_shares)

    def out_of_fold(wanted: Flags, hidden: frozenset[int]) -> Floats:
        logits = np.empty(answers.shape)
        kinds = 2 * folds + (known & has_households)
        for kind in np.unique(kinds[wanted]).tolist():
            rows = wanted & (kinds == kind)
            logits[rows] = head(hidden | {kind // 2}, bool(kind % 2)).logits(evidence.take(rows))
        return logits[wanted]

    def blend(hidden: frozenset[int]) -> Blend | None:
        # The hidden fold's labels must not shape the logits that its blend learns from, either.
        rows = is_scored & ~np.isin(folds, list(hidden))
        unseen = out_of_fold(rows, hidden)
        return fit_blend(unseen, answers[rows], labels[rows], people.household[rows])

    nothing: frozenset[int] = frozenset()
    logits = out_of_fold(np.ones(len(labels), bool), nothing)
    for fold in range(N_FOLDS):
        if own := blend(frozenset([fold])):
            logits[folds == fold] = own.logits(logits[folds == fold], answers[folds == fold])
    learned = Learned(
        n_labels=int((labels >= 0).sum()),
        alone=head(nothing, False),
        in_household=head(nothing, True) if has_households else None,
        llm=blend(nothing),
    )
    return learned, softmax(logits)


def _unrefined(people: People, attribute: str, base_shares: list[float]) -> Floats:
    unknown = np.full((len(people.household), len(base_shares)), np.nan)
    zone_shares = people.zone_shares.get(attribute, unknown)
    return apply_prior(people.probabilities.get(attribute, unknown), zone_shares, base_shares)


def _fixed_order(people: People) -> Integers:
    """An order that depends on contents alone, so that sums round the same way every time."""
    digest = np.zeros(len(people.household), np.uint64)
    for _, values in sorted(people.profile.items()):
        digest = digest * np.uint64(1_000_003) + np.nan_to_num(values).view(np.uint32)
    return np.lexsort([*people.labels.values(), digest, people.household])
