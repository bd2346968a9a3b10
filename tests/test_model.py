import json

import numpy as np
import pyarrow as pa
import pytest
from running import ROOT, query
from scipy.special import softmax

from silic.attributes.features import INFERRED_SHARE, IS_AT_HOME, TRAITS, day_features
from silic.attributes.learning import HIDDEN_SHARES
from silic.attributes.model import SHIPPED, load_model
from silic.errors import SilicError
from silic.inputs.contract import CONTEXT
from silic.settings import Settings
from silic.warehouse.build import build
from silic.warehouse.training import train

MODEL = load_model()


def typical_days(n_days):
    scaling, random = MODEL.weekday.scaling, np.random.default_rng(0)
    return {
        name: random.normal(centre, spread, n_days).astype(np.float32)
        for name, centre, spread in zip(
            scaling.features, scaling.centres, scaling.spreads, strict=True
        )
    }


def predict(features, is_weekday=None):
    n_days = len(next(iter(features.values())))
    is_weekday = np.ones(n_days, bool) if is_weekday is None else np.array(is_weekday)
    return np.hstack([*MODEL.predict_proba(features, is_weekday, np.array([0, n_days])).values()])[
        0
    ]


def test_the_shipped_model_is_small_and_has_its_card():
    assert SHIPPED.stat().st_size < 1e6
    assert MODEL.version in (ROOT / "docs/model-card.md").read_text()


def test_the_compiled_network_matches_numpy():
    features, network = typical_days(700), MODEL.weekday
    features["distance.total"][::3] = np.nan
    features["diary.linked_trips"][::5] = 1e6
    scaling = network.scaling
    raw = np.column_stack([features[name] for name in scaling.features])
    scaled = np.nan_to_num(np.clip((raw - scaling.centres) / scaling.spreads, -4, 4))
    inputs = np.column_stack([scaled, *(np.isnan(features[name]) for name in scaling.flagged)])
    hidden = np.maximum(inputs @ np.transpose(network.hidden_weights) + network.hidden_biases, 0)
    expected = (
        np.hstack([inputs, hidden]) @ np.transpose(network.output_weights) + network.output_biases
    )
    np.testing.assert_allclose(network.logits(features, np.arange(700)), expected, atol=1e-4)
    np.testing.assert_allclose(predict(features)[:2], softmax(expected.mean(axis=0)[:2]), atol=1e-5)


@pytest.mark.parametrize("group", ["reward", "mode", "distance", "urban", "housing_type"])
def test_the_model_reads_each_group_and_copes_without_it(group):
    features = typical_days(1)
    without = {n: x * np.nan if n.startswith(group + ".") else x for n, x in features.items()}
    assert predict(without).sum() == pytest.approx(4)
    assert np.abs(predict(without) - predict(features)).max() > 1e-3
    assert group == "reward" or group in HIDDEN_SHARES


def test_thirty_like_days_say_what_one_says_and_a_weekend_adds_to_it():
    day = typical_days(1)
    month = {name: values.repeat(30) for name, values in day.items()}
    np.testing.assert_allclose(predict(month), predict(day))
    assert np.abs(predict(month, [True] * 29 + [False]) - predict(day)).max() > 1e-3


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_a_day_is_scored_by_the_share_of_its_purposes_that_were_inferred(share):
    day = typical_days(1) | {INFERRED_SHARE: np.float32([share])}
    stated, inferred = (
        network.logits(day, np.arange(1))[0, -3:]
        for network in (MODEL.weekday, MODEL.inferred_weekday)
    )
    assert np.abs(stated - inferred).max() > 0.05
    expected = softmax((1 - share) * stated + share * inferred)
    np.testing.assert_allclose(predict(day)[-3:], expected, atol=1e-6)


def test_days_at_home_are_no_evidence():
    days = typical_days(3) | {IS_AT_HOME: np.float32([0, 1, 1])}
    first, rest = ({n: x[rows] for n, x in days.items()} for rows in (slice(1), slice(1, 3)))
    np.testing.assert_array_equal(predict(days, [True, True, False]), predict(first))
    shares = np.hstack([*MODEL.class_shares.values()])
    np.testing.assert_allclose(predict(rest, [True, False]), shares, atol=0.002)


def test_a_days_kind_comes_from_its_counts():
    sums = ["travel_seconds", "metres", "commute_seconds", "commute_metres", "longest_metres"]
    counts = ["n_timed_trips", "n_measured_trips", "trips_to_change_mode", "trips_by_car"]
    days = pa.record_batch(
        dict.fromkeys([*sums, *CONTEXT], pa.nulls(3, pa.int32()))
        | dict.fromkeys(counts, pa.array([0] * 3))
        | {
            "housing_type": pa.nulls(3, pa.string()),
            "activities": ["0" * 24] * 3,
            "traits": [[0.0] * len(TRAITS)] * 3,
            "n_trips": [0, 1, 5],
            "trips_to_home": [0, 1, 1],
        }
    )
    assert day_features(days)[INFERRED_SHARE].tolist() == [0, 0, 0]
    features = day_features(days.append_column("n_inferred_trips", pa.array([None, 0, 3])))
    assert features[INFERRED_SHARE].tolist() == [0, 0, 0.75]
    assert features[IS_AT_HOME].tolist() == [1, 0, 0]


def test_a_model_of_format_1_keeps_its_version_and_predictions(tmp_path):
    scaling = {"features": ["hours.work"], "centres": [1.0], "spreads": [2.0], "flagged": []}
    old = {
        "format": 1,
        "name": "old",
        "reward_mean": [0.0] * len(MODEL.reward_mean),
        "reward_sigma": 0.7,
        "transitions": ((1 - np.eye(5)) / 4).tolist(),
        "classes": {"gender": ["female", "male"]},
        "weekday": {
            "scaling": scaling,
            "hidden_weights": [[1.0]],
            "hidden_biases": [0.0],
            "output_weights": [[0.0, 0.0], [0.5, 0.25]],
            "output_biases": [0.0, 0.1],
        },
        "weekend": None,
        "card": {"weekday": {"gender": {"class_shares": [0.4, 0.6]}}},
    }
    (tmp_path / "old.json").write_text(json.dumps(old))
    model = load_model(tmp_path / "old.json")
    assert model.version == "old-47bdeb18"
    assert model.purposes == MODEL.purposes
    assert model.class_shares == {"gender": [0.4, 0.6]}
    day = {"hours.work": np.float32([3]), INFERRED_SHARE: np.float32([1])}
    predicted = model.predict_proba(day, np.array([True]), np.array([0, 1]))
    np.testing.assert_allclose(predicted["gender"][0], softmax([0, 0.85]), atol=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "upgrade silic"),
        ({"reward_mean": [0]}, "not a model"),
        ({"classes": {"gender": ["female", "male"]}}, "not a model"),
        ({"class_shares": {"gender": [1]}}, "not a model"),
        (
            {"purposes": {"network": MODEL.weekend.model_dump() | {"output_biases": []}}},
            "not a model",
        ),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, change, message):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(MODEL.model_dump() | change))
    with pytest.raises(SilicError, match=message):
        load_model(path)


def test_a_trained_model_learns_its_labels_and_serves_a_build(synthetic, tmp_path):
    # Swapped labels show that the predictions come from this training, and not the shipped model.
    rows = [line.split(",") for line in (synthetic / "labels.csv").read_text().splitlines()[1:]]
    swapped = {"employed": "Retired", "retired": "employed", "not_employed": "not_employed"}
    labels = tmp_path / "labels.csv"
    labels.write_text("person_id,employment\n" + "".join(f"{r[0]},{swapped[r[4]]}\n" for r in rows))
    inputs = {name: str(synthetic / f"{name}.csv") for name in ("trips", "persons", "zones")}
    model = train(Settings(labels=str(labels), **inputs), "mine")
    assert "housing_density.level" in model.weekday.scaling.features
    assert model.inferred_weekday
    assert sum(model.class_shares["employment"]) == pytest.approx(1, abs=0.002)
    model.save(tmp_path / "mine.json")

    database = tmp_path / "out.duckdb"
    build(Settings(database=str(database), model=str(tmp_path / "mine.json")))
    assert query(
        database,
        """select mode(predicted_employment), count(predicted_gender), min(model_version)
        from person_attributes join person_features using (person_id) where work_hours > 5""",
    ) == [("retired", 0, model.version)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("person_id,gender\nsynth1,x\n", "gender .* such as 'x'"),
        ("person_id,gender\nnobody,male\n", "no person_id in .* is a person_id in trips"),
    ],
)
def test_bad_labels_are_explained(synthetic, tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(SilicError, match=message):
        train(Settings(trips=f"{synthetic}/trips.csv", labels=f"{tmp_path}/labels.csv"), "mine")


def test_changing_a_loaded_model_changes_no_later_one():
    load_model().weekday.scaling.spreads[0] = 1e12
    assert load_model().version in (ROOT / "docs/model-card.md").read_text()
