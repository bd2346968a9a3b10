"""One attribute's correction to the embedded model."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat

from silic.arrays import Floats, Integers
from silic.panel.census import zone_prior
from silic.panel.inputs import prior_sigma
from silic.panel.people import People
from silic.panel.softmax import Problem, centred_log, fit_softmax, linear_logits
from silic.privacy import MIN_PEOPLE

# Prior widths: of the class mix, of a separate survey's difference in it, and of the slopes.
MIX_SIGMA = 0.3
PANEL_SIGMA = 0.3
SLOPE_SIGMAS = (0.2, 0.5, 0.3)
# With no embedded model to lean on, the labels must say more.
UNAIDED_MIX_SIGMA = 1.5
# The base shares count as this many labels, which is about what MIX_SIGMA implies.
MIX_PEOPLE = 30


class Evidence(NamedTuple):
    """What is known of one attribute, with a row per person."""

    inputs: NDArray[np.float32]
    embedded: Floats  # logits; those of the base shares where the embedded model has no opinion
    zone: Floats  # the logits of the home zone's shares less those of the base shares, or NaN
    repeated: Floats  # 0 for a diary of one weekday, nearing 1 for a long one

    @classmethod
    def gather(
        cls, people: People, inputs: NDArray[np.float32], attribute: str, base_shares: list[float]
    ) -> Self:
        unknown = np.full((len(inputs), len(base_shares)), np.nan)
        base = centred_log(np.array(base_shares))
        embedded = centred_log(people.probabilities.get(attribute, unknown))
        zone = centred_log(zone_prior(people.zone_shares.get(attribute, unknown), base_shares))
        repeated = np.nan_to_num(people.profile.get("days.repeated", unknown[:, 0])).astype(float)
        embedded = np.where(np.isnan(embedded), base, embedded)
        return cls(inputs, embedded, zone - base, repeated)

    def take(self, rows: NDArray[np.bool_]) -> "Evidence":
        return Evidence(self.inputs[rows], *(values[rows] for values in self[1:]))


class Head(BaseModel):
    coefficients: list[list[FiniteFloat]]  # (inputs, classes)
    slopes: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    # A zone counts by how it differs from the population that the coefficients already describe.
    usual_zone: list[FiniteFloat]

    def logits(self, evidence: Evidence) -> Floats:
        offsets, opinions = _opinions(evidence, np.array(self.usual_zone))
        weights = np.array(self.coefficients), np.array(self.slopes)
        return linear_logits(offsets, evidence.inputs, opinions, *weights)


def fit_head(
    evidence: Evidence,
    labels: Integers,
    features: list[str],
    read: list[bool],
    base_shares: list[float] | None,
) -> Head:
    """Fit to labelled people, on the features marked in `read`.

    `base_shares` is None when there is no embedded model of this attribute.
    """
    n_classes = evidence.embedded.shape[1]
    zones = evidence.zone[~np.isnan(evidence.zone[:, 0])]
    has_zones = len(zones) >= MIN_PEOPLE
    usual_zone = zones.mean(axis=0) if has_zones else np.zeros(n_classes)
    offsets, opinions = _opinions(evidence, usual_zone)

    mix_sigma = MIX_SIGMA if base_shares else UNAIDED_MIX_SIGMA
    sigmas = np.array([mix_sigma, PANEL_SIGMA, *map(prior_sigma, features)])
    # The weights learned from a handful of people would be a copy of their profiles.
    columns = np.array([True, True, *(is_read and len(labels) >= MIN_PEOPLE for is_read in read)])
    inputs = evidence.inputs if columns.all() else evidence.inputs.compress(columns, axis=1)
    coefficients = np.zeros((len(columns), n_classes))
    coefficients[columns], slopes = fit_softmax(
        Problem(offsets + usual_zone, inputs, opinions, labels),
        sigmas[columns],
        np.array(SLOPE_SIGMAS),
        n_biases=2,
    )
    coefficients[0] += usual_zone
    if not has_zones and len(labels) >= MIN_PEOPLE:
        # The labels have taught the local mix, which a later census must not add a second time.
        base = np.array(base_shares or np.full(n_classes, 1 / n_classes))
        mix = np.bincount(labels, minlength=n_classes) + base * MIX_PEOPLE
        usual_zone = centred_log(mix) - centred_log(base)
    return Head(
        coefficients=coefficients.round(6).tolist(),
        slopes=slopes.round(6).tolist(),
        usual_zone=usual_zone.round(6).tolist(),
    )


def _opinions(evidence: Evidence, usual_zone: Floats) -> tuple[Floats, Floats]:
    """The starting logits, and the parts of them that the labels may trust more or less."""
    zone = np.nan_to_num(evidence.zone - usual_zone)
    embedded = evidence.embedded
    # The embedded model is calibrated on single days, and a longer diary earns more confidence.
    parts = embedded, embedded * evidence.repeated[:, None], zone
    return embedded + zone, np.stack(parts, axis=2)
