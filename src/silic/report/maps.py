"""Zones as SVG paths, and each class's share of them as colours."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from silic.report.facts import Row

COLOURS = ("#e3eef6", "#b0d0e6", "#6fa9d1", "#337ab3", "#12467a")
HIDDEN, EMPTY = "url(#hidden)", "#fff"
_SIZE = 1000
# A narrower scale would paint noise as a pattern.
_LEAST_RANGE = 0.1


class Outlines(NamedTuple):
    width: int
    height: int
    paths: dict[str, str]  # by zone


class Shading(NamedTuple):
    low: float
    high: float
    fills: dict[str, list[int]]  # the positions in Outlines.paths that take each fill


def outlines(shapes: dict[str, list[bytes]], peopled: set[str]) -> Outlines | None:
    """The view is of the zones that have people; None if none of them has a polygon."""
    if not peopled & shapes.keys():
        return None
    import shapely

    zones = np.array(
        [
            shapely.union_all(shapely.make_valid(shapely.from_wkb(parts)))
            for parts in shapes.values()
        ]
    )
    in_view = np.array([name in peopled for name in shapes]) & ~shapely.is_empty(zones)
    if not in_view.any():
        return None
    west, _, east, _ = shapely.total_bounds(zones[in_view])
    if east - west > 180:
        zones = shapely.transform(zones, lambda xy: np.column_stack([xy[:, 0] % 360, xy[:, 1]]))
    west, south, east, north = shapely.total_bounds(zones[in_view])
    squeeze = math.cos(math.radians((south + north) / 2))
    scale = _SIZE / max((east - west) * squeeze, north - south, 1e-9)
    width, height = math.ceil((east - west) * squeeze * scale), math.ceil((north - south) * scale)
    zones = shapely.transform(zones, lambda xy: (xy - (west, north)) * (squeeze * scale, -scale))
    is_seen = shapely.intersects(zones, shapely.box(0, 0, width, height))
    paths = {}
    for name, zone, seen in zip(shapes, shapely.simplify(zones, 0.7), is_seen, strict=True):
        if seen:
            rings = shapely.get_rings(shapely.get_parts(shapely.get_parts(zone)))
            points = (shapely.get_coordinates(ring)[:-1].round().astype(int) for ring in rings)
            paths[name] = "".join(f"M{' '.join(map(str, own.ravel()))}Z" for own in points)
    return Outlines(width, height, paths)


def shade(zones: Outlines, rows: Sequence[Row]) -> Shading:
    """Colour one class's rows of zone_demographics in equal steps, less the extremes."""
    shares = {row["zone_id"]: row["estimate"] for row in rows}
    known = [shares[name] for name in zones.paths if shares.get(name) is not None]
    low, high = np.quantile(known or [0], [0.02, 0.98])
    span = max(high - low, _LEAST_RANGE)
    low = float(np.clip((low + high - span) / 2, 0, 1 - span))
    fills: dict[str, list[int]] = {}
    for number, name in enumerate(zones.paths):
        if shares.get(name) is None:
            fill = HIDDEN if name in shares else EMPTY
        else:
            step = int((shares[name] - low) / span * len(COLOURS))
            fill = COLOURS[min(max(step, 0), len(COLOURS) - 1)]
        fills.setdefault(fill, []).append(number)
    return Shading(low, low + span, fills)
