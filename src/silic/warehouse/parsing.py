"""Parse the dbt project once for each installation. dbt would do so whenever a var changes."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest
from dbt.version import __version__ as dbt_version

from silic.project import PROJECT, cache_folder, code_digest
from silic.settings import Settings

_MOST_KEPT = 20


def parsed_project(settings: Settings, options: list[str]) -> Any:
    """The manifest, or None if parsing fails: the build then parses, and says why."""
    # Parsing sees no more of the settings than this. Models read the rest as they run.
    shape = [
        str(PROJECT),
        code_digest(),
        dbt_version,
        settings.engine,
        Path(settings.database).stem,
    ]
    name = hashlib.sha256(json.dumps(shape).encode()).hexdigest()
    path = cache_folder() / f"{name}.msgpack"
    with suppress(OSError, ValueError):
        manifest = Manifest.from_msgpack(path.read_bytes())
        manifest.build_flat_graph()
        return manifest

    outcome = dbtRunner().invoke(["parse", *options])
    if not isinstance(outcome.result, Manifest):
        return None
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(outcome.result.to_msgpack())
        partial.replace(path)
        files = filter(Path.is_file, path.parent.iterdir())
        for old in sorted(files, key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()
    return outcome.result
