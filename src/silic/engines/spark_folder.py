"""Each Spark build has a folder of its own, and the link `tables` names the last good one."""

import fcntl
import hashlib
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from silic.errors import SilicError
from silic.project import MARTS
from silic.settings import Settings, name_setting

FORGOTTEN = "forgotten.txt"
SCHEMA = "silic"
_PREFIX = "silic-build-"


@contextmanager
def _locked(settings: Settings) -> Iterator[Path]:
    root = Path(settings.spark_warehouse).expanduser().absolute()
    if "://" in settings.spark_warehouse or not root.parent.is_dir():
        raise SilicError(
            f"{name_setting('spark_warehouse')} cannot be {settings.spark_warehouse}. Give a path "
            "in an existing folder that the driver and the executors have all mounted."
        )
    root.mkdir(exist_ok=True)
    if (root / "tables").exists() and not (root / "tables").is_symlink():
        raise SilicError(f"The build would replace {root / 'tables'}, which silic did not make.")
    with (root / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SilicError(f"Another build is using {root}. Wait for it to end.") from None
        try:
            yield root
        finally:
            for folder in root.glob(f"{_PREFIX}*"):
                if folder.resolve() != (root / "tables").resolve():
                    shutil.rmtree(folder)


@contextmanager
def new_build(settings: Settings) -> Iterator[Path]:
    """A folder to work in. If all goes well, its marts become `tables` in one step."""
    with _locked(settings) as root:
        work, marts = (root / f"{_PREFIX}{uuid.uuid4().hex}" for _ in range(2))
        work.mkdir()
        yield work
        marts.mkdir()
        for name in (*MARTS, "silic_build"):
            (work / f"{SCHEMA}.db" / name).rename(marts / name)
        (work / "link").symlink_to(marts.name)
        (work / "link").replace(root / "tables")


def copy_forgotten(root: Path, connection: DuckDBPyConnection) -> None:
    """Make the table by which the landing step leaves people out."""
    digests = (root / FORGOTTEN).read_text().split() if (root / FORGOTTEN).is_file() else []
    listed = "create table silic_forgotten as select unnest(?::text[]) as id_digest"
    connection.execute(listed, [digests])


def caches_used(settings: Settings) -> set[Path]:
    last = pq.read_table(Path(settings.spark_warehouse, "tables/silic_build").expanduser())
    return {Path(path) for path in last["llm_cache"].to_pylist() if path}


def forget(settings: Settings, ids: list[str]) -> set[str]:
    """Rewrite the files that hold these people, and return those who were found."""
    found: set[str] = set()
    if not Path(settings.spark_warehouse, "tables").expanduser().is_symlink():
        raise SilicError(f"{settings.spark_warehouse} has no finished build. Run silic run first.")
    with _locked(settings) as root:
        with (root / FORGOTTEN).open("a") as listed:
            listed.writelines(hashlib.sha256(person.encode()).hexdigest() + "\n" for person in ids)
        for file in (root / "tables").glob("*/*.parquet"):
            key = "id" if file.parent.name == "input_problems" else "person_id"
            if key not in pq.read_schema(file).names:
                continue
            own = pq.read_table(file, columns=[key]).filter(pc.field(key).isin(ids))
            if len(own):
                found |= set(own[key].to_pylist())
                partial = file.with_name("_partial")
                pq.write_table(pq.read_table(file).filter(~pc.field(key).isin(ids)), partial)
                # Hadoop would find the old checksum wrong.
                file.with_name(f".{file.name}.crc").unlink(missing_ok=True)
                partial.replace(file)
    return found
