"""silic as a package in somebody else's dbt project."""

import json
import shutil
import textwrap

from running import ROOT, command, query

FILES = {
    "dbt_project.yml": """
        name: city
        profile: city
        flags: {send_anonymous_usage_stats: false}
        vars:
          silic:
            silic_trips: "{{ ref('my_trips') }}"
            silic_min_days: 2
    """,
    "profiles.yml": "city: {outputs: {default: {type: duckdb, path: city.duckdb, threads: 4}}}",
    "packages.yml": "packages: [{local: ../silic}]",
    "models/my_trips.sql": "select * from 'trips.csv' where person_id like 'synth1%'",
    "models/stays.sql": "select count(*) as n from {{ ref('silic', 'person_attributes') }}",
}


def test_it_builds_over_their_models_beside_their_names(tmp_path):
    for name in ("macros", "models", "python_models", "seeds", "tests/dbt"):
        shutil.copytree(ROOT / name, tmp_path / "silic" / name)
    shutil.copy(ROOT / "dbt_project.yml", tmp_path / "silic")
    city = tmp_path / "city"
    (city / "models").mkdir(parents=True)
    shutil.copy(ROOT / "seeds/demo/silic_synthetic_trips.csv", city / "trips.csv")
    for name, text in FILES.items():
        (city / name).write_text(textwrap.dedent(text))
    for step in ("deps", "build"):
        result = command("dbt", step, cwd=city)
        assert result.returncode == 0, result.stdout

    assert "synthetic" not in result.stdout
    assert query(city / "city.duckdb", "from main.stays") == [(111,)]
    settings = query(city / "city.duckdb", "select settings from main_silic.silic_build")[0][0]
    assert json.loads(settings)["min_days"] == 2
    parents = json.loads((city / "target/manifest.json").read_text())["parent_map"]
    assert parents["model.silic.stg_silic__request"] == ["model.city.my_trips"]
    assert command("silic", "forget", "synth1", "--database=city.duckdb", cwd=city).returncode == 0
    assert len(query(city / "city.duckdb", "from main_silic.person_attributes")) == 110
