"""What a phone records along synthetic routes."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from silic.simulator.people import FIRST_DAY
from silic.simulator.routes import Routes, degrees, scatter

_POINTS_PER_CHUNK = 500_000
_LONGEST_REGULAR_S = 60
_WAKING_S, _FALLING_ASLEEP_S = 45, 180
_POOR_SHARE, _JUMP_SHARE = 0.03, 0.002


def draw_points(
    random: np.random.Generator,
    ids: pa.ChunkedArray,
    routes: Routes,
    ping_seconds: int,
    motion_triggered: bool,
) -> Iterator[pa.Table]:
    """Yield points in order of person and time."""
    knots = np.column_stack([routes.started, routes.ended]).ravel()
    positions = routes.position.repeat(2)
    total, window = len(ids) * routes.span, _POINTS_PER_CHUNK * ping_seconds
    for start in range(0, total, window):
        stop = min(start + window, total)
        time = np.arange(start, stop, ping_seconds)
        if ping_seconds > _LONGEST_REGULAR_S:
            time = np.sort(random.integers(start, stop, len(time)))
        if motion_triggered:
            stay = np.searchsorted(routes.started, time, side="right") - 1
            is_settling = time <= routes.started[stay] + _FALLING_ASLEEP_S
            time = time[is_settling | (time >= routes.ended[stay] + _WAKING_S)]

        # Poor fixes say that they are poor; jumps claim to be good.
        luck = random.random(len(time))
        accuracy = random.lognormal(np.where(luck < _POOR_SHARE, 6.0, 2.7), 0.6).round()
        # The stated accuracy is the radius that holds 68% of the fixes.
        error = random.rayleigh(accuracy / 1.51)
        is_jump = luck > 1 - _JUMP_SHARE
        error[is_jump] = random.uniform(1000, 20_000, is_jump.sum())
        person, second = np.divmod(time, routes.span)
        yield pa.table(
            {
                "person_id": ids.take(person),
                "tracked_at": FIRST_DAY + second,
                **degrees(np.interp(time, knots, positions) + scatter(random, error)),
                "accuracy_m": accuracy,
            }
        )
