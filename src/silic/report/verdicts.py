"""In plain words, which attributes are good enough to use."""

from typing import NamedTuple

from silic.attributes.model import load_model
from silic.report.facts import Facts

# The AUCs of docs/accuracy.md, in the order of the shipped model's attributes.
SHIPPED_AUC = {
    "several days a person": (0.630, 0.807, 0.649, 0.956),
    "one day a person": (0.587, 0.737, 0.641, 0.874),
    "no mode or distance": (0.629, 0.737, 0.595, 0.956),
    "inferred purposes": (0.593, 0.688, 0.594, 0.853),
}
_MANY_INFERRED = 0.25
# The least AUC of each grade.
_GRADES = (
    (0.85, "good", "Good enough for shares, and for comparing groups and zones."),
    (0.70, "fair", "Good enough for broad patterns in large groups, not for fine differences."),
    (0.60, "weak", "Only a little better than guessing. Do not rely on the probabilities alone."),
    (0.00, "poor", "Hardly better than guessing. Do not use the probabilities alone."),
)
_CORRECTED = (
    "The overall estimates are corrected by your labels, and hold if the labelled people are like "
    "the rest."
)


class Verdict(NamedTuple):
    grade: str  # good, fair, weak, poor, unmeasured or absent
    advice: str
    evidence: str
    auc: float | None = None


def judge(facts: Facts, attribute: str) -> Verdict:
    bases = {row["basis"] for row in facts.shares if row["attribute"] == attribute}
    if not bases:
        return Verdict("absent", "Nobody has a prediction of it.", "")
    if measured := facts.measured.get(attribute):
        auc = measured.auc
        grade, advice = _grade(auc.value if auc.lower > 0.5 else 0)
        if "labels" in bases and grade != "good":
            advice = f"{advice} {_CORRECTED}"
        evidence = (
            f"On {measured.n:,} of your labelled people, each predicted without their household's "
            f"labels. The AUC's 95% interval is {auc.lower:.2f} to {auc.upper:.2f}."
        )
        return Verdict(grade, advice, evidence, auc.value)
    return _without_labels(facts, attribute)


def _without_labels(facts: Facts, attribute: str) -> Verdict:
    shipped = load_model().classes
    n_llm = sum(n for method, n in facts.methods.items() if method.startswith("llm"))
    unknown = None
    if 2 * n_llm > sum(facts.methods.values()):
        unknown = "An LLM's answers"
    elif facts.build["settings"].get("model"):
        unknown = "Your own model's answers"
    elif shipped.get(attribute) != facts.classes[attribute]:
        unknown = "Predictions of your own classes"
    if unknown:
        advice = "Label some people and run silic evaluate before you rely on it."
        return Verdict("unmeasured", advice, f"{unknown} are unmeasured on these people.")

    applies = (
        True,
        (facts.median_days or 0) < 2,
        facts.coverage.get("mean_trip_miles", 0) < 0.5,
        facts.build["n_inferred_trips"] > _MANY_INFERRED * facts.build["n_trips"],
    )
    position = list(shipped).index(attribute)
    cases = zip(SHIPPED_AUC.items(), applies, strict=True)
    auc, case = min((aucs[position], case) for (case, aucs), own in cases if own)
    evidence = (
        f"Not measured on your people: the shipped model on a Puget Sound survey, with {case}."
    )
    if n_llm:
        evidence += " The answers that came from an LLM are unmeasured."
    return Verdict(*_grade(auc), evidence, auc)


def _grade(auc: float) -> tuple[str, str]:
    return next((grade, advice) for least, grade, advice in _GRADES if round(auc, 2) >= least)
