"""A trained model, and its file: plain JSON."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from silic.arrays import Singles
from silic.attributes.features import INFERRED_SHARE, IS_AT_HOME, Features
from silic.attributes.network import Network
from silic.errors import SilicError
from silic.irl.rewards import Reward, hourly_reward
from silic.panel.refinement import Refinement
from silic.panel.softmax import softmax
from silic.purposes.model import PurposeModel
from silic.settings import name_setting

SHIPPED = Path(__file__).with_name("nhts2022.json")
# A weekend tells of the same person as their weekdays, so its evidence is not all new.
WEEKEND_WEIGHT = 0.5

# Each attribute's classes, in order.
Classes = dict[str, list[str]]
_SINCE_FORMAT_2 = {"class_shares", "inferred_weekday", "inferred_weekend", "purposes"}


def probability_column(attribute: str, name: str) -> str:
    return re.sub(r"\W+", "_", f"p_{attribute}_{name}".replace("+", "_plus")).lower()


def _shipped_purposes() -> PurposeModel:
    return PurposeModel.model_validate(json.loads(SHIPPED.read_bytes())["purposes"])


class Model(BaseModel):
    format: Literal[1, 2] = 2
    name: str
    reward_mean: list[FiniteFloat]
    reward_sigma: Annotated[FiniteFloat, Field(gt=0)]
    transitions: list[list[Annotated[float, Field(ge=0, le=1)]]]
    classes: Classes = {}
    # The training population's, in the order of `classes`.
    class_shares: dict[str, list[Annotated[float, Field(ge=0, le=1)]]] = {}
    weekday: Network | None = None  # gives calibrated logits
    weekend: Network | None = None  # gives evidence: logits less those of the class shares
    # The same two, for days whose purposes were inferred.
    inferred_weekday: Network | None = None
    inferred_weekend: Network | None = None
    purposes: PurposeModel = Field(default_factory=_shipped_purposes)
    panel: Refinement | None = None  # what a build learned from labels
    card: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _read_format_1(cls, parts: Any) -> Any:
        """Format 1 has the class shares only in its card."""
        if not isinstance(parts, dict) or parts.get("format") != 1:
            return parts
        try:
            scores = parts["card"]["weekday"]
            shares = {attribute: scores[attribute]["class_shares"] for attribute in scores}
        except (KeyError, TypeError):
            return parts
        return {"class_shares": shares} | parts

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        hourly_reward(self.reward_mean, self.transitions)
        n_classes = sum(map(len, self.classes.values()))
        networks = (self.weekday, self.weekend, self.inferred_weekday, self.inferred_weekend)
        outputs = {len(network.output_biases) for network in networks if network}
        if outputs - {n_classes} or (n_classes and not self.weekday):
            raise ValueError("its networks do not fit its classes")
        for attribute, names in self.classes.items():
            even = [1 / len(names) for _ in names]
            if len(self.class_shares.setdefault(attribute, even)) != len(names):
                raise ValueError("its class shares do not fit its classes")
        return self

    @property
    def version(self) -> str:
        unread = {"name", "card"} | (_SINCE_FORMAT_2 if self.format == 1 else set())
        unread |= set() if self.panel else {"panel"}
        contents = json.dumps(self.model_dump(exclude=unread), sort_keys=True)
        name = f"{self.name}-panel" if self.panel else self.name
        return f"{name}-{hashlib.sha256(contents.encode()).hexdigest()[:8]}"

    @property
    def prior(self) -> Reward:
        return hourly_reward(self.reward_mean, self.transitions, self.reward_sigma)

    def predict_proba(
        self, features: Features, is_weekday: NDArray[np.bool_], offsets: NDArray[np.int64]
    ) -> dict[str, NDArray[np.float64]]:
        """Each attribute's probabilities, of shape (people, classes).

        Person i's days are rows offsets[i] to offsets[i + 1]. Every day is scored alone, as in
        training, and the scores are averaged, so a diary's length cannot push them out of range.
        A person who never leaves home gets the class shares.
        """
        n_people = len(offsets) - 1
        person = np.repeat(np.arange(n_people), np.diff(offsets))
        # The survey has only days with trips, so a day at home is no evidence.
        travels = features.get(IS_AT_HOME, np.zeros(len(person))) == 0
        shares = [share for attribute in self.classes for share in self.class_shares[attribute]]
        logits = np.tile(np.log(np.maximum(shares, 1e-6)), (n_people, 1))

        def average(
            stated: Network, inferred: Network | None, chosen: NDArray[np.bool_]
        ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
            rows = np.flatnonzero(chosen & travels)
            people, starts, counts = np.unique(person[rows], return_index=True, return_counts=True)
            scores = _day_logits(stated, inferred, features, rows)
            return people, np.add.reduceat(scores, starts, dtype=np.float64) / counts[:, None]

        if self.weekday:
            people, means = average(self.weekday, self.inferred_weekday, is_weekday)
            logits[people] = means
        if self.weekend:
            people, means = average(self.weekend, self.inferred_weekend, ~is_weekday)
            logits[people] += WEEKEND_WEIGHT * means

        if not np.isfinite(logits).all():
            raise SilicError(f"The model {self.name} overflows on these days. Train it again.")
        probabilities, start = {}, 0
        for attribute, names in self.classes.items():
            probabilities[attribute] = softmax(logits[:, start : start + len(names)])
            start += len(names)
        return probabilities

    def save(self, path: Path) -> None:
        partial = path.with_name(path.name + ".partial")
        partial.write_text(self.model_dump_json() + "\n", encoding="utf-8")
        partial.replace(path)


def _day_logits(
    stated: Network, inferred: Network | None, features: Features, rows: NDArray[np.intp]
) -> Singles:
    """Mix the two networks' scores by the share of each day's purposes that were inferred."""
    if not inferred or INFERRED_SHARE not in features:
        return stated.logits(features, rows)
    share = features[INFERRED_SHARE][rows]
    logits = np.zeros((len(rows), len(stated.output_biases)), np.float32)
    for network, weight in ((stated, 1 - share), (inferred, share)):
        used = weight > 0
        logits[used] += weight[used, None] * network.logits(features, rows[used])
    return logits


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
