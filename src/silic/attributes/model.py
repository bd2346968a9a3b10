"""A trained model, and its file: plain JSON."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from silic.attributes.features import Features
from silic.attributes.network import Network
from silic.errors import SilicError
from silic.irl.rewards import Reward, hourly_reward
from silic.settings import name_setting

SHIPPED = Path(__file__).with_name("nhts2022.json")
# A weekend tells of the same person as their weekdays, so its evidence is not all new.
WEEKEND_WEIGHT = 0.5

# Each attribute's classes, in order.
Classes = dict[str, list[str]]


class Model(BaseModel):
    format: Literal[1] = 1
    name: str
    reward_mean: list[FiniteFloat]
    reward_sigma: Annotated[FiniteFloat, Field(gt=0)]
    transitions: list[list[Annotated[float, Field(ge=0, le=1)]]]
    classes: Classes = {}
    weekday: Network | None = None  # gives calibrated logits
    weekend: Network | None = None  # gives evidence: logits less those of the class shares
    card: dict[str, Any] = {}

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        hourly_reward(self.reward_mean, self.transitions)
        n_classes = sum(map(len, self.classes.values()))
        outputs = {
            len(network.output_biases) for network in (self.weekday, self.weekend) if network
        }
        if outputs - {n_classes} or (n_classes and not self.weekday):
            raise ValueError("its networks do not fit its classes")
        return self

    @property
    def version(self) -> str:
        contents = json.dumps(self.model_dump(exclude={"name", "card"}), sort_keys=True)
        return f"{self.name}-{hashlib.sha256(contents.encode()).hexdigest()[:8]}"

    @property
    def prior(self) -> Reward:
        return hourly_reward(self.reward_mean, self.transitions, self.reward_sigma)

    def check_classes(self, declared: Classes) -> None:
        for attribute, names in self.classes.items():
            if declared.get(attribute, names) != names:
                raise SilicError(
                    f"The model {self.name} predicts {attribute} as {', '.join(names)}, but the "
                    "seed silic_attributes declares other classes. Train a model for them."
                )

    def predict_proba(
        self, features: Features, is_weekday: NDArray[np.bool_], offsets: NDArray[np.int64]
    ) -> dict[str, NDArray[np.float64]]:
        """Each attribute's probabilities, of shape (people, classes).

        Person i's days are rows offsets[i] to offsets[i + 1]. Every day is scored alone, as in
        training, and the scores are averaged, so a diary's length cannot push them out of range.
        """
        n_people = len(offsets) - 1
        person = np.repeat(np.arange(n_people), np.diff(offsets))
        logits = np.zeros((n_people, sum(map(len, self.classes.values()))))
        parts = ((self.weekday, is_weekday, 1.0), (self.weekend, ~is_weekday, WEEKEND_WEIGHT))
        for network, chosen, weight in parts:
            if network and chosen.any():
                rows = np.flatnonzero(chosen)
                people, starts, counts = np.unique(
                    person[rows], return_index=True, return_counts=True
                )
                sums = np.add.reduceat(network.logits(features, rows), starts, dtype=np.float64)
                logits[people] += weight * sums / counts[:, None]

        if not np.isfinite(logits).all():
            raise SilicError(f"The model {self.name} overflows on these days. Train it again.")
        probabilities, start = {}, 0
        for attribute, names in self.classes.items():
            own = logits[:, start : start + len(names)]
            odds = np.exp(own - own.max(axis=1, keepdims=True))
            probabilities[attribute] = odds / odds.sum(axis=1, keepdims=True)
            start += len(names)
        return probabilities

    def save(self, path: Path) -> None:
        partial = path.with_name(path.name + ".partial")
        partial.write_text(self.model_dump_json() + "\n", encoding="utf-8")
        partial.replace(path)


def load_model(path: str | Path | None = None) -> Model:
    """Read a model's file, by default the shipped one."""
    cure = f"Set {name_setting('model')} to a file written by silic train."
    try:
        return Model.model_validate_json(Path(path or SHIPPED).expanduser().read_bytes())
    except OSError as error:
        raise SilicError(f"Cannot read the model {path}: {error.strerror}. {cure}") from None
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("format",):
            cure = "It has a newer format: upgrade silic."
        raise SilicError(f"{path} is not a model that this version can read. {cure}") from None
