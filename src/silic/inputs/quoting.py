"""Keep users' text as text in DuckDB's SQL."""

import glob
from collections.abc import Iterable
from pathlib import Path


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def path_list(paths: Iterable[Path]) -> str:
    # DuckDB reads every path as a glob.
    return f"[{', '.join(literal(glob.escape(str(path.absolute()))) for path in paths)}]"
