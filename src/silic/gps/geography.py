"""What lies around a point: its zone, and the nearest transit stop."""

from collections.abc import Sequence
from itertools import product
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from silic.arrays import Floats
from silic.gps.earth import RADIUS_M, is_on_earth, to_space

_POINTS_AT_A_TIME = 100_000


class Zones:
    """Polygons in WGS84, as WKB. A zone whose polygon is missing or unreadable holds no point."""

    def __init__(
        self, zone_ids: pa.Array | Sequence[str], polygons: pa.Array | Sequence[bytes | None]
    ) -> None:
        import shapely

        zones = pa.table({"id": zone_ids, "wkb": polygons}).drop_null().sort_by("id")
        shapes = shapely.from_wkb(zones["wkb"].to_numpy(), on_invalid="fix")
        is_usable = np.isfinite(shapely.length(shapes)) & (shapely.get_dimensions(shapes) == 2)
        shapes[~is_usable] = None
        west, _, east, _ = shapely.bounds(shapes).T
        for zone in np.flatnonzero(east - west > 180):
            parts = shapely.get_parts(shapely.get_parts(shapes[zone]))
            parts = parts[shapely.get_type_id(parts) == shapely.GeometryType.POLYGON]
            shapes[zone] = shapely.multipolygons([_unwrap(part) for part in parts])
        is_broken = is_usable & ~shapely.is_valid(shapes)
        shapes[is_broken] = shapely.make_valid(
            shapes[is_broken], method="structure", keep_collapsed=False
        )
        # The first match wins: the smallest zone, then the first id.
        order = np.argsort(shapely.area(shapes), kind="stable")
        self._ids = zones["id"].take(order).cast(pa.string()).combine_chunks()
        self._shapes = shapes[order]
        shapely.prepare(self._shapes)
        # GEOS fills in a prepared shape's index as it goes, so threads must take turns.
        self._lock = Lock()
        self._tree = shapely.STRtree(self._shapes)
        edges = shapely.bounds(shapes)[:, ::2]
        self._turns = [0, *np.unique(np.sign(edges[np.abs(edges) > 180])) * 360]

    def locate(self, lat: ArrayLike, lon: ArrayLike) -> pa.Array:
        """The id of the zone at each point, borders included, or null."""
        import shapely

        y, x = np.asarray(lat, np.float64), np.asarray(lon, np.float64)
        found = np.full(len(y), len(self._ids))
        usable = np.flatnonzero(is_on_earth(y, x))
        for start, turn in product(range(0, len(usable), _POINTS_AT_A_TIME), self._turns):
            rows = usable[start : start + _POINTS_AT_A_TIME]
            # The tree's own predicate would prepare the points, not the polygons.
            point, zone = self._tree.query(shapely.points(x[rows] + turn, y[rows]))
            rows = rows[point]
            with self._lock:
                is_inside = shapely.intersects_xy(self._shapes[zone], x[rows] + turn, y[rows])
            np.minimum.at(found, rows[is_inside], zone[is_inside])
        return self._ids.take(pa.array(found, mask=found == len(self._ids)))


def _unwrap(polygon: Any) -> Any:
    """Redraw a polygon whose edges leap across the antimeridian, with longitudes beyond 180."""
    import shapely

    leaps = np.abs(np.diff(shapely.get_coordinates(polygon)[:, 0]))
    if not ((leaps > 270) & (leaps < 360)).any():
        return polygon
    return shapely.transform(polygon, lambda xy: xy + (xy[:, :1] < 0) * [360, 0])


class TransitStops:
    """Stops in WGS84. Those without usable coordinates are ignored."""

    def __init__(self, lat: ArrayLike, lon: ArrayLike) -> None:
        from scipy.spatial import cKDTree

        y, x = np.asarray(lat, np.float64), np.asarray(lon, np.float64)
        usable = is_on_earth(y, x)
        self._tree = cKDTree(to_space(y[usable], x[usable]))

    def distance_m(self, lat: ArrayLike, lon: ArrayLike) -> Floats:
        """Great-circle metres to the nearest stop; NaN without coordinates, or without stops."""
        y, x = np.asarray(lat, np.float64), np.asarray(lon, np.float64)
        metres = np.full(len(y), np.nan)
        if self._tree.n:
            usable = is_on_earth(y, x)
            chord, _ = self._tree.query(to_space(y[usable], x[usable]))
            metres[usable] = 2 * RADIUS_M * np.arcsin(np.minimum(chord / (2 * RADIUS_M), 1))
        return metres
