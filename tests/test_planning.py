"""The planning estimates: their values, their intervals and what they hide."""

import numpy as np
import pyarrow as pa
import pytest

from silic.planning.estimates import (
    TRAVEL_BY_GROUP,
    ZONE_DEMOGRAPHICS,
    travel_by_group,
    zone_demographics,
)

CLASSES = {"income": ["low", "high"], "pet": ["cat", "dog", "none"]}
EVERYTHING = {"mode", "purpose", "time", "distance"}
MODES = np.array(["car", "transit", "walk", "bike"])


class Town:
    """Low incomes ride transit far more than their probabilities let on."""

    def __init__(self, sizes, labelled=0.0, seed=0, household_size=2):
        random = np.random.default_rng(seed)
        n = sum(sizes)
        self.zone = np.repeat([f"z{number}" for number in range(len(sizes))], sizes)
        self.household = np.arange(n) // household_size
        self.weight, self.n_days = random.uniform(1, 3, n), random.integers(1, 4, n)
        self.p_low = random.uniform(0.2, 0.8, n)[self.household]
        self.is_low = random.random(n)[self.household] < self.p_low
        self.is_labelled = random.random(n)[self.household] < labelled
        self.person = np.repeat(np.arange(n), 2 * self.n_days)
        rides = random.random(len(self.person)) < np.where(self.is_low, 0.4, 0.1)[self.person]
        others = random.choice([0, 2, 3], len(rides), p=[0.75, 0.2, 0.05])
        self.mode = MODES[np.where(rides, 1, others)]
        self.purpose = random.choice(["home", "work", "meal"], len(rides), p=[0.6, 0.35, 0.05])
        self.hour = random.normal(13, 4, len(rides)).astype(int) % 24
        self.miles = random.uniform(1, 9, len(rides))

    def people(self, **changes):
        columns = {
            "zone_id": self.zone,
            "household": self.household,
            "weight": self.weight,
            "n_days": self.n_days,
            "probabilities": [[p, 1 - p, p / 2, 0.5 - p / 2, 0.5] for p in self.p_low],
            "labels": [[k, -1] for k in np.where(self.is_labelled, ~self.is_low, -1)],
        }
        return pa.table(columns | changes)

    def trips(self, **changes):
        columns = {name: getattr(self, name) for name in ("person", "mode", "purpose", "hour")}
        columns |= {"n_trips": np.ones(len(self.person), int), "miles": self.miles}
        return pa.table(columns | changes).to_batches(500)

    def travel(self, dimensions=EVERYTHING):
        return travel_by_group(self.people(), self.trips(), CLASSES, dimensions)

    def daily(self, values):
        return np.bincount(self.person, values, len(self.zone)) * self.weight / self.n_days


def rows(table, **wanted):
    for name, value in wanted.items():
        field = pa.compute.field(name.rstrip("_"))
        table = table.filter(field.is_null() if value is None else field == value)
    return table.to_pylist()


def cell(table, zone_id=None, class_="low", **wanted):
    (row,) = rows(table, zone_id=zone_id, class_=class_, **wanted)
    return row


def test_without_labels_estimates_are_weighted_probabilities():
    town = Town([300, 200])
    shares, travel, z1 = zone_demographics(town.people(), CLASSES), town.travel(), town.zone == "z1"
    adults = (town.weight * town.p_low)[z1].sum()
    transit = (town.daily(town.mode == "transit") * town.p_low)[z1].sum()
    assert cell(shares, "z1")["adults"] == pytest.approx(adults)
    assert cell(shares, "z1")["estimate"] == pytest.approx(adults / town.weight[z1].sum())
    for measure, value in {
        "trips": transit,
        "trips_per_person": transit / adults,
        "trip_share": transit / (2 * adults),
        "miles_per_person": (town.daily(town.miles * (town.mode == "transit")) * z1)
        @ town.p_low
        / adults,
    }.items():
        row = cell(travel, "z1", category="transit", measure=measure)
        assert row["estimate"] == pytest.approx(value, rel=1e-4)
        assert row["basis"] == "model"
        assert row["n_people"] == (town.daily(town.mode == "transit")[z1] > 0).sum()


@pytest.mark.parametrize("household_size", [1, 3, 20])
def test_intervals_are_those_of_household_totals(household_size):
    town = Town([1500, 1500], labelled=1, household_size=household_size)
    row = cell(town.travel(), category="transit", measure="trip_share")
    top, bottom = town.daily(town.mode == "transit"), town.daily(np.ones(len(town.mode)))
    shares, errors = [], []
    for members in (town.is_low, ~town.is_low):
        shares.append(top @ members / (bottom @ members))
        error = (top - shares[-1] * bottom) * members / (bottom @ members)
        errors.append(np.bincount(town.household, error))
    assert (row["estimate"], row["gap"]) == pytest.approx((shares[0], shares[0] - shares[1]))
    margins = row["upper"] - row["estimate"], row["gap_upper"] - row["gap"]
    expected = 1.96 * np.linalg.norm([errors[0], errors[0] - errors[1]], axis=1)
    assert margins == pytest.approx(expected, rel=0.015)


def test_labels_restore_the_gap_that_probabilities_flatten():
    flat = cell(Town([4000]).travel(), category="transit", measure="trip_share")
    row = cell(Town([4000], 0.3).travel(), category="transit", measure="trip_share")
    assert flat["gap"] < 0.06
    assert 0.2 < row["gap_lower"] < 0.3 < row["gap_upper"] < 0.4
    assert (row["basis"], row["versus"]) == ("labels", "high")


def test_a_zone_without_labels_borrows_the_correction():
    town = Town([3000, 1000], 0.3)
    town.is_labelled &= town.zone == "z0"
    travel = town.travel()
    row = cell(travel, "z1", category="transit", measure="trip_share")
    assert row["basis"] == "borrowed_labels"
    assert 0.3 < row["lower"] < 0.4 < row["upper"] < 0.5
    modes = rows(travel, zone_id="z1", class_="low", dimension="mode", measure="trip_share")
    assert sum(mode["estimate"] for mode in modes) == pytest.approx(1)
    assert cell(travel, "z0", category="all", measure="trips")["basis"] == "labels"
    assert cell(travel, "z0", "cat", category="all", measure="trips")["basis"] == "model"


def test_zone_intervals_cover_zones_that_the_model_misjudges():
    town, random = Town([120] * 60, 0.15), np.random.default_rng(1)
    truth = random.uniform(0.2, 0.8, 60)
    town.is_low = random.random(7200)[town.household] < np.repeat(truth, 120)
    table = zone_demographics(town.people(), CLASSES)
    zones = [cell(table, f"z{number}") for number in range(60)]
    assert np.mean([z["lower"] < t < z["upper"] for z, t in zip(zones, truth, strict=True)]) >= 0.9


def test_corrected_estimates_stay_in_range():
    town = Town([400, 60, 60], 0.4)
    town.is_low[:] = town.household % 40 == 0
    shares = zone_demographics(town.people(), CLASSES).to_pylist()
    for row in shares + rows(town.travel(), measure="trip_share"):
        assert row["estimate"] is None or 0 <= row["lower"] <= row["estimate"] <= row["upper"] <= 1


def test_only_what_the_model_reads_is_published_without_labels():
    travel = Town([600], 0.5).travel({"purpose"})
    unlabelled = {(row["dimension"], row["measure"]) for row in rows(travel, attribute="pet")}
    assert {dimension for dimension, _ in unlabelled} == {"all", "purpose"}
    assert ("all", "miles_per_person") not in unlabelled
    assert rows(travel, attribute="income", dimension="mode", measure="miles_per_person")
    assert {row["zone_id"] for row in rows(travel, dimension="hour")} == {None}


@pytest.mark.parametrize("seed", range(8))
def test_no_hidden_cell_follows_from_the_published_ones(seed):
    """A cell is recoverable exactly when every solution of the published sums agrees on it."""
    random = np.random.default_rng(seed)
    sizes = [*random.integers(2, 14, seed % 3), *random.integers(25, 160, 4)]
    town = Town(sizes, labelled=seed % 2, seed=seed)
    travel = rows(town.travel(), measure="trips")
    names = [name for own in CLASSES.values() for name in own]
    # The unknowns are the trips of each zone, class and category; hours have no zone.
    keys = [(row["zone_id"], row["class"], row["dimension"], row["category"]) for row in travel]
    hidden = [key for key, row in zip(keys, travel, strict=True) if row["suppressed"]]
    periods = {"am_peak": (6, 9), "midday": (9, 15), "pm_peak": (15, 18), "evening": (18, 22)}
    sums = {}
    for key in keys:
        zone, name, dimension, category = key
        terms = [(("classes", zone, dimension, category), 1 if name in names[:2] else -1)]
        if dimension == "hour":
            within = (p for p, (a, b) in periods.items() if a <= int(category) < b)
            terms.append((("hours", name, next(within, "night")), 1))
        else:
            terms.append((("zones", name, dimension, category), 1 if zone else -1))
            for whole in ("mode", "purpose", "time_of_day"):
                if dimension in (whole, "all"):
                    terms.append(((whole, zone, name), 1 if dimension == whole else -1))
            if dimension == "time_of_day" and not zone:
                terms.append((("hours", name, category), -1))
        for line, sign in terms:
            sums.setdefault(line, {})[key] = sign
    matrix = np.array([[line.get(key, 0) for key in hidden] for line in sums.values()], float)
    values, vectors = np.linalg.eigh(matrix.T @ matrix)
    freedom = vectors[:, values < 1e-8]
    small = [k for k in hidden if k[2] == "mode" and k[0] and k[1] == "low"]
    assert small
    assert np.abs(freedom).max(axis=1).min() > 1e-6
    for zone, _, _, mode in small:
        if (town.daily(town.mode == mode)[town.zone == zone] > 0).sum() < 11:
            both = [hidden.index((zone, name, "mode", mode)) for name in names[:2]]
            assert np.abs(freedom[both].sum(axis=0)).max() > 1e-6


def test_a_small_zone_is_hidden_with_the_next_smallest_in_every_measure():
    town = Town([300, 12, 40, 200])
    town.weight[300:302] = 0
    both = zone_demographics(town.people(), CLASSES).to_pylist() + town.travel().to_pylist()
    for row in both:
        if row["zone_id"] in ("z1", "z2"):
            assert row["suppressed"]
        elif row.get("category", "all") == "all":
            assert not row["suppressed"]
        if row["suppressed"]:
            assert not [value for value in row.values() if type(value) in (int, float)]
        else:
            assert row["n_people"] >= 11


def test_people_without_a_zone_form_one_only_beside_others():
    town = Town([50, 50])
    some = zone_demographics(town.people(zone_id=["a"] * 50 + [None] * 50), CLASSES)
    none = zone_demographics(town.people(zone_id=pa.nulls(100, pa.string())), CLASSES)
    assert set(some["zone_id"].to_pylist()) == {None, "a", "(none)"}
    assert set(none["zone_id"].to_pylist()) == {None}


def test_missing_modes_and_miles():
    town = Town([200])
    blank = pa.nulls(len(town.mode), pa.float64())
    bare = travel_by_group(town.people(), town.trips(mode=blank, miles=blank), CLASSES, EVERYTHING)
    assert not rows(bare, dimension="mode") + rows(bare, measure="miles_per_person")
    half = town.trips(miles=[5.0 if n % 2 else None for n in range(len(town.mode))])
    table = travel_by_group(town.people(), half, CLASSES, EVERYTHING)
    assert cell(table, category="all", measure="miles_per_person")["estimate"] == pytest.approx(10)


def test_nothing_to_estimate():
    town = Town([40])
    nobody = town.people().slice(0, 0)
    assert zone_demographics(nobody, CLASSES) == ZONE_DEMOGRAPHICS.empty_table()
    assert travel_by_group(nobody, [], CLASSES, EVERYTHING) == TRAVEL_BY_GROUP.empty_table()
    assert all(travel_by_group(town.people(), [], CLASSES, EVERYTHING)["suppressed"].to_pylist())
    no_pets = town.people(probabilities=[[0.5, 0.5, None, None, None]] * 40)
    assert set(zone_demographics(no_pets, CLASSES)["attribute"].to_pylist()) == {"income"}


def test_a_class_with_few_labelled_members_is_not_corrected_by_their_diaries():
    town = Town([600], labelled=0.5)
    pets = np.where(town.is_labelled, np.arange(600) % 2, -1)
    pets[np.flatnonzero(town.is_labelled)[0]] = 2
    people = town.people(labels=[[-1, pet] for pet in pets])
    assert {row["basis"] for row in rows(zone_demographics(people, CLASSES))} == {"model"}
