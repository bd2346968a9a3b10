import json
from types import SimpleNamespace

import duckdb
import pytest
from click.testing import CliRunner
from running import ROOT

from silic.cli import main
from silic.settings import Settings
from silic.warehouse.prepare import prepare

TRIPS = str(ROOT / "seeds/demo/silic_synthetic_trips.csv")
POINTS = str(ROOT / "seeds/demo/silic_synthetic_points.csv")
ZONES = str(ROOT / "seeds/demo/silic_synthetic_zones.csv")
FORMAT_1 = "create table silic_build as select 1 format_version, 'a.csv' settings"


def prepared(setup="", **request):
    with duckdb.connect() as session:
        session.execute(setup)
        names = ("terms", "activities", "attributes", "places")
        seeds = [session.read_csv(str(ROOT / f"seeds/silic_{name}.csv")) for name in names]
        row = session.sql("select ? as request", params=[json.dumps({"trips": TRIPS} | request)])
        this = SimpleNamespace(database="memory", schema="main")
        [result] = prepare(session, this, row, *seeds).to_arrow_table().to_pylist()
        return result | {"error": session.sql("select getvariable('silic_error')").fetchall()[0][0]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"colour": 1}, "The settings are: trips,"),
        ({"min_day": 2}, "no setting silic_min_day. Did you mean silic_min_days?"),
        ({"package_version": "9.0"}, "package silic is version 9.0, but the Python library"),
        ({"llm_base_url": "https://me:key@example.com/v1"}, "with no password"),
        ({"llm_budget_usd": 5}, "set both silic_llm_input_price"),
        ({"llm_model": "m", "reward_model": "hourly", "llm_init": True}, "guide the paper's"),
        ({"evaluate": True}, "needs silic_labels"),
        ({"attributes": {"cars": ["none", "some"]}}, "does not predict cars"),
        ({"attributes": {"cars": ["a b", "A-B"]}}, "differ in their letters"),
        ({"labels": "answers", "save_model": TRIPS}, "which is not a model"),
        (
            {"labels": "a", "setup": "create table a as select 'x' person_id, 'male' gender"},
            "no person_id in",
        ),
        ({"transit_stops": POINTS}, "no other input has coordinates"),
        ({"min_days": 0}, "silic_min_days (--min-days) cannot be 0"),
        ({"reward_model": "daily"}, "'hourly' or 'paper'"),
        ({"timezone": "America/Chicgo"}, "Did you mean America/Chicago?"),
        ({"purposes": {"gym": "fitness"}}, "Map it to one of: change_mode,"),
        ({"columns": {"uid": "person_id"}}, "Put silic's name first"),
        ({"columns": {"mode": "vehicle"}}, "no input has that column"),
        ({"model": "gone.json"}, "Cannot read the model gone.json"),
        ({"model": TRIPS}, "is not a model"),
        ({"trips": None, "zones": ZONES}, "Set silic_trips"),
        ({"zones": ZONES}, "the column home_zone"),
        ({"persons": ZONES, "columns": {"persons.person_id": "zone_id"}}, "the same way in both"),
        ({"setup": "create table person_features (a int)"}, "which silic did not make"),
        ({"setup": FORMAT_1}, "demo would replace"),
        (
            {"setup": f"{FORMAT_1}; create table stays (a int)"},
            "replace stays, which silic did not",
        ),
        ({"setup": FORMAT_1.replace("1 format", "3 format")}, "Upgrade silic"),
        ({"trips": "main.trips_enriched"}, "Copy it to another name"),
    ],
)
def test_a_bad_setting_names_its_cure(settings, message):
    assert message in prepared(**settings)["error"]


def test_the_digest_follows_the_rules_and_not_the_paths():
    digest = prepared()["settings_digest"]
    assert prepared(database="elsewhere.duckdb")["settings_digest"] == digest
    assert prepared(max_iterations=3)["settings_digest"] != digest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--min-days", "two"], "silic_min_days (--min-days) cannot be 'two'"),
        (["run", "--columns", "{a: "], "is not a mapping"),
        (["run", "--database", "nowhere/out.duckdb"], "no folder nowhere"),
        (["run", "--database", TRIPS], "ends in .duckdb"),
        (["run", "--database", str(ROOT / "LICENSE")], "Name another file"),
        (["run", "--database", "main.duckdb"], "keeps the name main"),
        (["run", "--trips", "gone.csv"], "no file or table gone.csv"),
        (["train", "."], "Training needs trips"),
    ],
)
def test_the_command_prints_one_short_error(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 1
    assert message in result.output.splitlines()[-1]


def test_the_manual_lists_every_setting():
    page = (ROOT / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"| `{name}` |" not in page] == []
