"""Match a source's columns to the contract's."""

from collections.abc import Callable, Container, Mapping

from silic.errors import SilicError, suggest
from silic.inputs.contract import Contract, plain_name
from silic.inputs.sources import Source
from silic.settings import name_setting


def mapped_name(contract: Contract, column: str, mapping: Mapping[str, str]) -> str:
    """The user's name for a column. `trips.person_id` in the mapping wins over `person_id`."""
    return mapping.get(f"{contract.name}.{column}", mapping.get(column, column))


def free_name(name: str, taken: Container[str]) -> str:
    """Prefix a user's column until its name, in lower case, is not taken."""
    while name.lower() in taken:
        name = f"input_{name}"
    return name


def name_columns(
    source: Source, contract: Contract, mapping: Mapping[str, str], is_ours: Callable[[str], bool]
) -> dict[str, str]:
    """Each output column's name, with the source column that feeds it, in the source's order."""
    roles: dict[str, list[str]] = {}
    for column in contract.columns:
        wanted = mapped_name(contract, column, mapping)
        if wanted == column and column in contract.optional and column in mapping.values():
            continue  # The user's column of this name means something else.
        found = _find(source, wanted) or _find(source, column)
        if found:
            roles.setdefault(found, []).append(column)
        elif column in contract.required:
            names = [name for _, name in source.columns]
            raise SilicError(
                f"{source.label} has no column {wanted}.{suggest(wanted, names)} "
                f"Its columns are: {', '.join(names)[:300]}. Add the column, or name yours in "
                f"{name_setting('columns')}: {{{column}: your_column}}."
            )

    named: dict[str, str] = {}
    taken = set(contract.columns)
    for number, (position, written) in enumerate(source.columns, start=1):
        own_roles = roles.get(position, [])
        named |= dict.fromkeys(own_roles, position)
        # A mapped column also passes through under its own name.
        if plain_name(written) not in map(plain_name, own_roles):
            name = written or f"column_{number}"
            name = free_name(f"input_{name}" if is_ours(name.lower()) else name, taken)
            taken.add(name.lower())
            named[name] = position
    return named


def _find(source: Source, wanted: str) -> str | None:
    exact = [column for column in source.columns if column[1] == wanted]
    found = exact or [c for c in source.columns if plain_name(c[1]) == plain_name(wanted)]
    if len(found) > 1:
        raise SilicError(f"{source.label} has {len(found)} columns named {wanted}. Keep one.")
    return found[0][0] if found else None
