"""SQL that turns a survey's codes into words."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from silic.inputs.quoting import literal


def number(text: str) -> str:
    return f"try_cast({text} as double)"


def decode(text: str, meanings: Mapping[str, Sequence[int]], otherwise: str = "null") -> str:
    """Codes match as numbers, because spreadsheets drop the zero of 01."""
    cases = " ".join(
        f"when {number(text)} in ({', '.join(map(str, codes))}) then {literal(meaning)}"
        for meaning, codes in meanings.items()
    )
    return f"case {cases} else {otherwise} end"


def decode_bands(text: str, lows: Sequence[int], otherwise: str = "null") -> str:
    """The codes from 1 up, as ranges with these lower limits."""
    names = [f"{low}-{end - 1}" for low, end in pairwise(lows)]
    names.append(f"{lows[-1]}+")
    return decode(text, {name: [code] for code, name in enumerate(names, start=1)}, otherwise)
