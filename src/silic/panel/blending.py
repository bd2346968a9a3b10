"""Weigh an LLM's answers by what they add to the refined model on labelled people."""

import numpy as np
from pydantic import BaseModel, FiniteFloat

from silic.arrays import Floats, Integers
from silic.panel.softmax import Problem, centred_log, fit_softmax, linear_logits, softmax
from silic.privacy import MIN_PEOPLE

# The answers must explain the model's errors by this many standard errors, or they are not used.
MIN_Z = 2.5
# An LLM's certainty is not taken at its word.
DOUBT = 0.05
CONFUSION_SIGMA = 0.3
SLOPE_SIGMAS = (0.25, 0.5)  # of the model's logits and of the LLM's


class Blend(BaseModel):
    usual_answer: list[FiniteFloat]  # an LLM that always leans one way says nothing by it
    confusions: list[list[FiniteFloat]]  # (1 + classes, classes)
    slopes: tuple[FiniteFloat, FiniteFloat]

    def logits(self, logits: Floats, answers: Floats) -> Floats:
        """The model's logits with the answers mixed in, for those people who have one."""
        parts = _parts(logits, _answer_logits(answers) - self.usual_answer)
        blended = linear_logits(logits, *parts, np.array(self.confusions), np.array(self.slopes))
        return np.where(np.isnan(blended), logits, blended)


def fit_blend(
    logits: Floats, answers: Floats, labels: Integers, household: Integers
) -> Blend | None:
    """Fit to people with an answer and out-of-fold `logits`. None if the answers add nothing."""
    if len(labels) < MIN_PEOPLE:
        return None
    n_classes = logits.shape[1]
    said = _answer_logits(answers)
    usual = said.mean(axis=0)
    errors = np.eye(n_classes)[labels] - softmax(logits)
    # A household's members err together, so they count as one observation.
    own = np.unique(household, return_inverse=True)[1]
    gains = np.bincount(own, (errors * (said - usual)).sum(axis=1))
    if gains.sum() <= MIN_Z * np.sqrt(gains @ gains) + 1e-6:
        return None
    confusions, slopes = fit_softmax(
        Problem(logits, *_parts(logits, said - usual), labels),
        np.full(1 + n_classes, CONFUSION_SIGMA),
        np.array(SLOPE_SIGMAS),
        n_biases=1,
    )
    return Blend(
        usual_answer=usual.round(6).tolist(),
        confusions=confusions.round(6).tolist(),
        slopes=slopes.round(6).tolist(),
    )


def _answer_logits(answers: Floats) -> Floats:
    return centred_log(answers + DOUBT / answers.shape[1])


def _parts(logits: Floats, said: Floats) -> tuple[Floats, Floats]:
    # A sure answer's logits span about 4.
    inputs = np.column_stack([np.ones(len(said)), said / 4])
    return inputs, np.stack([logits, said], axis=2)
