"""What the page may show. It holds aggregates only, with small groups already taken out."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from silic.evaluation.metrics import Score

Row = dict[str, Any]


class Count(NamedTuple):
    names: tuple[str, ...]
    n: int | None  # None if it concerns too few people


class Activity(NamedTuple):
    """The share of people at one activity in each hour."""

    name: str
    observed: list[float]
    fitted: list[float]


class Measured(NamedTuple):
    """One attribute's out-of-fold predictions against the user's labels."""

    n: int
    auc: Score
    accuracy: float
    largest_class: float
    calibration_error: float
    reliability: list[list[tuple[float, float]]]  # by class: each bin's probability and frequency
    confusion: list[list[int | None]]  # by true class, then predicted class


@dataclass(frozen=True)
class Facts:
    build: Row  # the row of silic_build, with its settings parsed
    classes: dict[str, list[str]]
    methods: dict[str, int]  # people with a prediction
    statuses: list[Count]
    problems: list[Count]  # named by input, reason and action
    median_days: float | None
    coverage: dict[str, float]  # the share of people who have each optional column
    activities: list[Activity]
    n_sampled: int  # the people behind `activities`
    shares: list[Row]  # of zone_demographics
    travel: list[Row]  # of travel_by_group, overall
    n_travel_cells: int
    n_hidden_travel_cells: int
    shapes: dict[str, list[bytes]]  # each zone's polygons, as WKB
    measured: dict[str, Measured]
