"""Builds with labels and census shares. Synthetic people test the wiring, not accuracy."""

import shutil

import duckdb
import pytest
from running import command, dbt_arguments, query
from scripted import step_of

from silic import simulator
from silic.settings import Settings
from silic.warehouse.build import build
from silic.warehouse.commands import evaluate, write_report
from silic.warehouse.estimating import estimate

CHANCES = "select columns('^p_'), method from person_attributes where {} order by person_id"
NUMBER = "cast(substr(person_id, 6) as int)"
HOMES = {"home": ["house", "flat"]}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Half of 300 people have labels, with an attribute that their context gives away."""
    folder = tmp_path_factory.mktemp("labels")
    simulator.write(folder, simulator.simulate(300, 3, seed=4), "csv")
    duckdb.execute(f"""
        copy (
            select labels.*, if(housing_type = 'apartment', 'Flat', 'house') as home
            from '{folder}/labels.csv' as labels join '{folder}/persons.csv' using (person_id)
            where {NUMBER} <= 150
        ) to '{folder}/half.csv';
        copy (
            select zone_id, 'gender' as attribute, class, share
            from '{folder}/zones.csv', (values ('female', 90), ('male', 10)) as t (class, share)
        ) to '{folder}/shares.csv';
        copy (select *, 'city' as area, 1000 as adult_population from '{folder}/zones.csv')
        to '{folder}/areas.csv';
        copy (select * exclude (weight) from '{folder}/persons.csv') to '{folder}/unweighted.csv';
    """)
    return folder


def settings(folder, inputs, **more):
    files = {name: str(inputs / f"{name}.csv") for name in ("trips", "persons", "zones")}
    return Settings(database=str(folder / "out.duckdb"), **files | more)


@pytest.fixture(scope="module")
def refined(inputs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("refined")
    options = {"labels": str(inputs / "half.csv"), "save_model": str(folder / "mine.json")}
    build(settings(folder, inputs, attributes=HOMES, **options))
    return folder / "out.duckdb"


def test_labels_refine_everybody_and_teach_a_new_attribute(refined):
    [(method, right)] = query(
        refined,
        """select method, avg(((predicted_home = 'flat') = (housing_type = 'apartment'))::int)
        from person_attributes group by 1""",
    )
    assert (method, right > 0.9) == ("panel", True)
    overall = "select distinct basis from zone_demographics where zone_id is null"
    assert query(refined, overall) == [("labels",)]


def test_a_households_own_labels_do_not_reach_its_predictions(inputs, refined, tmp_path):
    shutil.copy(refined, tmp_path)
    lines = (inputs / "half.csv").read_text().splitlines()
    lines = [
        x.replace("male", "Z").replace("feZ", "male").replace("Z", "female")
        if x.startswith("synth1,")
        else x
        for x in lines
    ]
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    build(settings(tmp_path, inputs, attributes=HOMES, labels=str(tmp_path / "labels.csv")))
    for people, is_same in ((f"{NUMBER} <= 2", True), (f"{NUMBER} > 150", False)):
        after, before = (
            query(d, CHANCES.format(people)) for d in (tmp_path / "out.duckdb", refined)
        )
        assert (after == before) == is_same


def test_a_saved_model_gives_the_same_without_the_labels(inputs, refined, tmp_path):
    build(settings(tmp_path, inputs, model=str(refined.with_name("mine.json"))))
    unlabelled = CHANCES.format(f"{NUMBER} > 150")
    for after, before in zip(
        query(tmp_path / "out.duckdb", unlabelled), query(refined, unlabelled), strict=True
    ):
        assert after == pytest.approx(before)


def test_a_separate_survey_trains_and_is_in_no_mart(inputs, tmp_path):
    simulator.write(tmp_path, simulator.simulate(30, 3, seed=9, ping_seconds=300), "csv")
    points = {"trips": None, "points": str(tmp_path / "points.csv")}
    survey = {"panel_trips": "trips", "panel_persons": "persons", "labels": "half"}
    survey = {name: str(inputs / f"{file}.csv") for name, file in survey.items()}
    build(settings(tmp_path, tmp_path, attributes=HOMES, min_days=2, **survey | points))
    database = tmp_path / "out.duckdb"
    told = "select distinct dest_purpose, mode from int_silic__legs where person_id like ' %'"
    assert set(query(database, told)) == {("home", None), (None, None)}
    assert query(
        database, "select method, count(p_home_flat) from person_attributes group by 1"
    ) == [("panel", 30)]
    for mart in ("trips_enriched", "person_rewards", "person_features", "activity_days"):
        assert query(database, f"select count(distinct person_id) from {mart}") == [(30,)]
    overall = "select distinct basis, n_people from zone_demographics where zone_id is null"
    assert query(database, overall) == [("model", 30)]


def test_the_census_sets_the_prior_and_the_weights(inputs, tmp_path):
    files = {"persons": "unweighted", "zones": "areas", "zone_shares": "shares"}
    files = {name: str(inputs / f"{file}.csv") for name, file in files.items()}
    build(settings(tmp_path, inputs, report_zone="area", rake=True, **files))
    rows = query(
        tmp_path / "out.duckdb",
        "select zone_id, estimate, adults from zone_demographics where class = 'female' order by 1",
    )
    assert [zone for zone, *_ in rows] == ["city", None]
    assert rows[0][1] == pytest.approx(0.9, abs=0.03)
    assert rows[0][2] == pytest.approx(rows[0][1] * 12 * 1000)


def test_a_class_with_no_row_has_no_share_only_if_the_rest_make_the_whole(inputs, tmp_path):
    zones = [zone for (zone,) in duckdb.sql(f"select zone_id from '{inputs}/zones.csv'").fetchall()]
    shares = [(0.5, 0.3), (500, 300), (0.6, 0.4), (60, 40), (0.4, 0.2, 0.1)]
    lines = [
        f"{zone},age_band,{band},{share}\n"
        for zone, own in zip(zones, shares, strict=False)
        for band, share in zip(("18-44", "45-64", "65+"), own, strict=False)
    ]
    lines += [f"{zones[4]},age_band,{band},0.3\n" for band in ("Total", "under 18", "5-17")]
    (tmp_path / "shares.csv").write_text("zone_id,attribute,class,share\n" + "".join(lines))
    build(settings(tmp_path, inputs, zone_shares=str(tmp_path / "shares.csv")))
    listed = "select distinct id from input_problems where reason = 'incomplete_shares'"
    assert {zone for (zone,) in query(tmp_path / "out.duckdb", listed)} == set(zones[:2])


def test_the_selector_evaluates_and_a_later_build_keeps_the_scores(inputs, refined, tmp_path):
    shutil.copy(refined, tmp_path)
    own = settings(tmp_path, inputs, labels=str(inputs / "half.csv"))
    arguments = dbt_arguments(tmp_path, **own.model_dump(exclude_unset=True))
    result = command(*arguments, "--selector", "evaluate")
    assert result.returncode == 0, result.stdout
    skill = (
        "select method, value from evaluation where attribute = 'employment' and metric = 'skill'"
    )
    scores = dict(query(own.database, skill))
    assert scores["panel"] > 0.2 > scores["largest_class"] == 0
    assert {"svm", "survey", "survey_no_reward", "panel_no_reward"} < set(scores)
    build(own)
    assert dict(query(own.database, skill)) == scores


def test_the_papers_experiments_run_within_their_estimate(inputs, server, tmp_path):
    options = {"preset": "paper", "max_iterations": 2, "llm_model": "m", "llm_sample": 20}
    own = settings(tmp_path, inputs, labels=str(inputs / "half.csv"), evaluate=True, **options)
    [total] = [line.split() for line in estimate(own).splitlines() if line.startswith("total")]
    evaluate(own, tmp_path / "paper", lambda _: None)
    assert 20 * 7 < len(server.requests) <= int(total[1]) < 1.1 * len(server.requests)
    assert {*map(step_of, server.requests)} == {"weights", "directions", "attributes"}
    methods = {method for (method,) in query(own.database, "select method from evaluation")}
    assert {f"llm_{name}" for name in ("ccr", "cot", "plain", "features", "diary")} < methods
    assert {"no_guidance", "llm_init", "llm_updates", "llm_init_and_updates"} < methods
    assert query(own.database, "select distinct method from person_attributes order by 1") == [
        ("llm",),
        ("survey",),
    ]
    assert "0.855" in (tmp_path / "paper/paper.md").read_text()


def test_the_report_names_no_person(refined, tmp_path):
    write_report(str(refined), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<svg" in page
    assert "synth1" not in page
