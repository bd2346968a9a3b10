import csv
from datetime import date
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from joblib import parallel_config
from running import ROOT

from silic.attributes.model import load_model
from silic.purposes.learning import fit_purposes
from silic.purposes.pois import Pois
from silic.purposes.visits import PURPOSES

MODEL = load_model().purposes
MONDAY = (date(2024, 3, 4) - date(1970, 1, 1)).days * 86400
HOME, OFFICE, SHOP, FRIEND = 1, 2, 3, 4
SCHEMA = pa.schema(
    dict.fromkeys(("arrival", "leaving", "travel_seconds", "metres"), pa.int64())
    | {"lat": pa.float64(), "lon": pa.float64(), "place": pa.int32(), "purpose": pa.string()}
)


def diary(outings, placed=True, home="home"):
    """Visits from (day, start hour, end hour, place[, purpose]), with a visit home after each."""

    def visit(arrival, place, purpose):
        trip = {"travel_seconds": 900, "metres": 9000} if arrival else {}
        where = {"place": place, "lat": 47.0 + place / 10, "lon": 8.0} if placed else {"place": 0}
        return {"arrival": arrival, "purpose": purpose} | trip | where

    rows = [visit(None, HOME, home)]
    for day, start, end, place, *stated in sorted(outings):
        arrival, leaving = (MONDAY + int(3600 * (24 * day + hour)) for hour in (start, end))
        rows[-1]["leaving"] = arrival - 900
        rows.append(visit(arrival, place, stated[0] if stated else None) | {"leaving": leaving})
        rows.append(visit(leaving + 900, HOME, home))
    return rows


def batch(people):
    rows = [row for person in people for row in person]
    return pa.RecordBatch.from_pylist(rows, SCHEMA), np.cumsum([0, *map(len, people)])


def infer(*people, pois=None):
    return MODEL.infer(*batch(people), pois).to_pylist()


def outings_of(outings, pois=None, **options):
    return infer(diary(outings, **options), pois=pois)[1::2]


def shifts(days, start=8, end=17, place=OFFICE):
    return [(day, start, end, place) for day in days]


def errands(days):
    return [(day, 10, 10.6, SHOP) for day in days]


@pytest.mark.parametrize("placed", [True, False])
class TestWork:
    def test_a_week_at_the_office_is_work(self, placed):
        assert outings_of(shifts(range(5)), placed=placed) == ["work"] * 5

    def test_one_long_visit_is_work_in_a_day_but_not_in_a_week(self, placed):
        assert outings_of(shifts([2]), placed=placed) == ["work"]
        week = outings_of(shifts([2]) + errands([0, 1, 3, 4, 5]), placed=placed)
        assert not {"work", "school"} & set(week)

    def test_a_retired_person_has_no_workplace(self, placed):
        week = errands(range(7)) + shifts([0, 2, 4], 14, 16.5, FRIEND)
        assert not {"work", "school"} & set(outings_of(week, placed=placed))

    def test_a_night_shift_is_work(self, placed):
        assert outings_of(shifts(range(4), 22, 30), placed=placed) == ["work"] * 4

    def test_a_night_at_a_friends_is_not(self, placed):
        assert "work" not in outings_of(shifts([0, 2, 4], 19, 34, FRIEND), placed=placed)


def test_one_long_visit_in_a_covered_week_at_home_is_not_work():
    visits, offsets = batch([diary(shifts([2]))])
    covered = visits.append_column("covered_days", pa.array([7] * 3))
    assert MODEL.infer(covered, offsets)[1].as_py() not in ("work", "school")


def test_every_visit_to_the_workplace_is_work():
    assert outings_of([*shifts(range(5)), (5, 15, 15.3, OFFICE)]) == ["work"] * 6


def test_long_days_at_changing_places_are_work_only_if_they_fill_the_week():
    assert outings_of([(day, 8, 17, 10 + day) for day in range(5)]) == ["work"] * 5
    assert "work" not in outings_of([(0, 8, 17, 10), (3, 8, 17, 11), *errands([1, 2, 4, 5, 6])])


@pytest.mark.parametrize(
    ("stated", "inferred"),
    [("school", "school"), ("social", "social"), ("medical", "personal_business")],
)
def test_a_stated_purpose_stays_and_tells_of_its_place(stated, inferred):
    outings = [(0, 8, 17, OFFICE, stated), (1, 10, 10.5, OFFICE)]
    assert outings_of(outings) == [stated, inferred]


def test_home_is_inferred_only_where_it_is_not_marked():
    assert "home" not in outings_of(shifts([0, 2], 18, 34, FRIEND))
    for placed in (True, False):
        assert infer(diary(shifts(range(5)), placed, home=None)) == ["home", "work"] * 5 + ["home"]


def test_a_blank_among_stated_purposes_can_be_home():
    rows = diary([(day, 8, 17, OFFICE, "work") for day in range(3)], placed=False)
    rows[2]["purpose"] = None
    assert infer(rows)[2] == "home"


def test_people_with_no_trips_no_durations_or_no_rows():
    untimed = [row | {"travel_seconds": None, "metres": None} for row in diary(shifts(range(5)))]
    alone = [{"place": 0}]
    assert infer(alone, untimed, alone) == ["home", *["home", "work"] * 5, "home", "home"]
    assert infer() == []


def random_people(count):
    random = np.random.default_rng(0)
    return [
        diary(
            [
                (day, start := random.uniform(6, 18), start + random.uniform(0, 11), place)
                for day, place in enumerate(random.integers(2, 5, random.integers(1, 9)).tolist())
            ],
            placed=random.random() < 0.7,
            home="home" if random.random() < 0.8 else None,
        )
        for _ in range(count)
    ]


def test_a_person_does_not_depend_on_the_batch():
    people, pois = random_people(60), Pois([47.2, 47.3], [8, 8], ["meal", "shopping"])
    together = infer(*people, pois=pois)
    assert together == [purpose for person in people for purpose in infer(person, pois=pois)]
    assert len(set(together)) > 4
    stated = diary([(0, 8, 17, OFFICE, "work")])
    crowd = infer(*people * 40, *[stated] * 12_000, pois=pois)
    assert crowd == together * 40 + ["home", "work", "home"] * 12_000


@pytest.mark.parametrize("purpose", ["meal", "shopping", "recreation", "personal_business"])
def test_a_nearby_place_decides_a_doubtful_visit(purpose):
    visit = [(1, 13, 14, SHOP)]
    assert outings_of(visit, Pois([47.3001], [8], [purpose])) == [purpose]
    assert outings_of(visit, Pois([47.31], [8], [purpose])) == outings_of(visit)


def test_long_days_are_school_at_a_college_and_work_at_a_shop():
    week = shifts(range(4), 9, 15)
    assert outings_of(week, Pois([47.2], [8], ["school"])) == ["school"] * 4
    assert outings_of(shifts(range(4)), Pois([47.2], [8], ["shopping"])) == ["work"] * 4


def test_a_rare_kind_of_place_says_more_than_a_common_one():
    pois = Pois([0] * 2 + [9] * 500, [179.9999] * 502, ["meal"] + ["shopping"] * 501)
    near, nowhere = pois.likelihoods(np.array([0, np.nan]), np.array([-179.9999, np.nan]))
    meal, shopping, school = (near[PURPOSES.index(p)] for p in ("meal", "shopping", "school"))
    assert meal > 1 > shopping > school
    assert (nowhere == 1).all()
    assert (Pois([], [], []).likelihoods(np.zeros(1), np.zeros(1)) == 1).all()


def test_place_categories_are_plain_and_reveal_nothing_sensitive():
    rows = list(csv.DictReader((ROOT / "seeds/silic_places.csv").read_text().splitlines()))
    categories = sorted(row["category"] for row in rows)
    assert all(a != b for a, b in pairwise(categories))
    assert {row["purpose"] for row in rows} <= set(PURPOSES) - {"home"}
    words = {word for category in categories for word in category.split("_")}
    assert all(word.isalpha() and word.islower() for word in words)
    assert not words & {"worship", "church", "halal", "hospital", "clinic", "pharmacy", "gay"}


def test_training_learns_a_surveys_own_habits_or_keeps_the_default():
    habits = [(7, 8, SHOP, "meal"), (10, 18, OFFICE, "recreation"), (19, 22, FRIEND, "work")]
    people = [diary([(n % 5, *habits[n % 3])], placed=False) for n in range(330)]
    visits, offsets = batch(people)
    with parallel_config("sequential"):
        model, inferred, score = fit_purposes(visits, offsets, np.arange(990) // 3, 0, MODEL)
    assert inferred.to_pylist() == visits["purpose"].to_pylist()
    assert score == {"visits": 330, "accuracy": 1, "largest_class": 0.333}
    assert model.infer(*batch([diary(shifts([0], 10, 18))]))[1].as_py() == "recreation"
    assert fit_purposes(*batch(people[:30]), np.arange(90) // 3, 0, MODEL)[0] is MODEL
