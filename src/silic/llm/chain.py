"""The three steps for many people at once: initial weights, update directions, attributes."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from silic.arrays import Floats, Integers
from silic.irl.fit import Fit
from silic.irl.guided import PEOPLE_AT_ONCE, Mismatches, fit_paper_reward, worst_mismatches
from silic.irl.mdp import ACTIVITIES
from silic.irl.rewards import PAPER_WEIGHTS, Reward
from silic.llm import forms
from silic.llm.forms import Answer
from silic.llm.questions import Asker, NoAnswer, Question, question
from silic.llm.subjects import Subjects
from silic.settings import Settings

ANSWERS = pa.schema(
    {
        "person_id": pa.string(),
        "fingerprint": pa.int64(),
        "status": pa.string(),
        "failure": pa.string(),
        "probabilities": pa.list_(pa.float64()),
        **dict.fromkeys(forms.BELIEFS, pa.string()),
        "initial_theta": pa.list_(pa.float32()),
        "theta": pa.list_(pa.float32()),
        "kl": pa.float64(),
        "l1": pa.float64(),
        "iterations": pa.int32(),
        "converged": pa.bool_(),
    }
)


class Chain:
    """A person who gets no answer at one step is asked nothing more."""

    def __init__(self, subjects: Subjects, settings: Settings, ask: Asker) -> None:
        self._subjects, self._settings, self._asker = subjects, settings, ask
        self._everybody = np.arange(len(subjects.ids))
        self._stopped: dict[int, NoAnswer] = {}

    def run(self, prior: Reward, classes: dict[str, list[str]]) -> pa.Table:
        """A row of ANSWERS for each person. With no `classes`, only the reward is fitted."""
        settings, subjects = self._settings, self._subjects
        rows = subjects.people.select(["person_id", "fingerprint"]).to_pylist()
        if settings.reward_model == "hourly":
            theta = subjects.hourly_weights(prior)
        else:
            fit = self._fit(rows)
            theta = fit.theta
            for person, row in enumerate(rows):
                if person not in self._stopped:
                    row |= {name: values[person].tolist() for name, values in fit._asdict().items()}

        answers = self._ask_attributes(prior, theta, classes)
        for person, row in enumerate(rows):
            row["status"], row["failure"] = self._stopped.get(person, ("ok", None))
            if row["status"] == "ok" and classes:
                answer = answers[person]
                shares = (np.array([answer[a][n] for n in names]) for a, names in classes.items())
                row["probabilities"] = np.concatenate([own / own.sum() for own in shares])
                if settings.llm_reasoning == "ccr":
                    row |= {name: answer[name] for name in forms.BELIEFS}
        return pa.Table.from_pylist(rows, ANSWERS)

    def _fit(self, rows: list[dict[str, Any]]) -> Fit:
        subjects, settings, start = self._subjects, self._settings, None

        def initial(person: int) -> Question:
            diary = subjects.diary(person, in_detail=False)
            return question(
                subjects.ids[person], "initial", forms.WEIGHTS, names=PAPER_WEIGHTS, diary=diary
            )

        if settings.llm_init:
            start = np.nan_to_num(_matrix(self._ask(self._everybody, initial), self._everybody))
            for row, weights in zip(rows, start, strict=True):
                row["initial_theta"] = weights.tolist()
        advise = self._advise if settings.llm_updates else None
        return fit_paper_reward(subjects.diaries, settings, start, advise)

    def _advise(self, people: Integers, theta: Floats) -> Floats:
        # A few people's at a time, while the requests about those before them are on their way.
        @lru_cache(1)
        def mismatches(part: int) -> Mismatches:
            rows = slice(part * PEOPLE_AT_ONCE, (part + 1) * PEOPLE_AT_ONCE)
            return worst_mismatches(self._subjects.diaries.take(people[rows]), theta[rows])

        def update(person: int) -> Question:
            at = int(np.searchsorted(people, person))
            part, row = divmod(at, PEOPLE_AT_ONCE)
            hours, codes, *rest = (values[row].tolist() for values in mismatches(part))
            return question(
                self._subjects.ids[person],
                "update",
                forms.DIRECTIONS,
                names=PAPER_WEIGHTS,
                weights=_named(theta[at]),
                mismatches=zip(hours, (ACTIVITIES[code] for code in codes), *rest, strict=True),
            )

        return _matrix(self._ask(people, update), people)

    def _ask_attributes(
        self, prior: Reward, theta: Floats, classes: dict[str, list[str]]
    ) -> dict[int, Answer]:
        subjects, reasoning = self._subjects, self._settings.llm_reasoning

        def evidence(person: int) -> dict[str, Any]:
            if reasoning == "features":
                return {"evidence": "features", "features": subjects.features(person)}
            if reasoning == "diary":
                return {"evidence": "diary", "diary": subjects.diary(person, in_detail=True)}
            if self._settings.reward_model == "paper":
                return {"evidence": "weights", "weights": _named(theta[person])}
            words = subjects.reward_in_words(person, prior, theta[person])
            return {"evidence": "preferences", **words}

        def about(person: int, own: dict[str, list[str]]) -> Question:
            form, outline = forms.attributes_form(own, reasoning)
            facts = {"classes": own, "reasoning": reasoning, "outline": outline}
            facts |= evidence(person) | {"context": subjects.context(person)}
            return question(subjects.ids[person], "attributes", form, **facts)

        is_apart = self._settings.preset == "paper" or not classes
        groups = [{name: classes[name]} for name in classes] if is_apart else [classes]
        # A person's questions go out together, so that a batch takes one day and not four.
        people = [person for person in self._everybody.tolist() if person not in self._stopped]
        owners = [person for person in people for _ in groups]
        questions = (about(person, own) for person in people for own in groups)
        merged: dict[int, Answer] = {}
        for person, answer in self._sort_out(owners, questions):
            merged[person] = answer | merged.get(person, {})
        return merged

    def _ask(self, people: Integers, make: Callable[[int], Question]) -> dict[int, Answer]:
        owners = [person for person in people.tolist() if person not in self._stopped]
        return dict(self._sort_out(owners, map(make, owners)))

    def _sort_out(
        self, owners: list[int], questions: Iterable[Question]
    ) -> list[tuple[int, Answer]]:
        answers = []
        for person, outcome in zip(owners, self._asker(questions), strict=True):
            if isinstance(outcome, NoAnswer):
                self._stopped.setdefault(person, outcome)
            else:
                answers.append((person, outcome))
        return answers


def _matrix(answers: dict[int, Answer], people: Integers) -> Floats:
    missing = dict.fromkeys(PAPER_WEIGHTS, np.nan)
    return np.array([[*answers.get(person, missing).values()] for person in people], np.float64)


def _named(theta: Floats) -> Iterable[tuple[str, float]]:
    # Adding zero turns -0.00, which could differ between processors, into 0.00.
    return zip(PAPER_WEIGHTS, (theta.round(2) + 0.0).tolist(), strict=True)
