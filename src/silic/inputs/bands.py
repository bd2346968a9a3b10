"""Numbers and ranges in labels, and the classes whose names give limits for them."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

_NOISE = r"[$€£]|\b(usd|dollars|years?|yrs?|old|aged?|of|per|a|between|from)\b"
_NUMBER = r"(\d+(?:\.\d+)?(?:e\+?\d\d?)?) ?(k)?"
_BELOW = r"(?:under|below|less than|younger than|lt|<)"
_ABOVE = r"(?:over|above|more than|greater than|older than|gt|>)"
_AND_UP = r"(?:\+|plus|(?:or|and|&) (?:more|over|older|above|up|greater|higher))"
_AND_DOWN = r"(?:or|and|&) (?:less|under|younger|below|fewer)"


class Range(NamedTuple):
    low: float
    high: float
    step: float = 0  # how far past `high` it reaches: 18-44 holds 44.9, and "under 45" does not

    @property
    def is_number(self) -> bool:
        return self.low == self.high


def parse_range(text: str) -> Range | None:
    """Read 34, $52,300, 25-34 years, under_50k or 65+."""
    text = re.sub(_NOISE, " ", text.casefold().replace("_", " "))
    text = re.sub(r"(?<=\d)[,'\s](?=\d{3}\b)", "", text).replace(",", ".")
    text = " ".join(re.sub("[\u2010-\u2015]", "-", text).split())

    def match(pattern: str) -> list[tuple[float, float]]:
        found = re.fullmatch(pattern.replace("#", _NUMBER), text)
        parts = found.groups() if found else ()
        return [(float(n), 1000 if k else 1) for n, k in zip(parts[::2], parts[1::2], strict=True)]

    for number, unit in match("#"):
        return Range(number * unit, number * unit, unit)
    for number, unit in match(f"{_BELOW} ?#"):
        return Range(0, number * unit)
    for number, unit in match("(?:up to|at most|<=|≤) ?#") or match(f"# {_AND_DOWN}"):
        return Range(0, number * unit, unit)
    for number, unit in match(f"# ?{_AND_UP}") or match("(?:at least|>=|≥) ?#"):
        return Range(number * unit, math.inf)
    for number, unit in match(f"{_ABOVE} ?#"):
        return Range(number * unit + 1, math.inf)
    if ends := match(f"# ?(?:-|to|and|through| ) ?(?:{_BELOW} )?#"):
        (low, low_unit), (high, unit) = ends
        low *= unit if low < high else low_unit  # 50-75k
        step = 0 if re.search(_BELOW, text) else unit
        return Range(low, high * unit, step) if low < high * unit else None
    return None


class Bands:
    """The classes whose names are ranges."""

    def __init__(self, names: Sequence[str]) -> None:
        self.ranges = {name: found for name in names if (found := parse_range(name))}
        # 50k_100k ends where 100k_plus begins.
        self._ends = {
            name: min(
                [band.high + band.step]
                + [other.low for other in self.ranges.values() if other.low > band.low]
            )
            for name, band in self.ranges.items()
        }

    def holding(self, value: Range) -> str | None:
        for name, band in self.ranges.items():
            end = self._ends[name]
            # $25,000-$50,000 is under 50k, but 35-45 is not within 18-44.
            may_touch = not value.step or band.high >= end
            if band.low <= value.low < end and (
                value.high < end or (may_touch and value.high == end)
            ):
                return name
        return None

    def touching(self, value: Range) -> list[str]:
        ranges = self.ranges.items()
        return [n for n, band in ranges if band.low <= value.high and value.low < self._ends[n]]
