"""Read `int_silic__population` and its evidence as the panel library takes them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from silic.arrays import Integers
from silic.panel.census import households_to_adults
from silic.panel.people import People, household_folds
from silic.panel.profiles import profile_people
from silic.stages import Chances, from_lists, person_offsets, whole_people
from silic.warehouse.engine import Relation
from silic.warehouse.step import Build

LABELLED = "in_labelled_household"


class ZoneShares:
    """`stg_silic__zone_shares` as a matrix of adults' shares for each attribute."""

    def __init__(self, build: Build, relation: Relation) -> None:
        rows = build.engine.read(relation.filter("left_out is null"), "share")
        self._zones = pc.unique(rows["zone_id"]).sort()
        self.shares: Chances = {}
        for attribute, names in build.classes.items():
            own = rows.filter(pc.field("attribute") == attribute)
            if not len(own):
                continue
            zone = pc.index_in(own["zone_id"], self._zones).to_numpy()
            shares = np.zeros((len(self._zones), len(names)))
            kind = pc.index_in(own["class"], pa.array(names)).to_numpy()
            np.add.at(shares, (zone, kind), own["share"].to_numpy())
            if len(converted := np.unique(zone[own["of_households"].to_numpy()])):
                shares[converted] = households_to_adults(shares[converted], names)
            with np.errstate(invalid="ignore"):
                self.shares[attribute] = shares / shares.sum(axis=1, keepdims=True)

    def rows_of(self, people: pa.Table) -> Integers:
        """Each person's row in the matrices, or -1."""
        found = pc.index_in(people["home_zone"], self._zones)
        return found.fill_null(-1).to_numpy().astype(np.int64)

    def of(self, people: pa.Table) -> Chances:
        rows = self.rows_of(people)
        return {a: np.where(rows[:, None] < 0, np.nan, own[rows]) for a, own in self.shares.items()}


def as_people(build: Build, evidence: pa.Table, zones: ZoneShares) -> People:
    """Rows of `int_silic__evidence`, as yet without their profiles."""
    labels = pc.list_flatten(evidence["labels"]).to_numpy().reshape(-1, len(build.classes))
    return People(
        profile={},
        probabilities=from_lists(evidence["probabilities"], build.classes),
        llm_probabilities=from_lists(evidence["llm_probabilities"], build.classes),
        zone_shares=zones.of(evidence),
        household=evidence["household"].to_numpy(),
        weight=evidence["weight"].to_numpy(),
        labels=dict(zip(build.classes, labels.astype(np.int64).T, strict=True)),
        is_panel=evidence["is_panel"].to_numpy(),
        has_household_id=evidence["has_household_id"].to_numpy(),
    )


def household_days(build: Build, days: Relation) -> Iterator[pa.RecordBatch]:
    """Whole households' rows of `int_silic__household_days`, in the population's order."""
    return whole_people(build.engine.stream(days, "position, day"), "household")


def with_profiles(build: Build, people: People, days: Relation) -> People:
    parts = [profile_people(rows, person_offsets(rows)) for rows in household_days(build, days)]
    return people._replace(profile={n: np.concatenate([p[n] for p in parts]) for n in parts[0]})


def evaluation_folds(build: Build, labelled: pa.Table) -> Integers:
    """A separate survey only trains (fold -1), unless it has the only labels."""
    is_panel = labelled["is_panel"].to_numpy()
    folds = household_folds(labelled["household"].to_numpy(), build.settings.seed, is_panel)
    return folds if is_panel.all() else np.where(is_panel, -1, folds)


def tested_ids(build: Build, population: Relation) -> pa.Array:
    labelled = build.engine.read(population.filter(LABELLED), "position")
    folds = evaluation_folds(build, labelled)
    is_tested = folds == 0 if build.settings.preset == "paper" else folds >= 0
    chosen = labelled.filter(is_tested & labelled["has_label"].to_numpy())
    return chosen["person_id"].combine_chunks()
