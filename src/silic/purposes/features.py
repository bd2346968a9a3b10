"""What the purpose network reads about one visit. A missing value is NaN.

Surveys of one day see neither the end of a night's stay nor what follows it. So a longer diary is
read as single days, and a visit that lasts the night has no length.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from silic.arrays import Flags, Floats
from silic.attributes.features import Features
from silic.gps.earth import DAY, HOUR
from silic.purposes.visits import HOME, Visits

# Features that can be missing, whose absence is an input of its own.
FLAGGED = (
    "arrival.hour",
    "leaving.hour",
    "trip.minutes",
    "trip.distance",
    "previous.is_home",
    "previous.stay",
    "next.stay",
)


def visit_features(visits: Visits) -> Features:
    is_overnight = visits.is_overnight
    stay = np.where(is_overnight, np.nan, visits.stay)
    is_home = np.where(visits.knows_home, visits.stated == HOME, np.nan)
    own = {
        "is_home": is_home,
        "stay": _log_minutes(stay),
        "minutes": _log_minutes(visits.travel_seconds),
        "distance": np.log1p(visits.metres / 500),
    }
    features: dict[str, NDArray[Any]] = {
        "stay.minutes": own["stay"],
        "stay.hours": stay / HOUR,
        "stay.is_brief": np.maximum(1 - stay / 900, 0),
        "trip.minutes": own["minutes"],
        "trip.distance": own["distance"],
        # 1 January 1970 was a Thursday.
        "day.is_weekend": (np.nan_to_num(visits.day).astype(np.int64) + 3) % 7 >= 5,
    }
    features |= _clock("arrival", visits.arrival)
    features |= _clock("leaving", np.where(is_overnight, np.nan, visits.leaving))
    for name, values in own.items():
        features[f"previous.{name}"] = visits.neighbour(values, -1)
        features[f"next.{name}"] = np.where(is_overnight, np.nan, visits.neighbour(values, 1))
    features["trip.asymmetry"] = np.abs(features["next.distance"] - own["distance"])

    is_base = (is_home == 1) | np.isnan(stay)
    away = np.where(is_base, 0, stay)
    features |= _among("tour", away, is_base | (visits.neighbour(is_base, -1) != 0))
    features |= _among("day", away, visits.neighbour(visits.day, -1) != visits.day)
    return {name: values.astype(np.float32) for name, values in features.items()}


def _log_minutes(seconds: Floats) -> Floats:
    return np.log(2 + seconds / 60)


def _clock(name: str, seconds: Floats) -> Features:
    turns = (seconds / DAY - np.floor(seconds / DAY)).astype(np.float32)
    features = {f"{name}.hour": 24 * turns}
    for cycles in (1, 2, 4):
        angle = np.float32(2 * np.pi * cycles) * turns
        features |= {f"{name}.sin_{cycles}": np.sin(angle), f"{name}.cos_{cycles}": np.cos(angle)}
    return features


def _among(name: str, away: Floats, is_start: Flags) -> dict[str, Floats]:
    """How a stay compares with the others in its run of visits."""
    starts, run = np.flatnonzero(is_start), np.cumsum(is_start) - 1
    total = np.add.reduceat(away, starts)[run]
    # Lifting each run above the last restarts a running maximum. No stay here lasts two days.
    lift = 2.0 * DAY * run
    so_far = np.maximum.accumulate(away + lift) - lift
    to_come = np.maximum.accumulate((away - lift)[::-1])[::-1] + lift
    return {
        f"{name}.stops": np.log(np.diff(starts, append=len(away)))[run],
        f"{name}.hours": np.sqrt(total / HOUR),
        f"{name}.share": away / (total + 1),
        f"{name}.longest_before": np.sqrt(np.where(is_start, 0, np.roll(so_far, 1)) / HOUR),
        f"{name}.longest_after": np.sqrt(
            np.where(np.roll(is_start, -1), 0, np.roll(to_come, -1)) / HOUR
        ),
    }
