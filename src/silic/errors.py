"""The error that users are meant to see."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class SilicError(Exception):
    """Something that the user can mend. The message names the cause and the cure."""


class Interrupted(SilicError):
    """Ctrl-C, on a thread of dbt's, where KeyboardInterrupt would print a traceback."""

    def __str__(self) -> str:
        return "Interrupted. The LLM's answers that had arrived are kept."


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or nothing when none is near."""
    near = get_close_matches(word, list(choices), n=1, cutoff=0.7)
    return f" Did you mean {near[0]}?" if near else ""


def explain_shortage(message: str) -> SilicError | None:
    """The cure, if an engine's message tells of a full disk or of too little memory."""
    kept = "The last good tables are as they were."
    if re.search(
        "No space left|Disk quota exceeded|File too large|max_temp_directory_size", message
    ):
        return SilicError(
            f"The disk is full. {kept} Free some space beside the database, or move it: a build "
            "needs about ten times the size of its inputs as Parquet."
        )
    if "Out of Memory Error" in message:
        return SilicError(
            f"DuckDB ran out of memory. {kept} Raise silic_memory_limit (--memory-limit)."
        )
    return None
