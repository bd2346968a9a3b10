"""The files that a path names: itself, a glob's matches, or what a folder or a zip file holds."""

import glob
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePath

from silic.errors import SilicError
from silic.inputs.source import File
from silic.inputs.workspace import Workspace

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
GEODATA = (".geojson", ".json", ".gpkg", ".shp", ".gdb")
_DATA = (".csv", ".tsv", ".txt", ".gz", ".zst", ".zip", ".parquet", ".geoparquet", ".pq", "")
_SIDECARS = (".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qix", ".qmd", ".xml", ".crc")

# Picks the wanted ones among the files of a folder or a zip file.
Choose = Callable[[list[Path]], list[Path]]


def find_files(workspace: Workspace, given: str, choose: Choose) -> list[File]:
    """There are none if `given` is no path."""
    path = Path(given).expanduser()
    if path.exists():
        matches = [path]
    else:
        found = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        matches = [m for m in found if not _is_clutter(m.name)]
        # A pattern that matches files means those, and not the folders beside them.
        matches = [m for m in matches if not is_folder(m)] or matches

    files = []
    for match in matches:
        for one in _chosen(match, list_folder(match), choose) if is_folder(match) else [match]:
            if one.suffix.lower() == ".zip":
                files += _unzip(workspace, one, choose)
            else:
                files.append(File(one, str(one), () if one == path else _partitions(one)))
    return list(dict.fromkeys(files))


def is_folder(path: Path) -> bool:
    return path.is_dir() and path.suffix.lower() != ".gdb"


def list_folder(folder: Path, deep: bool = True) -> list[Path]:
    paths = folder.rglob("*") if deep else folder.iterdir()
    inside = (path.relative_to(folder) for path in paths if path.is_file())
    return [folder / path for path in _data_among(list(inside))]


def _data_among(paths: list[Path]) -> list[Path]:
    data = set()
    for path in paths:
        # A file geodatabase is a folder that counts as one file.
        whole = next((p for p in path.parents if p.suffix.lower() == ".gdb"), path)
        is_prose = whole.name.lower().startswith(("readme", "licen"))
        is_data = whole.suffix.lower() in (*_DATA, *WORKBOOKS, *GEODATA)
        if is_data and not is_prose and not any(map(_is_clutter, whole.parts)):
            data.add(whole)
    return sorted(data)


def _is_clutter(name: str) -> bool:
    # Spark leaves markers such as _SUCCESS, and Excel locks such as ~$trips.xlsx.
    is_hidden = name.startswith(("_", ".", "~$")) and "=" not in name
    return is_hidden or PurePath(name).suffix.lower() in _SIDECARS


def _chosen(holder: Path, paths: list[Path], choose: Choose) -> list[Path]:
    if not paths:
        raise SilicError(f"{holder} holds no data file. Put the files there, or name another path.")
    return choose(paths)


def _unzip(workspace: Workspace, path: Path, choose: Choose) -> list[File]:
    folder = workspace.new_file("")
    with zipfile.ZipFile(path) as archive:
        members = {Path(m.filename): m for m in archive.infolist() if not m.is_dir()}
        if any(member.flag_bits & 1 for member in members.values()):
            raise SilicError(f"{path} has a password. Unzip it first.")
        inside = _data_among([name for name in members if not name.is_absolute()])
        chosen = _chosen(path, inside, choose)
        stems = {name.with_suffix("") for name in chosen}
        for name, member in members.items():
            if stems & {part.with_suffix("") for part in (name, *name.parents) if part.name}:
                archive.extract(member, folder)
    return [File(folder / name, str(path / name), _partitions(name)) for name in chosen]


def _partitions(path: Path) -> tuple[str, ...]:
    return tuple(part.split("=")[0] for part in path.parent.parts if part.count("=") == 1)
