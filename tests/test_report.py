"""The report, from a small database with the tables of a build."""

import json
import re
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pytest
import shapely

from silic.attributes.model import load_model
from silic.errors import SilicError
from silic.inputs.contract import CONTEXT
from silic.planning.estimates import travel_by_group, zone_demographics
from silic.report import maps, render
from silic.report.measuring import without_small
from silic.report.reading import read_facts
from silic.report.verdicts import SHIPPED_AUC, judge

CLASSES = {"age_band": ["18-44", "45-64", "65+"], "pet": ["<b>cat", "dog's"]}
COLUMNS = [
    "p_age_band_18_44",
    "p_age_band_45_64",
    "p_age_band_65_plus",
    "p_pet__b_cat",
    "p_pet_dog_s",
]
WORKDAY, SCHOOLDAY = ("0" * 8 + code * 9 + "0" * 7 for code in "12")


def built(n=200, n_labelled=0, method="survey", n_days=3, **build):
    """Ages are predicted well and pets not at all. Zone a has 5 people, b 40 and c the rest."""
    number = np.arange(n)
    ids, age, pet = [f"someone{k}" for k in number], number % 3, number // 3 % 2
    guess = np.where(number % 20, age, 0)
    chances = np.column_stack([0.1 + 0.7 * np.eye(3)[guess], np.full((n, 2), 0.5)])
    labels = np.where((number < n_labelled)[:, None], np.column_stack([age, pet]), -1)
    people = pa.table(
        {
            "zone_id": np.select([number < 5, number < 45], ["a", "b"], "c"),
            "household": number,
            "weight": np.ones(n),
            "n_days": np.full(n, n_days),
            "probabilities": chances.tolist(),
            "labels": labels.tolist(),
        }
    )
    trips = {"mode": "car", "purpose": "work", "hour": 8, "n_trips": 6, "miles": 30.0}
    trips = pa.Table.from_pylist([trips | {"person": k} for k in range(n)]).to_batches()
    build = {
        "silic_version": "1",
        "model_version": "m",
        "settings": "{}",
        "classes": json.dumps(CLASSES),
        "n_people": n,
        "n_trips": 6 * n,
        "n_inferred_trips": 0,
        "warnings": None,
    } | build
    same = {"person_id": ids, "n_days": [n_days] * n}
    tables = {
        "silic_build": pa.Table.from_pylist([build]),
        "person_attributes": same
        | {"status": ["ok"] * n, "method": [method] * n}
        | dict(zip(COLUMNS, chances.T, strict=True)),
        "person_features": same
        | {"mean_trip_miles": [5.0] * n}
        | dict.fromkeys(CONTEXT, pa.nulls(n, pa.float64())),
        "person_rewards": same
        | {"reward_model": ["hourly"] * n, "theta": [load_model().prior.mean] * n},
        "activity_days": same
        | {"day": number, "activities": np.where(number < 4, SCHOOLDAY, WORKDAY)},
        "input_problems": {
            "input": ["trips"] * 37,
            "reason": ["unknown_mode"] * 37,
            "action": ["kept"] * 37,
            "id": [ids[0]] * 37,
        },
        "int_silic__labels": pa.table(
            {"person_id": ids}
            | {
                name: np.array(CLASSES[name])[own]
                for name, own in (("age_band", age), ("pet", pet))
            }
        ).slice(0, n_labelled),
        "int_silic__zone_shapes": {
            "zone_id": ["a", "b", "c", "c", "lake"],
            "polygon": [shapely.box(x, 0, x + 1, 1).wkb for x in (0, 1, 3, 4, 2)],
        },
        "zone_demographics": zone_demographics(people, CLASSES),
        "travel_by_group": travel_by_group(people, trips, CLASSES, {"mode", "distance"}),
    }
    connection = duckdb.connect()
    for name, table in tables.items():
        connection.from_arrow(pa.table(table)).create(name)
    return connection


@pytest.fixture(scope="module")
def facts():
    return read_facts(built(n_labelled=120, warnings="Mind <script>this</script>"))


def test_the_page_is_self_contained_and_names_nobody(facts):
    page = render(facts)
    assert not re.search(r"someone\d|https?:|src=|href=\"[^#]|<script|<b>cat", page)
    assert 'role="alert"><b>Warning.</b> Mind &lt;script&gt;' in page
    assert "&lt;b&gt;cat" in page
    assert "2 of 3 zones have hidden shares" in page


def test_labels_decide_the_verdicts(facts):
    assert [judge(facts, name).grade for name in CLASSES] == ["good", "poor"]
    assert facts.measured["age_band"].accuracy == pytest.approx(116 / 120)


def test_small_groups_are_left_out(facts):
    own = facts.measured["age_band"]
    assert own.confusion == [[None] * 3] * 3
    assert np.ravel(own.reliability[0]) == pytest.approx([0.1, 0, 0.8, 40 / 44])
    assert [activity.name for activity in facts.activities] == ["home", "work"]
    assert [count.n for count in facts.problems] == [None]


def test_activity_is_a_share_of_people(facts):
    home, work = facts.activities
    assert (home.observed[3], work.observed[12]) == pytest.approx((1, 0.98))
    assert home.fitted[0] == pytest.approx(1)
    assert 0 < work.fitted[12] < 0.98


def test_the_map_joins_pooled_zones_and_tells_hidden_from_empty(facts):
    outlines = maps.outlines(facts.shapes, {"a", "b", "c"})
    assert (outlines.width, outlines.paths["c"].count("M")) == (1000, 1)
    fills = maps.shade(outlines, [row for row in facts.shares if row["class"] == "65+"]).fills
    assert fills == {maps.HIDDEN: [0, 1], maps.COLOURS[2]: [2], maps.EMPTY: [3]}


@pytest.mark.parametrize(
    ("changes", "grade", "auc"),
    [
        ({"n_labelled": 20}, "fair", 0.807),
        ({"n_days": 1}, "fair", 0.737),
        ({"n_inferred_trips": 300}, "weak", 0.688),
        ({"method": "llm"}, "unmeasured", None),
    ],
)
def test_without_enough_labels_the_model_card_decides(changes, grade, auc):
    facts = read_facts(built(60, **changes))
    verdict = judge(facts, "age_band")
    assert (verdict.grade, verdict.auc) == (grade, auc)
    assert judge(facts, "pet").grade == "unmeasured"
    assert verdict.advice in render(facts)


def test_the_figures_are_those_of_the_manual():
    card = (Path(__file__).parents[1] / "docs/accuracy.md").read_text(encoding="utf-8")
    for aucs in SHIPPED_AUC.values():
        assert " | ".join(f"{auc:.3f}" for auc in aucs) in card


def test_a_handful_of_people_shows_no_figure():
    page = render(read_facts(built(6, n_labelled=6)))
    assert "every figure is hidden" in page
    assert "<svg viewBox" not in page
    assert not re.search(r"<b>\d+%", page)


def test_a_database_without_a_build_says_what_to_do():
    with pytest.raises(SilicError, match="Run silic run"):
        read_facts(duckdb.connect())


def test_a_hidden_count_does_not_follow_from_the_total():
    assert without_small([719, 14, 1]) == [719, None, None]
    assert without_small([29, 44, 5, 4]) == [None, 44, None, None]
    assert without_small([29, 44, 6, 5]) == [29, 44, None, None]
    assert without_small([29, 44]) == [29, 44]
