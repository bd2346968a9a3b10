import json

import numpy as np
import pytest
from conftest import ROOT, query
from scipy.special import softmax

from silic.attributes.learning import HIDDEN_SHARES
from silic.attributes.model import SHIPPED, load_model
from silic.errors import SilicError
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


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "upgrade silic"),
        ({"reward_mean": [0]}, "not a model"),
        ({"classes": {"gender": ["female", "male"]}}, "not a model"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, change, message):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(MODEL.model_dump() | change))
    with pytest.raises(SilicError, match=message):
        load_model(path)


def test_a_model_with_other_classes_is_refused():
    with pytest.raises(SilicError, match="declares other classes"):
        MODEL.check_classes({"age_band": ["young", "old"]})


def test_a_trained_model_learns_its_labels_and_serves_a_build(synthetic, tmp_path):
    # Swapped labels show that the predictions come from this training, and not the shipped model.
    rows = [line.split(",") for line in (synthetic / "labels.csv").read_text().splitlines()[1:]]
    swapped = {"employed": "Retired", "retired": "employed", "not_employed": "not_employed"}
    labels = tmp_path / "labels.csv"
    labels.write_text("person_id,employment\n" + "".join(f"{r[0]},{swapped[r[4]]}\n" for r in rows))
    inputs = {name: str(synthetic / f"{name}.csv") for name in ("trips", "persons", "zones")}
    model = train(Settings(**inputs), str(labels), "mine")
    assert "housing_density.level" in model.weekday.scaling.features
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
        ("person_id,gender\nsynth1,x\n", "gender .* holds 'x'"),
        ("person_id,gender\nnobody,male\n", "no person_id is also in trips"),
    ],
)
def test_bad_labels_are_explained(synthetic, tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(SilicError, match=message):
        train(Settings(trips=str(synthetic / "trips.csv")), str(tmp_path / "labels.csv"), "mine")
