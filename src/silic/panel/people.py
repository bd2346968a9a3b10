"""What the population stage knows of each person, and how households are split into folds."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from silic.arrays import Flags, Floats, Integers

N_FOLDS = 5


class People(NamedTuple):
    """Arrays with a row per person. A dictionary by attribute may lack any attribute."""

    profile: dict[str, NDArray[np.float32]]  # from profile_people
    probabilities: dict[str, Floats]  # the embedded model's, of shape (people, classes)
    llm_probabilities: dict[str, Floats]  # NaN rows for people who were not asked
    zone_shares: dict[str, Floats]  # of the home zone's adults; NaN rows where unknown
    household: Integers  # codes that do not depend on row order; one's own if there is no id
    weight: Floats
    labels: dict[str, Integers]  # the class's position, or -1 for unknown
    is_panel: Flags  # comes from a separate survey
    # Tells living alone from having no id. If None, there are ids when any two people share one.
    has_household_id: Flags | None = None

    def take(self, rows: Any) -> "People":
        def cut(field: Any) -> Any:
            if isinstance(field, dict):
                return {name: values[rows] for name, values in field.items()}
            return field[rows]

        return People(*map(cut, self._replace(has_household_id=self.in_known_household())))

    def in_known_household(self) -> Flags:
        if self.has_household_id is not None:
            return self.has_household_id
        n_people = len(self.household)
        return np.full(n_people, len(np.unique(self.household)) < n_people)


def household_folds(household: Integers, seed: int, is_panel: Flags | None = None) -> Integers:
    """Each person's fold. Households are dealt evenly, in a seeded order of their codes.

    A separate survey is dealt apart, so that adding one moves nobody else.
    """
    folds = np.empty(len(household), np.int64)
    for own in [np.ones(len(folds), bool)] if is_panel is None else [is_panel, ~is_panel]:
        codes, position = np.unique(household[own], return_inverse=True)
        folds[own] = np.random.default_rng(seed).permutation(len(codes))[position] % N_FOLDS
    return folds
