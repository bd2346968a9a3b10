"""Whole builds against the scripted server."""

import json
import os
import re
import shutil
import signal
import sqlite3
import time
from pathlib import Path

import pytest
from running import command, dbt_arguments, marts, query, start, tables_with
from scripted import Server, completion, error, prompt_of, step_of, valid_answer

from silic import simulator
from silic.errors import SilicError
from silic.settings import Settings
from silic.warehouse.build import build
from silic.warehouse.estimating import estimate
from silic.warehouse.forgetting import forget

N_PEOPLE = 12


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llm")
    simulator.write(folder, simulator.simulate(N_PEOPLE, 3, seed=2), "csv")
    trips = folder / "trips.csv"
    trips.write_text(trips.read_text().replace(",escort,", ",Dr Private's,"))
    return {name: str(folder / f"{name}.csv") for name in ("trips", "persons", "zones")}


@pytest.fixture(scope="module")
def first(inputs, tmp_path_factory):
    """A finished build: its database, its summary and its server."""
    server, database = Server(), tmp_path_factory.mktemp("first") / "out.duckdb"
    settings = Settings(database=str(database), llm_model="m", llm_base_url=server.url, **inputs)
    yield database, build(settings), server
    server.close()


@pytest.fixture
def again(first, inputs, tmp_path):
    """Settings for a copy of that build and its cache, which knows nothing of the first's."""
    shutil.copytree(first[0].parent, tmp_path, dirs_exist_ok=True)
    database = str(tmp_path / "out.duckdb")
    query(
        database,
        "delete from silic_runs; update stg_silic__settings set llm_cache = null; from silic_runs",
    )
    return Settings(database=database, llm_model="m", llm_base_url=first[2].url, **inputs)


def test_the_tables_hold_the_llms_answers_and_the_prompts_hold_nothing_of_the_users(first):
    database, summary, server = first
    requests = server.requests[: 5 * N_PEOPLE]
    assert f"LLM       {5 * N_PEOPLE} requests (0 failed)" in summary
    assert query(database, "select distinct status, method, model_version from trips_enriched") == [
        ("ok", "llm", "m")
    ]
    answers = [valid_answer(r)["gender"]["male"] for r in requests if step_of(r) == "attributes"]
    males = query(database, "select p_gender_male from person_attributes order by 1")
    assert [p for (p,) in males] == pytest.approx(sorted(answers))
    assert query(database, "select attitude, count(*) from person_beliefs group by 1") == [
        ("Some attitude.", N_PEOPLE)
    ]
    rewards = "select reward_model, is_guided, count(*) from person_rewards group by all order by 1"
    assert query(database, rewards) == [("hourly", False, N_PEOPLE), ("paper", True, N_PEOPLE)]
    assert not re.search("synth|2024|Private|medical", json.dumps(requests))
    assert query(database, "from travel_by_group where dimension = 'mode'") == []


def test_a_second_build_asks_only_about_the_person_who_changed(first, again, tmp_path):
    server, before = first[2], len(first[2].requests)
    assert "LLM       0 requests" in build(again)
    assert marts(again.database) == marts(first[0])
    lines = Path(again.trips).read_text().splitlines(keepends=True)
    (tmp_path / "trips.csv").write_text("".join([lines[0], *lines[3:]]))
    build(again.model_copy(update={"trips": str(tmp_path / "trips.csv")}))
    assert len(server.requests) - before == 5


def test_forgetting_reaches_every_table_and_the_cache_and_lasts(first, again, tmp_path):
    assert "Removed 1 of 2 people from every table, and 5 answers" in forget(again, ["synth9", "x"])
    cache = sqlite3.connect(tmp_path / "out.llm.sqlite")
    assert cache.execute("select count(*) from answers").fetchone() == (5 * N_PEOPLE - 5,)
    assert b"synth9" not in (tmp_path / "out.llm.sqlite").read_bytes()
    assert tables_with(again.database, "synth9") == []
    assert "LLM       0 requests" in build(again)
    assert tables_with(again.database, "synth9") == []
    assert len(query(again.database, "from person_attributes")) == N_PEOPLE - 1


def test_people_who_leave_the_sample_get_their_unguided_reward_back(again):
    build(again.model_copy(update={"llm_sample": N_PEOPLE - 2}))
    papers = "select count(*), count_if(is_guided) from person_rewards where reward_model = 'paper'"
    assert query(again.database, papers) == [(N_PEOPLE, N_PEOPLE - 2)]


def test_after_kill_9_only_the_requests_in_flight_are_repeated(first, inputs, server, tmp_path):
    settings = {"database": str(tmp_path / "out.duckdb"), "llm_model": "m", "llm_concurrency": 4}
    process = start(*dbt_arguments(tmp_path, **settings, **inputs), "--debug", "--quiet")
    server.script = lambda _: process.kill() if len(server.requests) == 30 else None
    output = process.communicate()[0]
    assert process.returncode == -signal.SIGKILL, output
    build(Settings(**settings, **inputs))
    assert 5 * N_PEOPLE < len(server.requests) <= 5 * N_PEOPLE + 4
    assert marts(settings["database"]) == marts(first[0])
    assert server.keys == {"Bearer sk-test-secret"}
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert "dbt.log" in [path.name for path in files]
    assert not [path for path in files if b"sk-test-secret" in path.read_bytes()]


def test_ctrl_c_under_dbt_build_stops_the_spending(inputs, server, tmp_path):
    settings = {"database": str(tmp_path / "out.duckdb"), "llm_model": "m", "llm_concurrency": 2}
    process = start(*dbt_arguments(tmp_path, **settings, **inputs))
    server.latency = 0.5
    server.script = lambda _: (
        process.send_signal(signal.SIGINT) if len(server.requests) == 3 else None
    )
    output = process.communicate()[0]
    time.sleep(0.1)
    assert (process.returncode != 0, len(server.requests)) == (True, 3), output
    assert "Exception in thread" not in output


def test_failures_get_a_status_and_one_answer_for_all_gets_a_warning(inputs, server, tmp_path):
    victim = []

    def script(request):
        victim[:] = victim or [prompt_of(request)]
        if prompt_of(request).startswith(victim[0]):
            return error(500)
        return completion(json.dumps(valid_answer(request) | {"gender": {"female": 0, "male": 1}}))

    server.script, database = script, str(tmp_path / "out.duckdb")
    options = {"llm_model": "m", "reward_model": "hourly", "llm_sample": 9}
    summary = build(Settings(database=database, **options, **inputs))
    assert "WARNING   The LLM gave all 8 people the same gender (male)" in summary
    assert "WARNING   The LLM gave no valid answer for 1 people (one fault: HTTP 500" in summary
    assert query(
        database,
        """select status, method, count(*), count(p_gender_male)
        from person_attributes group by all order by all""",
    ) == [("llm_failed", None, 1, 0), ("ok", "llm", 8, 8), ("ok", "survey", 3, 3)]


def test_an_estimate_shows_the_prompt_and_a_run_over_its_cap_sends_nothing(first, again, server):
    changes = {"llm_base_url": server.url, "llm_max_requests": 59}
    settings = again.model_copy(update=changes | {"llm_input_price": 1, "llm_output_price": 10})
    text = estimate(settings)
    assert re.search(r"^total +60 +[\d,]+ +18,000 +0\.2\d$", text, re.M)
    assert prompt_of(first[2].requests[0]) in text
    with pytest.raises(SilicError, match=r"about 60 requests.*Nothing was sent"):
        build(settings)
    assert server.paths == []
    assert marts(again.database) == marts(first[0])


def test_a_key_alone_sends_nothing(again, server):
    build(Settings(database=again.database, trips=again.trips))
    assert server.paths == []
    assert query(again.database, "select distinct method from person_attributes") == [("survey",)]
    assert query(again.database, "from person_beliefs") == []


@pytest.mark.skipif("SILIC_TEST_MODEL" not in os.environ, reason="needs a real endpoint")
def test_a_real_endpoint_answers_or_fails_each_person_by_name(inputs, tmp_path):
    """SILIC_TEST_MODEL names the model, and OPENAI_BASE_URL and OPENAI_API_KEY the endpoint."""
    flags = [f"--{name}={path}" for name, path in inputs.items()]
    flags += [f"--llm-model={os.environ['SILIC_TEST_MODEL']}", "--llm-sample=3"]
    result = command("silic", "run", *flags, "--llm-max-requests=45", cwd=tmp_path)
    assert result.returncode == 0, result.stdout
    database = tmp_path / "silic.duckdb"
    asked = "from person_attributes where method = 'llm' or status = 'llm_failed'"
    assert len(query(database, asked)) == 3
    [(valid,)] = query(database, "select sum(requests - failures) from llm_usage")
    assert valid > 0, result.stdout
