"""Which cells to hide, so that no total gives a small one away.

Wherever cells add up to a published total, none is hidden, or at least two are and they hold
MIN_PEOPLE between them. One zone also hides every category that any zone hides. That puts each
hidden cell on a rectangle of hidden cells, so no chain of subtractions can reach it.

Counts and patterns have a first row for the overall figures and then a row for each zone.
"""

from collections.abc import Sequence

import numpy as np

from silic.arrays import Flags, Floats
from silic.privacy import MIN_PEOPLE

Families = Sequence[tuple[int, list[int]]]


def hidden_cells(
    n_people: Floats, attributes: Sequence[slice], families: Families, spared: int = -1
) -> Flags:
    """The pattern for counts of shape (areas, classes and everyone, columns).

    Column 0 counts people, and column 1, if any, travellers. Zones have NaN in columns that they
    lack. An attribute's classes are hidden together. Each attribute adds up to everyone, so all
    start from everyone's pattern: otherwise one would publish the total that another hides.
    The column `spared` is the last to be hidden as cover for others.
    """
    everyone = n_people[:, -1]
    no_zone = np.zeros(len(everyone), bool)
    shared_zones = _hide_zones(everyone[:, 0], no_zone)
    shared = _pattern(
        everyone, shared_zones[:, None] | np.zeros(everyone.shape, bool), families, spared
    )
    hidden = np.repeat(shared[:, None], n_people.shape[1], axis=1)
    for classes in attributes:
        fewest = n_people[:, classes].min(axis=1)
        # As in the table of people alone, since trips and trips a person give the people away.
        zones = _hide_zones(fewest[:, 0], shared_zones)
        hidden[:, classes] = _pattern(fewest, shared | zones[:, None], families, spared)[:, None]
    return hidden


def _pattern(counts: Floats, already: Flags, families: Families, spared: int) -> Flags:
    hidden = already | (counts < MIN_PEOPLE)
    if counts.shape[1] > 1:
        hidden |= _hide_zones(counts[:, 1], hidden[:, 1])[:, None]
    for parent, children in families:
        own, count = hidden[:, children] | hidden[:, [parent]], counts[:, children]
        is_spared = np.array(children) == spared
        _cover_categories(count[:1], own[:1], is_spared)
        own |= own[0]
        if len(count) > 1 and not np.isnan(count[1:]).any():
            _cover_table(count[1:], own[1:], is_spared)
        hidden[:, children] = own
    return hidden


def _hide_zones(counts: Floats, already: Flags) -> Flags:
    hidden = already | (counts < MIN_PEOPLE)
    hidden |= hidden[0]
    _cover_zones(counts[1:], hidden[1:], counts[1:])
    return hidden


def _cover_table(counts: Floats, hidden: Flags, is_spared: Flags) -> None:
    if not hidden.any():
        return
    anchor = np.lexsort((counts.sum(axis=1), -hidden.sum(axis=1)))[0]
    before = -1
    while before != (before := int(hidden.sum())):
        _cover_categories(counts, hidden, is_spared)
        hidden[anchor] = hidden.any(axis=0)
        for column in range(counts.shape[1]):
            # A zone that already hides something needs no second cell to cover this one.
            cost = counts[:, column] + counts.max() * ~hidden.any(axis=1)
            _cover_zones(counts[:, column], hidden[:, column], cost)


def _cover_zones(counts: Floats, hidden: Flags, cost: Floats) -> None:
    """Zones share no people, so their counts add up. Any cell still shown is large enough."""
    is_exposed = hidden.sum() < 2 or counts[hidden].sum() < MIN_PEOPLE
    if hidden.any() and not hidden.all() and is_exposed:
        hidden[np.where(hidden, np.inf, cost).argmin()] = True


def _cover_categories(counts: Floats, hidden: Flags, is_spared: Flags) -> None:
    """One person may be in every category of a row, so one hidden cell must be large alone."""
    is_exposed = (hidden.sum(axis=1) < 2) | ((counts * hidden).max(axis=1) < MIN_PEOPLE)
    rows = np.flatnonzero(hidden.any(axis=1) & is_exposed)
    cost = counts + is_spared * counts.max(initial=0)
    hidden[rows, np.where(hidden, np.inf, cost)[rows].argmin(axis=1)] = True
