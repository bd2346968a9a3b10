"""Copy GeoJSON, GeoPackage, shapefile and geodatabase layers into Parquet, with WKB geometry."""

import json
import mmap
import re
import shutil
import warnings

import pyarrow as pa
import pyarrow.parquet as pq

from silic.errors import SilicError
from silic.inputs.contract import plain_name
from silic.inputs.quoting import path_list
from silic.inputs.source import File, Source, Wanted
from silic.inputs.workspace import Workspace

_STARTS = {".gpkg": b"SQLite format 3", ".shp": b"\x00\x00\x27\x0a"}
_REMOTE_CRS = re.compile(rb'(?i)"crs"\s*:\s*\{[^}]*"(href|link|url)"')


def read_geofile(workspace: Workspace, file: File, wanted: Wanted) -> Source:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    copy = workspace.new_file(".parquet")
    try:
        with warnings.catch_warnings(action="ignore"):
            address = _address(_plainly_named(workspace, file))
            layer = _choose_layer(file, pyogrio.list_layers(address).tolist(), wanted)
            # As text, a time keeps its offset, or its lack of one.
            opened = pyogrio.open_arrow(
                address, layer=layer, use_pyarrow=True, datetime_as_string=True
            )
            with opened as (about, batches):
                schema = pa.schema(field.remove_metadata() for field in batches.schema)
                with pq.ParquetWriter(copy, schema) as writer:
                    for batch in batches:
                        writer.write(pa.record_batch(batch.columns, schema))
    except (DataLayerError, DataSourceError) as error:
        raise SilicError(f"cannot read {file.label} as geodata. {error}") from None
    sql = f"read_parquet({path_list([copy])}, hive_partitioning = false)"
    source = Source.described(workspace.connection, file.label, sql)
    geometry = (about["geometry_name"] or "wkb_geometry") if about["geometry_type"] else None
    return source._replace(geometry=geometry, crs=about["crs"])


def stated_geometry(schema: pa.Schema) -> tuple[str | None, str | None]:
    """The geometry column of a GeoParquet file, and its CRS."""
    about = json.loads((schema.metadata or {}).get(b"geo", "{}"))
    column = about.get("primary_column")
    crs = about.get("columns", {}).get(column, {}).get("crs")
    return column, json.dumps(crs) if isinstance(crs, dict) else crs


def _plainly_named(workspace: Workspace, file: File) -> File:
    """pyogrio reads a path as a URL, in which some marks have a meaning."""
    if set(str(file.path.absolute())).isdisjoint("!;?#"):
        return file
    copy = workspace.new_file(file.path.suffix)
    for part in file.path.parent.iterdir():
        if part.stem == file.path.stem:
            (shutil.copytree if part.is_dir() else shutil.copy)(part, copy.with_suffix(part.suffix))
    return file._replace(path=copy)


def _address(file: File) -> str:
    """GDAL tells formats by their contents, and some send it to other files or to the network."""
    path, suffix = file.path.absolute(), file.path.suffix.lower()
    if path.is_dir():
        return str(path)
    with path.open("rb") as stream:
        start = stream.read(16)
        if not start or not start.startswith(_STARTS.get(suffix, b"")):
            raise SilicError(f"{file.label} is not a {suffix} file. Export it again.")
        if suffix in _STARTS:
            return str(path)
        with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            if _REMOTE_CRS.search(contents):
                raise SilicError(f"{file.label} gives its CRS as a link. Export it in EPSG:4326.")
    return f"GeoJSON:{path}"


def _choose_layer(file: File, layers: list[list[str]], wanted: Wanted) -> str:
    names = (
        [name for name, _ in layers if plain_name(name) == plain_name(wanted.name)]
        or [name for name, shape in layers if shape]
        or [name for name, _ in layers]
    )
    if len(names) != 1:
        raise SilicError(
            f"{file.label} has {len(names)} layers ({', '.join(names)}). "
            f"Name the right one {wanted.name}, or export it alone."
        )
    return names[0]
