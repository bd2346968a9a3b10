"""Match a source's columns to the contract's."""

from collections.abc import Callable, Container, Mapping
from unicodedata import normalize

from silic.errors import SilicError, suggest
from silic.inputs.aliases import aliases
from silic.inputs.checks import can_be_unreadable
from silic.inputs.contract import TRIP_ENDS, Contract, Kind, plain_name
from silic.inputs.quoting import identifier
from silic.inputs.source import Source
from silic.inputs.time_parts import whole_times
from silic.inputs.values import narrowed
from silic.settings import name_setting

# GPS loggers write each coordinate's side of the Earth in a column of its own.
_SIDES = {"lat": "N/S", "lon": "E/W"}


def mapped_name(contract: Contract, column: str, mapping: Mapping[str, str]) -> str:
    """The user's name for a column. `trips.person_id` in the mapping wins over `person_id`."""
    return mapping.get(f"{contract.name}.{column}", mapping.get(column, column))


def known_names(contract: Contract, mapping: Mapping[str, str]) -> dict[str, Kind]:
    """The plain names that mark a row as this input's header, with what each column holds."""
    return {
        plain_name(name): kind
        for column, kind in contract.mappable.items()
        for name in (column, mapped_name(contract, column, mapping), *aliases(contract, column))
    } | {plain_name(side): "term" for name, side in _SIDES.items() if name in contract.columns}


def free_name(name: str, taken: Container[str]) -> str:
    """Prefix a user's column until its name, in lower case, is not taken."""
    while name.lower() in taken:
        name = f"input_{name}"
    return name


def match_columns(source: Source, contract: Contract, mapping: Mapping[str, str]) -> dict[str, str]:
    """SQL for each of the contract's columns that the source has."""
    matched = {}
    wanted = {column: mapped_name(contract, column, mapping) for column in contract.mappable}
    spoken_for = {plain_name(name) for name in (*wanted, *wanted.values())}
    for column, name in wanted.items():
        is_mapped = name != column and column != "polygon"  # which is always derived
        found = source.find(name) if is_mapped else None
        found = found or source.derived.get(column)
        # The user's column of this name may mean something else.
        if column in contract.required or name != column or column not in mapping.values():
            found = found or source.find(column)
        usual = (a for a in aliases(contract, column) if plain_name(a) not in spoken_for)
        if found := found or source.find(*usual):
            matched[column] = found
    return matched


def name_columns(
    source: Source,
    types: Mapping[str, str],
    contract: Contract,
    mapping: Mapping[str, str],
    is_ours: Callable[[str], bool],
    narrows: bool,
) -> dict[str, str]:
    """Each output column's name, with the SQL that feeds it, in the source's order.

    `narrows` reads full-width text as ASCII, but not in ids, terms or what passes through.
    """
    matched = match_columns(source, contract, mapping)
    _check_complete(source, contract, mapping, matched)
    named: dict[str, str] = {}
    headers = dict.fromkeys(matched, "")
    taken = set(contract.columns)
    for number, (position, written) in enumerate(source.columns, start=1):
        column = identifier(position)
        roles = [name for name in contract.columns if matched.get(name) == column]
        named |= dict.fromkeys(roles, column)
        headers |= dict.fromkeys(roles, written)
        # A mapped column also passes through under its own name.
        if plain_name(written) not in map(plain_name, roles):
            name = normalize("NFC", written) or f"column_{number}"
            name = free_name(f"input_{name}" if is_ours(name.lower()) else name, taken)
            taken.add(name.lower())
            named[name] = column
    for name, column in matched.items() if narrows else ():
        if types.get(column) == "VARCHAR" and can_be_unreadable(contract.mappable[name]):
            matched[name] = narrowed(column)
            types = {**types, matched[name]: "VARCHAR"}
    named |= {name: matched[name] for name in contract.columns if name in matched}
    sides = {name: source.find(side) for name, side in _SIDES.items()}
    if sides.keys() <= matched.keys() and all(sides.values()):
        named |= {n: f"{matched[n]}::varchar || concat({side})" for n, side in sides.items()}
    return named | whole_times(contract, matched, types, headers)


def _check_complete(
    source: Source, contract: Contract, mapping: Mapping[str, str], matched: Mapping[str, str]
) -> None:
    needed = dict.fromkeys(contract.required, "")
    if contract.family == "trips" and not TRIP_ENDS.keys() <= matched.keys():
        needed["dest_purpose"] = f" Or give all of {', '.join(TRIP_ENDS)}."
    if contract.family == "labels" and not contract.optional.keys() & matched.keys():
        first, *others = contract.optional
        needed[first] = f" Or give one of {', '.join(others)}." if others else ""
    for column, other_cure in needed.items():
        if column not in matched:
            wanted = mapped_name(contract, column, mapping)
            names = [name for _, name in source.columns]
            raise SilicError(
                f"{source.label} has no column {wanted}.{suggest(wanted, names)} "
                f"Its columns are: {', '.join(names)[:300]}. Add the column, or name yours in "
                f"{name_setting('columns')}: {{{column}: your_column}}.{other_cure}"
            )
