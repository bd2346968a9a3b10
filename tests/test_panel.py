import numpy as np
import pytest
from pydantic import ValidationError

from silic.panel import refinement
from silic.panel.census import apply_prior
from silic.panel.people import People, household_folds
from silic.panel.refinement import Refinement, fit
from silic.panel.softmax import softmax

CLASSES = {"income": ["low", "middle", "high"]}
BASE = {"income": [1 / 3] * 3}


def draw(chances, random):
    return (random.random((len(chances), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)


def make_people(n, seed=0):
    """The embedded model knows feature 0. Feature 1 and living alone matter too."""
    random = np.random.default_rng(seed)
    household = np.sort(random.integers(n, size=n))
    alone = np.bincount(household)[household] == 1
    x = random.normal(size=(12, n)).astype(np.float32)
    known, rest = np.outer(x[0], [-1, 0, 1]), np.outer(x[1] - 1.5 * alone + 0.5, [-1, 0, 1])
    return People(
        profile={f"weekday.x{k}": values for k, values in enumerate(x)},
        probabilities={"income": softmax(0.8 * known)},
        llm_probabilities={},
        zone_shares={},
        household=household,
        weight=np.ones(n),
        labels={"income": draw(softmax(known + rest), random)},
        is_panel=np.zeros(n, bool),
        has_household_id=np.ones(n, bool),
    )


def skill(chances, people):
    labels = people.labels["income"]
    shares = np.bincount(labels) / len(labels)
    loss = np.log(chances["income"][np.arange(len(labels)), labels]).mean()
    return 1 - loss / (shares @ np.log(shares))


def with_answers(people, accuracy, seed=0):
    random = np.random.default_rng(seed)
    labels = people.labels["income"]
    said = np.where(
        random.random(len(labels)) < accuracy, labels, random.integers(3, size=len(labels))
    )
    return people._replace(llm_probabilities={"income": np.eye(3)[said]})


@pytest.fixture(scope="module")
def others():
    return make_people(3000, seed=99)


@pytest.fixture(scope="module")
def refined():
    return fit(make_people(2000), CLASSES, BASE, 0)[0]


def test_thousands_of_labels_make_it_much_better(refined, others):
    assert skill(refined.predict(others), others) > skill(others.probabilities, others) + 0.15


def test_twenty_labels_do_not_make_it_worse(others):
    fits = [fit(make_people(20, seed), CLASSES, BASE, 0)[0] for seed in range(8)]
    mean = np.mean([skill(own.predict(others), others) for own in fits])
    assert mean >= skill(others.probabilities, others) - 0.003


def test_shuffled_labels_have_no_skill():
    # A household shares its label and its many features, so any leak is easy to memorise.
    random = np.random.default_rng(0)
    people = make_people(400)
    x = random.normal(size=(100, 400)).astype(np.float32)[:, people.household]
    people = people._replace(
        profile={f"urban.x{k}": values for k, values in enumerate(x)},
        labels={"income": random.integers(3, size=400)[people.household]},
    )
    learned, unseen = fit(people, CLASSES, BASE, 0)
    assert skill(learned.predict(people), people) > 0.2
    assert -0.2 < skill(unseen, people) < 0.02


def test_a_households_labels_never_reach_its_own_predictions():
    people = with_answers(make_people(300), 0.8)
    own = household_folds(people.household, 0) == 2
    labels = people.labels["income"]
    changed = people._replace(labels={"income": np.where(own, (labels + 1) % 3, labels)})
    before, after = (fit(x, CLASSES, BASE, 0)[1]["income"] for x in (people, changed))
    np.testing.assert_array_equal(before[own], after[own])
    assert np.abs(before - after)[~own].max() > 0.05


def test_row_order_changes_nothing():
    people = make_people(200)
    people.labels["income"][::3] = -1
    order = np.random.default_rng(0).permutation(200)
    first, unseen = fit(people, CLASSES, BASE, 0)
    second, shuffled = fit(people.take(order), CLASSES, BASE, 0)
    assert first == second
    np.testing.assert_array_equal(unseen["income"][order], shuffled["income"])
    np.testing.assert_allclose(unseen["income"].sum(axis=1), 1)


def test_batches_keep_households_whole(refined, others, monkeypatch):
    whole = refined.predict(others)["income"]
    order = np.random.default_rng(0).permutation(len(whole))
    monkeypatch.setattr(refinement, "_BATCH", 100)
    np.testing.assert_allclose(
        refined.predict(others.take(order))["income"], whole[order], atol=1e-5
    )
    assert refined.predict(others.take(slice(0)))["income"].shape == (0, 3)


@pytest.mark.parametrize("n_households", [1, 2])
def test_a_few_households_barely_move_it_and_are_not_saved(n_households, others):
    people = make_people(100)
    people = people.take(np.isin(people.household, np.unique(people.household)[:n_households]))
    learned, unseen = fit(people, CLASSES, BASE, 0)
    assert learned.scaling.features == []
    np.testing.assert_allclose(unseen["income"], people.probabilities["income"], atol=0.1)
    predicted = learned.predict(others)["income"]
    np.testing.assert_allclose(predicted, others.probabilities["income"], atol=0.1)


def test_one_label_among_many_people_saves_no_profile():
    people = make_people(100)
    people.labels["income"][1:] = -1
    head = fit(people, CLASSES, BASE, 0)[0].learned["income"].in_household
    assert not np.any(head.coefficients[2:])


def test_a_class_with_no_example_stays_possible():
    people = make_people(200)
    people.labels["income"][people.labels["income"] == 1] = -1
    middle = fit(people, CLASSES, BASE, 0)[1]["income"][:, 1]
    assert middle.min() > 0
    assert middle.mean() < 0.15


def test_an_attribute_with_no_labels_gets_the_embedded_model_and_the_zone():
    people = make_people(50)._replace(
        labels={}, zone_shares={"income": np.tile([0.7, 0.2, 0.1], (50, 1))}
    )
    learned, unseen = fit(people, CLASSES | {"pets": ["no", "yes"]}, BASE, 0)
    expected = apply_prior(
        people.probabilities["income"], people.zone_shares["income"], BASE["income"]
    )
    for predicted in (unseen, learned.predict(people)):
        np.testing.assert_allclose(predicted["income"], expected)
        assert np.isnan(predicted["pets"]).all()


def test_an_added_attribute_is_learned_from_labels_alone():
    people = make_people(600)
    cars = (people.profile["weekday.x5"] > -0.8).astype(int)
    _, unseen = fit(people._replace(labels={"cars": cars}), {"cars": ["no", "yes"]}, {}, 0)
    assert (unseen["cars"].argmax(axis=1) == cars).mean() > 0.9
    assert unseen["cars"][:, 1].mean() == pytest.approx(cars.mean(), abs=0.02)


@pytest.mark.parametrize("flags", [None, np.zeros(3000, bool)])
def test_people_without_household_ids_are_not_taken_to_live_alone(refined, others, flags):
    predicted = refined.predict(others._replace(household=np.arange(3000), has_household_id=flags))
    shares = np.bincount(others.labels["income"]) / 3000
    np.testing.assert_allclose(predicted["income"].mean(axis=0), shares, atol=0.03)


def test_a_saved_refinement_works_where_columns_are_missing(refined, others):
    saved = Refinement.model_validate_json(refined.model_dump_json())
    assert saved == refined
    fewer = others._replace(profile={"weekday.x1": others.profile["weekday.x1"]})
    assert skill(saved.predict(fewer), others) > skill(others.probabilities, others) + 0.1


def test_a_damaged_refinement_is_refused(refined):
    contents = refined.model_dump()
    contents["scaling"]["spreads"].pop()
    with pytest.raises(ValidationError, match="does not fit together"):
        Refinement.model_validate(contents)


def test_a_useless_or_constant_llm_gets_no_weight():
    people = make_people(300)
    constant = people._replace(llm_probabilities={"income": np.tile([1.0, 0, 0], (300, 1))})
    expected = fit(people, CLASSES, BASE, 0)[1]["income"]
    for asked in (constant, with_answers(people, 0)):
        learned, unseen = fit(asked, CLASSES, BASE, 0)
        assert learned.learned["income"].llm is None
        np.testing.assert_array_equal(unseen["income"], expected)


def test_a_good_llm_is_calibrated_and_helps_only_those_asked(others):
    learned, _ = fit(with_answers(make_people(500), 0.85), CLASSES, BASE, 0)
    asked = with_answers(others, 0.85)
    predicted = learned.predict(asked)
    assert skill(predicted, others) > skill(learned.predict(others), others) + 0.3
    is_right = predicted["income"].argmax(axis=1) == others.labels["income"]
    assert predicted["income"].max(axis=1).mean() == pytest.approx(is_right.mean(), abs=0.04)
    asked.llm_probabilities["income"][::2] = np.nan
    np.testing.assert_array_equal(
        learned.predict(asked)["income"][::2], learned.predict(others)["income"][::2]
    )


def test_a_separate_surveys_class_mix_does_not_become_the_main_peoples():
    people = make_people(3000)
    is_panel = people.household % 5 > 0
    people = people._replace(is_panel=is_panel)
    people.labels["income"][
        is_panel & (people.labels["income"] == 0) & (people.household % 3 > 0)
    ] = -1
    unseen = fit(people, CLASSES, BASE, 0)[1]["income"]
    shares = np.bincount(people.labels["income"][~is_panel]) / (~is_panel).sum()
    np.testing.assert_allclose(unseen[~is_panel].mean(axis=0), shares, atol=0.02)


@pytest.mark.parametrize(
    ("learned_with", "used_with"), [(True, True), (True, False), (False, True)]
)
def test_the_local_mix_counts_once_whether_it_comes_from_labels_or_census(learned_with, used_with):
    mix = np.array([0.7, 0.2, 0.1])
    plain = make_people(1500)._replace(
        probabilities={"income": np.full((1500, 3), 1 / 3)},
        labels={"income": draw(np.tile(mix, (1500, 1)), np.random.default_rng(1))},
    )
    zoned = plain._replace(zone_shares={"income": np.tile(mix, (1500, 1))})
    learned, _ = fit(zoned if learned_with else plain, CLASSES, BASE, 0)
    predicted = learned.predict(zoned if used_with else plain)["income"]
    np.testing.assert_allclose(predicted.mean(axis=0), mix, atol=0.03)
