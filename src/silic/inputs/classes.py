"""Read labels and census shares as the declared attributes and classes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product

from duckdb import DuckDBPyRelation

from silic.errors import SilicError
from silic.inputs.aliases import attribute_aliases
from silic.inputs.bands import Bands, Range, parse_range
from silic.inputs.contract import Contract, plain_name
from silic.inputs.quoting import identifier
from silic.inputs.values import folded, is_given
from silic.inputs.workspace import Workspace

_OLDEST = 120  # higher ages are codes for no answer
_NO_ANSWER = (
    r"^((i|would) )*(prefer|rather) not|^(i )?(don.?t|do not) know|^refuse|^decline|^missing"
    r"|^(unknown|not (stated|reported|ascertained|applicable|answered)|[-?.]+)$"
    r"|^no (answer|response)$"
)
# The words for one thing, and then the words for narrower things.
_SYNONYMS = (
    ("female f woman women females w", "girl"),
    ("male m man men males", "boy"),
    (
        "employed working worker in_work",
        "full_time part_time employed_full_time employed_part_time full_time_employed "
        "part_time_employed working_full_time working_part_time full_time_worker part_time_worker "
        "self_employed employee freelance",
    ),
    (
        "not_employed not_working non_worker not_currently_employed",
        "unemployed looking_for_work unemployed_and_looking_for_work jobless homemaker student "
        "full_time_student unable_to_work stay_at_home_parent unpaid_volunteer_or_intern",
    ),
    ("retired retiree pensioner", ""),
    ("full_time employed_full_time full_time_employed working_full_time", ""),
    ("part_time employed_part_time part_time_employed working_part_time", ""),
    ("yes y true", ""),
    ("no n false", ""),
)
_UNITS = {
    "adults": "adult adults person persons people population individuals",
    "households": "household households hh",
}


def is_answer(column: str) -> str:
    """Whether a label says anything."""
    return f"{is_given(column)} and not regexp_matches({folded(column)}, '{_NO_ANSWER}')"


def read_class(workspace: Workspace, rows: DuckDBPyRelation, contract: Contract, name: str) -> str:
    """SQL for the class in a column named for its attribute, or in that of zone shares."""
    text = f"cast({identifier(name)} as varchar)"
    if contract.family == "labels":
        values = [value for (value,) in _distinct(rows, text)]
        return workspace.lookup(text, _match_classes(name, contract.classes[name], values))

    values_of = defaultdict(list)
    for written, value in _distinct(rows, "cast(attribute as varchar)", text):
        values_of[written].append(value)
    meanings: dict[str, str | None] = {}
    for written, values in values_of.items():
        if attribute := _match_attribute(written, contract.classes):
            matched = _match_classes(attribute, contract.classes[attribute], values)
            _check_no_straddling(contract.classes[attribute], matched)
            matched |= dict.fromkeys(_of_no_adults(contract.classes[attribute], values), "")
            meanings |= {f"{written}\n{value}": found for value, found in matched.items()}
    _check_no_nesting(rows, text, meanings)
    return workspace.lookup(f"cast(attribute as varchar) || chr(10) || {text}", meanings)


def read_attribute(workspace: Workspace, rows: DuckDBPyRelation, contract: Contract) -> str:
    text = "cast(attribute as varchar)"
    meanings = {one: _match_attribute(one, contract.classes) for (one,) in _distinct(rows, text)}
    return workspace.lookup(text, meanings)


def read_unit(column: str) -> str:
    text = folded(column)
    cases = " ".join(
        f"when {text} in {tuple(words.split())} then '{u}'" for u, words in _UNITS.items()
    )
    return f"case {cases} when ({is_given(column)}) is not true then 'adults' end"


def _distinct(rows: DuckDBPyRelation, *texts: str) -> list[tuple[str, ...]]:
    return sorted(row for row in rows.select(", ".join(texts)).distinct().fetchall() if all(row))


def _match_attribute(written: str, classes: Mapping[str, Sequence[str]]) -> str | None:
    names = {plain_name(alias): name for name in classes for alias in attribute_aliases(name)}
    return (names | {plain_name(name): name for name in classes}).get(plain_name(written))


def _match_classes(
    attribute: str, names: Sequence[str], values: Iterable[str]
) -> dict[str, str | None]:
    bands = Bands(names)
    words = {plain_name(name): name for name in names if name not in bands.ranges}
    for same, narrower in _SYNONYMS:
        for name in names:
            if plain_name(name) in map(plain_name, same.split()):
                words = {plain_name(word): name for word in f"{same} {narrower}".split()} | words

    is_age = "age" in attribute.split("_")
    matched: dict[str, str | None] = {}
    numbers = []
    for value in values:
        bare = re.sub(r"\(.*\)", "", value)
        found = parse_range(bare)
        matched[value] = words.get(plain_name(value)) or words.get(plain_name(bare))
        if found and not matched[value] and not (is_age and found.low > _OLDEST):
            matched[value] = bands.holding(found)
            numbers += [found.low] * found.is_number
    if 2 * len(numbers) > len(matched) and _are_codes(numbers, list(bands.ranges.values()), is_age):
        raise SilicError(
            f"holds numbers such as {min(numbers, key=lambda n: n or max(numbers)):g}, which could "
            f"be codes for any class of {attribute}. Write one of {', '.join(names)}"
            + (", or the whole amount, such as years or dollars." if bands.ranges else ".")
        )
    return matched


def _are_codes(numbers: list[float], bands: list[Range], is_age: bool) -> bool:
    if not bands:
        return True
    if is_age:
        # Codes start at 1, and those for no answer at 95.
        return not any(18 <= number < 95 for number in numbers)
    is_money = max(band.low for band in bands) >= 10_000
    return is_money and 2 * sum(0 < number < 1000 for number in numbers) > len(numbers)


def _of_no_adults(names: Sequence[str], values: Iterable[str]) -> list[str]:
    """Totals, and children's bands. No class is short of its share without them."""
    lowest = min((band.low for band in Bands(names).ranges.values()), default=0)
    return [
        value
        for value in values
        if (plain_name(value) in ("total", "all") and value not in names)
        or ((found := parse_range(value)) and found.high + found.step <= lowest)
    ]


def _check_no_straddling(names: Sequence[str], matched: Mapping[str, str | None]) -> None:
    """To leave out such a band would tilt the shares of every zone."""
    bands = Bands(names)
    for value, name in matched.items():
        found = None if name else parse_range(value)
        if found and len(touched := bands.touching(found)) > 1:
            raise SilicError(
                f"holds {value!r}, which spans {' and '.join(touched)}. Split its share between "
                "them, or leave out its rows if they are subtotals."
            )


def _check_no_nesting(
    rows: DuckDBPyRelation, text: str, meanings: Mapping[str, str | None]
) -> None:
    """A census table lists 65+ beside 75+, and their sum would count the oldest twice."""
    named = rows.select(f"zone_id, cast(attribute as varchar) as attribute, {text} as band")
    in_zones = named.aggregate("attribute, list_sort(list(distinct band))", "zone_id, attribute")
    for attribute, values in sorted(in_zones.distinct().fetchall(), key=str):
        counted = [value for value in values if meanings.get(f"{attribute}\n{value}")]
        ordered = sorted((found, value) for value in counted if (found := parse_range(value)))
        nested = [(one, other) for (a, one), (b, other) in pairwise(ordered) if b.low < a.high]
        wholes = [value for value in counted if plain_name(value) == "employed"]
        parts = [v for v in counted if re.fullmatch("(employed)?fulltime", plain_name(v))]
        for one, other in [*nested, *product(wholes, parts)][:1]:
            raise SilicError(
                f"holds both {one!r} and {other!r}, which overlap. Leave out the subtotals."
            )
