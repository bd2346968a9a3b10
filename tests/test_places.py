import numpy as np
import pyarrow as pa
import pytest

from silic.gps.earth import METRES_PER_DEGREE
from silic.gps.places import find_places

HOME, WORK, SHOP = 0, 6000, 2000  # metres east, on the equator


def places(*people, home=None, lon=10):
    """Each visit is (metres, hour of arrival, hour of leaving), and may add a purpose."""
    visits = [(*visit, None)[:4] for person in people for visit in person]

    def degrees(metres):
        return None if metres is None else (lon + metres / METRES_PER_DEGREE + 180) % 360 - 180

    def seconds(hour):
        return None if hour is None else int((19786 * 24 + hour) * 3600)

    columns = {
        "arrival": pa.array([seconds(visit[1]) for visit in visits], pa.int64()),
        "leaving": pa.array([seconds(visit[2]) for visit in visits], pa.int64()),
        "lat": pa.array([0.0] * len(visits)),
        "lon": pa.array([degrees(visit[0]) for visit in visits], pa.float64()),
        "purpose": pa.array([visit[3] for visit in visits], pa.string()),
        "home_lat": pa.array([0.0] * len(visits)),
        "home_lon": pa.array([degrees(home)] * len(visits), pa.float64()),
    }
    return find_places(pa.record_batch(columns), np.cumsum([0, *map(len, people)]))


def home_metres(found):
    return (found.home_lon[0] - 10) * METRES_PER_DEGREE


def shifts(start, hours, n_days):
    """A week from Monday, with work on its first days."""
    visits, back = [], 0 if start < 12 else 10
    for day in range(n_days):
        begins = start + 24 * day
        visits += [(HOME, back, begins - 0.5), (WORK, begins, begins + hours)]
        back = begins + hours + 0.5
    return [*visits, (HOME, back, 168)]


DAY = [(HOME, None, 8), (WORK, 8.5, 17), (SHOP, 17.2, 18), (HOME + 40, 18.2, None)]


def test_one_day_of_trips():
    found = places(DAY)
    assert found.place.tolist() == [1, 2, 3, 1]
    assert found.is_home.tolist() == [True, False, False, True]
    assert home_metres(found) == pytest.approx(20, abs=10)


@pytest.mark.parametrize("pattern", [(9, 8, 5), (7, 13, 5), (22, 8, 5), (22, 8, 6), (19, 12, 4)])
def test_home_is_not_the_workplace_on_any_shift(pattern):
    assert home_metres(places(shifts(*pattern))) == pytest.approx(HOME, abs=1)


@pytest.mark.parametrize(("start", "hours", "days"), [(21, 10, range(5)), (18, 12.5, range(13))])
def test_long_nights_at_work_do_not_make_it_home(start, hours, days):
    visits, back = [], start - 4
    for begins in (start + 24 * day for day in days if day != 6):
        visits += [(HOME, back, begins - 0.5), (WORK, begins, begins + hours)]
        back = begins + hours + 0.5
    assert home_metres(places([*visits, (HOME, back, back + 4)])) == pytest.approx(HOME, abs=1)


def test_one_day_of_a_night_worker():
    found = places([(WORK, None, 6), (HOME, 6.5, 21.5), (WORK, 22, None)])
    assert found.is_home.tolist() == [False, True, False]


def test_a_phone_that_is_silent_from_evening_until_work():
    day = [(WORK, 9, 17), (HOME, 18, 22)]
    visits = [(x, start + 24 * n, end + 24 * n) for n in range(3) for x, start, end in day]
    assert places(visits).is_home.tolist() == [False, True] * 3


@pytest.mark.parametrize(
    "visits",
    [[(SHOP, 12, 12.5)], [(WORK, 9, 17), (WORK, 33, 41)], [(HOME, None, None)], [(None, 0, 24)]],
)
def test_no_home_without_evidence(visits):
    found = places(visits)
    assert not found.is_home.any()
    assert np.isnan([found.home_lat, found.home_lon]).all()


def test_stated_purposes_win():
    found = places([(HOME, None, 8), (SHOP, 9, 10, "home"), (SHOP, 11, 12, "meal"), (SHOP, 13, 14)])
    assert found.is_home.tolist() == [False, True, False, True]
    found = places(
        [(WORK, None, 6), (HOME, 7, 15), (WORK, 16, None, "work"), (None, 40, 41, "home")]
    )
    assert found.is_home.tolist() == [False, True, False, True]
    assert found.place.tolist() == [1, 2, 1, 0]


def test_a_stated_home_wins_only_near_a_visited_place():
    found = places(DAY, home=SHOP + 200)
    assert found.is_home.tolist() == [False, False, True, False]
    assert home_metres(found) == pytest.approx(SHOP + 200)
    assert places(DAY, home=90_000).is_home.tolist() == [True, False, False, True]


def test_a_street_of_50000_stays_does_not_chain():
    metres = np.arange(50_000) * 40
    place = places([(x, n, n + 0.5) for n, x in enumerate(metres)]).place
    assert np.bincount(place).max() * 40 <= 300
    assert set(np.diff(place)) == {0, 1}


def test_a_home_on_the_antimeridian():
    found = places([(-30, None, 8), (WORK, 9, 17), (30, 18, None)], lon=180)
    assert found.place.tolist() == [1, 2, 1]
    assert abs(found.home_lon[0]) == pytest.approx(180, abs=1e-3)


def test_people_are_independent():
    people = [DAY, [(SHOP, 12, 20)], shifts(22, 8, 5)] * 400
    alone = [places(person) for person in people[:3]] * 400
    for together, *apart in zip(places(*people), *alone, strict=True):
        np.testing.assert_array_equal(together, np.concatenate(apart))


def test_an_unfinished_diary_began_at_home():
    found = places([(HOME, None, 6), (WORK, 6.5, 15), (SHOP, 15.5, None)])
    assert found.is_home.tolist() == [True, False, False]
