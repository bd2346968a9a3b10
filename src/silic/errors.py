"""The error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class SilicError(Exception):
    """Something that the user can mend. The message names the cause and the cure."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or nothing when none is near."""
    near = get_close_matches(word, list(choices), n=1, cutoff=0.7)
    return f" Did you mean {near[0]}?" if near else ""
