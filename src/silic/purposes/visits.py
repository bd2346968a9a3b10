"""People's visits as arrays, and the purposes that a visit can be given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from silic.arrays import Flags, Floats, Integers, as_floats
from silic.gps.earth import DAY, HOUR

PURPOSES = (
    "home",
    "work",
    "school",
    "escort",
    "personal_business",
    "change_mode",
    "shopping",
    "meal",
    "social",
    "recreation",
    "other",
)
HOME, WORK, SCHOOL, OTHER = map(PURPOSES.index, ("home", "work", "school", "other"))
UNKNOWN = -1
_DAY_START = 3 * HOUR


def purpose_codes(names: pa.Array) -> Integers:
    """Positions in PURPOSES. Medical counts as personal business: nothing may reveal health."""
    positions = pc.index_in(names, pa.array([*PURPOSES, "medical"])).fill_null(OTHER)
    codes = np.array([*range(len(PURPOSES)), PURPOSES.index("personal_business")])
    is_null = names.is_null().to_numpy(zero_copy_only=False)
    return np.where(is_null, UNKNOWN, codes[positions.to_numpy()])


def diary_day(seconds: Floats) -> Floats:
    """Days since 1970, each from 03:00."""
    return np.floor((seconds - _DAY_START) / DAY)


@dataclass(frozen=True)
class Visits:
    """A row per visit, by person and in time order. A missing number is NaN."""

    person: Integers  # counts from 0
    arrival: Floats  # local clock seconds since 1970
    leaving: Floats
    travel_seconds: Floats  # of the trip to it
    metres: Floats
    place: Integers  # within the person; 0 for unknown
    stated: Integers  # a position in PURPOSES, or UNKNOWN
    covered_days: Floats  # the person's, if known: trips alone do not show days at home

    @classmethod
    def from_arrow(cls, visits: pa.RecordBatch, offsets: Integers) -> Self:
        numbers = ("arrival", "leaving", "travel_seconds", "metres")
        arrival, leaving, travel_seconds, metres = (as_floats(visits[name]) for name in numbers)
        return cls(
            person=np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)),
            arrival=arrival,
            leaving=leaving,
            travel_seconds=travel_seconds,
            metres=metres,
            place=visits["place"].fill_null(0).to_numpy().astype(np.int64),
            stated=purpose_codes(visits["purpose"]),
            covered_days=as_floats(visits["covered_days"])
            if "covered_days" in visits.schema.names
            else np.full(len(visits), np.nan),
        )

    @cached_property
    def stay(self) -> Floats:
        return np.maximum(self.leaving - self.arrival, 0)

    @cached_property
    def day(self) -> Floats:
        return diary_day(np.where(np.isnan(self.arrival), self.leaving, self.arrival))

    @cached_property
    def is_overnight(self) -> Flags:
        return (diary_day(self.leaving) > self.day) & (self.stay > 3 * HOUR)

    @cached_property
    def is_first(self) -> Flags:
        return np.diff(self.person, prepend=-1) > 0

    @cached_property
    def knows_home(self) -> Flags:
        """Whether all the person's visits home are marked, so that no other can be one.

        They are if home is marked by place, or is the only purpose that the person states.
        """
        is_home = self.stated == HOME
        only_home = self.anywhere(is_home) & ~self.anywhere(self.stated > HOME)
        return self.anywhere(is_home & (self.place > 0)) | only_home

    def anywhere(self, flags: Flags) -> Flags:
        """For each visit, whether any of the person's has the flag."""
        return (np.bincount(self.person, flags) > 0)[self.person]

    def neighbour(self, values: NDArray[Any], step: int) -> Floats:
        """The value of the person's visit `step` rows on, or back if that is negative."""
        out = np.full(len(values), np.nan)
        here, there = slice(None, -abs(step)), slice(abs(step), None)
        if step < 0:
            here, there = there, here
        np.copyto(out[here], values[there], where=self.person[here] == self.person[there])
        return out
