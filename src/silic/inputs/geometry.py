"""Coordinates and polygons in WGS84, from a column of WKT or WKB."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from silic.errors import SilicError
from silic.inputs.aliases import GEOMETRY
from silic.inputs.contract import Contract
from silic.inputs.naming import mapped_name, match_columns
from silic.inputs.quoting import identifier
from silic.inputs.source import Source
from silic.inputs.workspace import Workspace

Shapes = NDArray[np.object_]
_ENDS = ("lat", "lon", "last_lat", "last_lon")


def with_geometry(
    workspace: Workspace, source: Source, contract: Contract, mapping: Mapping[str, str]
) -> Source:
    """Derive the polygon, or the coordinates that have no columns of their own."""
    has_polygons = "polygon" in contract.columns
    mapped = mapped_name(contract, "polygon", mapping)
    names = [mapped] * has_polygons + [name for name in (source.geometry, *GEOMETRY) if name]
    column = source.find(*names)
    if column is None:
        return source
    sql_type, crs = source.types(workspace.connection)[column], source.crs
    value, takes = column, "varchar" if sql_type == "VARCHAR" else "blob"
    if sql_type.startswith("GEOMETRY"):
        value = f"st_aswkb({column})"
        stated = workspace.connection.sql(f"select st_crs({column}) from {source.sql} limit 1")
        crs = crs or next((name for (name,) in stated.fetchall()), None)
    elif sql_type not in ("VARCHAR", "BLOB"):
        if source.geometry:
            raise SilicError(f"{source.label} has GeoArrow geometry. Save it with WKB geometry.")
        return source

    derived = {}
    degrees = [name for place in contract.places for name in place]
    if has_polygons:
        read = workspace.function(
            lambda cells: _polygons(cells, crs, source.label), [takes], "blob"
        )
        derived["polygon"] = f"{read}({value})"
    elif match_columns(source, contract, mapping).keys().isdisjoint(degrees):
        is_trip = len(degrees) > 2
        gives = f"struct({', '.join(f'{end} double' for end in _ENDS)})"
        read = workspace.function(lambda cells: _ends(cells, crs, is_trip), [takes], gives)
        derived = {
            name: f"{read}({value}).{end}" for name, end in zip(degrees, _ENDS, strict=False)
        }
    # The user's other columns pass through, but a second copy of a large shape serves nobody.
    is_kept = mapped != "polygon" if has_polygons else takes == "varchar"
    columns = [one for one in source.columns if is_kept or identifier(one[0]) != column]
    return source.deriving(derived)._replace(columns=columns)


def read_polygon(column: str) -> str:
    """SQL for the WKB in a derived column, which holds the start of what is no polygon as text."""
    return rf"if({column}[1:1] = '\x01'::blob, {column}, null)"


def _polygons(cells: pa.Array, crs: str | None, label: str) -> pa.Array:
    import shapely

    shapes = _shapes(cells, crs)
    is_polygon = shapely.area(shapes) > 0
    corners = shapely.bounds(shapes[is_polygon]).reshape(-1, 2)
    # Some maps of the Pacific run on past 180°.
    if len(wrong := corners[~(np.abs(corners) <= (360, 90)).all(axis=1)]):
        raise SilicError(
            f"{label} has coordinates such as {tuple(wrong[0].tolist())}, which are no longitude "
            "and latitude. If they are projected, state the CRS in the file (a shapefile's is in "
            "its .prj), or export it in EPSG:4326."
        )
    found = shapely.to_wkb(shapes, byte_order=1)
    for at in np.flatnonzero(~is_polygon):
        written = cells[at].as_py() if shapes[at] is None else shapes[at].wkt
        is_blank = written is None or shapely.is_empty(shapes[at])
        found[at] = None if is_blank else str(written)[:60].encode()
    return pa.array(found, pa.binary())


def _ends(cells: pa.Array, crs: str | None, is_trip: bool) -> pa.Array:
    """A trip's first and last point; otherwise a point of the shape."""
    import shapely

    shapes = _shapes(cells, crs)
    if not is_trip:
        is_wide = shapely.get_type_id(shapes) > 0
        shapes[is_wide] = shapely.point_on_surface(shapes[is_wide])
    counts = shapely.get_num_coordinates(shapes)
    has_ends = counts > is_trip
    points, stops = shapely.get_coordinates(shapes)[:, ::-1], np.cumsum(counts)[has_ends]
    ends = np.full((len(shapes), 4), np.nan)
    ends[has_ends] = np.c_[points[stops - counts[has_ends]], points[stops - 1]]
    return pa.StructArray.from_arrays([pa.array(end, from_pandas=True) for end in ends.T], _ENDS)


def _shapes(cells: pa.Array, crs: str | None) -> Shapes:
    """Flat shapes in longitude and latitude, with None for what cannot be read."""
    import shapely

    if pa.types.is_binary(cells.type) or pa.types.is_large_binary(cells.type):
        shapes = shapely.from_wkb(cells.to_numpy(zero_copy_only=False), on_invalid="ignore")
        codes = shapely.get_srid(shapes)
    else:
        shapes, codes = _parse_text(cells)
    shapes = shapely.force_2d(shapes)
    for code in np.unique(codes).tolist():
        if stated := f"EPSG:{code}" if code > 0 else crs:
            chosen = codes == code
            shapes[chosen] = _in_degrees(shapes[chosen], stated)
    return shapes


def _parse_text(cells: pa.Array) -> tuple[Shapes, NDArray[np.int32]]:
    """WKT, or PostGIS's hexadecimal WKB and SRID=4326;POINT(1 2), with each EPSG code."""
    import shapely

    texts = pc.replace_substring_regex(cells, r"^SRID=\d+;", "").to_numpy(zero_copy_only=False)
    is_hex = pc.starts_with(cells, "0").fill_null(False).to_numpy(zero_copy_only=False)
    shapes = shapely.from_wkt(np.where(is_hex, None, texts), on_invalid="ignore")
    shapes[is_hex] = shapely.from_wkb(texts[is_hex], on_invalid="ignore")
    prefixes = pc.struct_field(pc.extract_regex(cells, r"^SRID=(?P<code>\d{1,9});"), "code")
    codes = prefixes.cast(pa.int32()).fill_null(0).to_numpy()
    return shapes, np.maximum(codes, shapely.get_srid(shapes))


def _in_degrees(shapes: Shapes, crs: str) -> Shapes:
    import shapely

    transformer = _transformer(crs)
    if transformer is None:
        return shapes
    return shapely.transform(shapes, transformer.transform, interleaved=False)


@lru_cache(maxsize=16)
def _transformer(crs: str) -> Any:
    from pyproj import CRS, Transformer
    from pyproj.exceptions import ProjError

    try:
        # A GeoPackage with no CRS says so in the form of one.
        if CRS(crs).is_engineering or CRS(crs).equals("OGC:CRS84", ignore_axis_order=True):
            return None
        return Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)
    except ProjError:
        raise SilicError(f"the CRS {crs[:80]} is unknown. Export the file in EPSG:4326.") from None
