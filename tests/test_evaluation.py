"""The metrics, the baselines and the paper's tables."""

import csv

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics as peer

from silic.evaluation import baselines
from silic.evaluation.experiments import evaluate
from silic.evaluation.metrics import metrics, score
from silic.evaluation.paper import write_paper
from silic.evaluation.rows import context_rows, filter_rows, published, reward_rows
from silic.evaluation.summary import summary
from silic.panel.people import household_folds

GENDER = {"gender": ["female", "male"]}


@pytest.fixture
def only_svm(monkeypatch):
    """As without the extra, and with short curves."""
    monkeypatch.setattr(baselines, "find_spec", lambda name: None)
    for module in ("experiments", "paper"):
        monkeypatch.setattr(f"silic.evaluation.{module}.PERCENTS", (40, 100))


def sample(n, n_noise=4):
    random = np.random.default_rng(0)
    labels = random.integers(2, size=n)
    columns = {f"noise_{k}": random.normal(size=n) for k in range(n_noise)} | {
        "person_id": [f"p{number}" for number in range(n)],
        "work_hours": pa.array(2.0 * labels + random.normal(size=n), mask=np.arange(n) % 9 == 8),
        "urban": np.arange(n) % 4 > 0,
        "housing_type": random.choice(["detached", "apartment"], n),
        "network_density": pa.nulls(n, pa.float64()),
    }
    return pa.table(columns), labels


def overall(rows, metric):
    return {row["method"]: row for row in rows.to_pylist() if row["metric"] == metric}


@pytest.mark.parametrize("has_ties", [False, True])
def test_metrics_match_scikit_learn_on_a_resample(has_ties):
    random = np.random.default_rng(0)
    chances = random.dirichlet([1, 2, 3], 300)[np.arange(300) % (30 if has_ties else 300)]
    labels = (random.random((300, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    shares, counts = np.tile([0.2, 0.3, 0.5], (300, 1)), random.poisson(1, 300)
    ours = metrics(labels, chances, shares, counts[None].astype(float))
    labels, chances, shares = (np.repeat(own, counts, axis=0) for own in (labels, chances, shares))
    guesses, loss = chances.argmax(axis=1), peer.log_loss(labels, chances)
    gaps = [np.bincount((p * 10).astype(int), p - (labels == k)) for k, p in enumerate(chances.T)]
    expected = {
        ("accuracy", None): peer.accuracy_score(labels, guesses),
        ("weighted_f1", None): peer.f1_score(labels, guesses, average="weighted"),
        ("macro_f1", None): peer.f1_score(labels, guesses, average="macro"),
        ("auc", None): peer.roc_auc_score(labels, chances, multi_class="ovr"),
        ("log_loss", None): loss,
        ("skill", None): 1 - loss / peer.log_loss(labels, shares),
        ("calibration_error", None): np.abs(np.concatenate(gaps)).sum() / 3 / len(labels),
    }
    by_class = peer.precision_recall_fscore_support(labels, guesses)
    for name, values in zip(("precision", "recall", "f1"), by_class[:3], strict=True):
        expected |= {(name, k): value for k, value in enumerate(values)}
    assert {key: value[0] for key, value in ours.items()} == pytest.approx(expected)


def test_intervals_count_households_not_people():
    labels, chances = np.arange(400) // 4 % 2, np.tile([0.6, 0.4], (400, 1))
    for households, count in ((np.arange(400), 400), (np.arange(400) // 4, 100)):
        own = score(labels, chances, chances, households, 0)["accuracy", None]
        assert own.upper - own.lower == pytest.approx(1.96 / count**0.5, rel=0.12)


def test_every_learner_finds_a_signal_and_writes_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    features, labels = sample(200)
    rows, _ = evaluate(features, GENDER, {"gender": labels}, np.arange(200), {})
    skill = overall(rows, "skill")
    assert skill.pop("largest_class")["value"] == 0
    assert list(skill) == baselines.installed_learners()
    assert all(row["value"] > 0.2 and row["lower"] > 0 for row in skill.values())
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("only_svm")
def test_neither_feature_selection_nor_households_leak():
    features, labels = sample(100, n_noise=500)
    twice = np.arange(200) // 2
    shuffled = {"gender": np.random.default_rng(1).permutation(labels)[twice]}
    rows, lacking = evaluate(features.take(twice), GENDER, shuffled, twice, {})
    assert overall(rows, "skill")["svm"]["value"] < 0.05
    assert [line.split()[0] for line in lacking] == ["XGBoost", "CatBoost"]


@pytest.mark.usefixtures("only_svm")
@pytest.mark.parametrize("n", [0, 1, 2, 7])
@pytest.mark.parametrize("paper", [False, True])
def test_tiny_panels_and_classes_with_no_example(n, paper, tmp_path):
    classes = {"age_band": ["young", "old", "ancient"], "pets": ["no", "yes"]}
    labels = {"age_band": np.arange(n) % 2}
    rows, lacking = evaluate(sample(n)[0], classes, labels, np.arange(n), {}, paper=paper)
    assert "pets" in lacking[-1]
    assert bool(len(rows)) == (n >= 2)
    for row in rows.to_pylist():
        assert row["published"] is None
        if (row["class"], row["metric"]) == ("ancient", "recall"):
            assert (row["value"], row["n"]) == (None, 0)
    assert summary(rows)
    assert write_paper(rows, lacking, tmp_path)


def test_the_split_has_the_papers_size_and_keeps_households_whole():
    assert (household_folds(np.arange(617), 0) == 0).sum() == 124
    is_test = household_folds(np.arange(100) // 2, 3) == 0
    assert (is_test[::2] == is_test[1::2]).all()


@pytest.mark.usefixtures("only_svm")
def test_the_papers_tables_set_our_values_beside_the_published(tmp_path):
    features, labels = sample(100)
    answers, is_test = np.eye(2)[labels], household_folds(np.arange(100), 0) == 0
    answers[np.flatnonzero(is_test)[:5]] = np.nan
    ready = {"llm_ccr": {"gender": answers}}
    rows, lacking = evaluate(features, GENDER, {"gender": labels}, np.arange(100), ready, 0, True)
    assert [row["n"] for row in overall(rows, "accuracy").values()] == [20, 20, 15]
    assert "llm_ccr              15     1.000" in summary(rows)
    others = [
        reward_rows({"no_guidance": (np.array([0.2, 0.4, np.nan]), np.array([0.5, 0.7, 0.1]))}),
        context_rows(features),
        filter_rows([("Everyone", 200, 3000), ("Two days", 100, 2000)]),
    ]
    paths = write_paper(pa.concat_tables([rows, *others]), lacking, tmp_path)
    page = paths[0].read_text()
    for line in (
        "| IRL + CCR (SILIC) | all | 1.000 (0.855) | 1.000 (0.853) |",
        "| IRL + CoT | gender | - (0.766) | - (0.766) |",
        "| Random start, gradient ascent | 0.300 (0.594) | 0.600 (0.722) |",
        "| urban | all | 0.750 (0.987) |",
        "| Everyone | 200 | 3,000 |\n| Two days | 100 (617) | 2,000 (11,964) |",
        "- XGBoost is not installed",
        "- Figure 4: age_band has no value",
    ):
        assert line in page
    assert (tmp_path / "figure_3.png").read_bytes().startswith(b"\x89PNG")
    with (tmp_path / "table_7.csv").open() as file:
        ours = [line for line in csv.DictReader(file) if line["method"] == "llm_ccr"]
    assert [(line["class"], line["published"]) for line in ours] == [("", "0.952"), ("", "0.943")]


def test_published_f1_agrees_with_published_precision_and_recall():
    values = published()
    for key in (key for key in values if key[-1] == "f1"):
        precision, recall = (values[*key[:-1], name] for name in ("precision", "recall"))
        f1 = 2 * precision * recall / max(precision + recall, 1e-9)
        assert values[key] == pytest.approx(f1, abs=0.002), key
