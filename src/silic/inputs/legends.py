"""Tell a row of units or descriptions under the header from a row of data, however faulty."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from silic.inputs.contract import plain_name
from silic.inputs.source import Wanted

_TYPE = "text|string|str|char|varchar|int|integer|number|numeric|code"
_ID = rf"\W*({_TYPE}|([a-z_' ]*[ _])?(id|identifier)( [a-z' ]*)?)\W*"
_UNIT = (
    f"{_TYPE}|id|identifier|float|double|decimal|bool|boolean|flag|category|categorical|count"
    "|date|time|datetime|timestamp|local|utc|iso|yy(yy)?|mm|dd|hh|ss|ddthh|mi|miles?|km|m"
    "|(kilo)?met(er|re)s|deg|degrees|wgs|years|usd|dollars|percent|share|fraction|per|sq|square"
    "|people|persons|adults|units"
)
# The digits that belong to a unit's or a standard's name.
_NAMED_DIGITS = r"(?<=iso) ?8601|(?<=wgs) ?84|(?<=m)2\b|(?<=mi)2\b|\b24 ?h\b"
_MEASURES = ("time", "number", "degrees", "share")
_LONGEST_DESCRIPTION = 1000


def is_legend(header: Sequence[str], row: Sequence[str], wanted: Wanted) -> bool:
    """Never a row with somebody's id or with any figure: that one stays, and is reported."""
    if len(row) != len(header) or any(len(cell) > _LONGEST_DESCRIPTION for cell in row):
        return False
    cells = [re.sub(_NAMED_DIGITS, "", normalize("NFKC", cell).strip().casefold()) for cell in row]
    if any(re.search(r"\d", cell) for cell in cells):
        return False
    kinds = [wanted.columns.get(plain_name(name)) for name in header]
    filled = [(kind, cell) for kind, cell in zip(kinds, cells, strict=True) if cell.strip("-")]
    if not filled:
        return any(cells)
    ids = [cell for kind, cell in filled if kind == "id"]
    measures = [cell for kind, cell in filled if kind in _MEASURES]
    if not (measures and all(re.fullmatch(_ID, cell) for cell in ids)):
        return False
    # Every sound trip or point has figures. A zone may well be ID, with "not available" people.
    is_timed = "time" in kinds
    unit = rf"\W*(({_UNIT})\b\W*)*" + (r"|[(\[].*[)\]]" if is_timed else "")
    if all(re.fullmatch(unit, cell) for kind, cell in filled if kind != "id"):
        return True
    # Free words could be a faulty row's, unless they stand for its id and for every measure.
    is_whole = len(measures) == sum(kind in _MEASURES for kind in kinds)
    return is_timed and bool(ids) and is_whole and any(" " in cell for cell in measures)
