"""The real SDK against every way in which an endpoint goes wrong."""

import json
import sqlite3
import time

import pytest
from scripted import completion, error, prompt_of, step_of, valid_answer

from silic.errors import Interrupted, SilicError

PRICES = {"llm_input_price": 1, "llm_output_price": 10}


def changed(**values):
    return lambda request: completion(json.dumps(valid_answer(request) | values))


FAULTS = {
    "HTTP 500": ("weights", lambda _: error(500)),
    "HTTP 503": ("directions", lambda _: (503, b"<html>")),
    "llm_timeout": ("weights", lambda _: 5.0),
    "refused": ("attributes", lambda _: completion(None, refusal="I cannot.")),
    "refuse": ("attributes", lambda _: completion("", "content_filter")),
    "cut off": ("weights", lambda request: completion(json.dumps(valid_answer(request)), "length")),
    "not a JSON object": ("weights", lambda _: completion("[0.1, 0.2")),
    "not a chat": ("weights", lambda _: (200, b"<html>")),
    "chat completion": ("weights", lambda _: (200, {"choices": None})),
    "work: Input should be less than or equal to 2": ("weights", changed(work=2.5)),
    "home: Input should be a finite": ("weights", changed(home=float("nan"))),
    "home: Field required": ("weights", lambda _: completion("{}")),
    "work: Input should be -1, 0 or 1": ("directions", changed(work=2)),
    "gender: must add up to 1": ("attributes", changed(gender={"female": 0.9, "male": 0.9})),
    "gender.female: Input should be less": (
        "attributes",
        changed(gender={"female": 70, "male": 30}),
    ),
    "attitude: must be a sentence": ("attributes", changed(attitude=" ")),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_lasting_fault_fails_one_person_until_the_next_build(ask, server, reason):
    (step, fault), victim = FAULTS[reason], []

    def script(request):
        prompt = prompt_of(request).partition("\nAn earlier")[0]
        if step_of(request) == step and victim in ([], [prompt]):
            victim[:] = [prompt]
            return fault(request)
        return None

    server.script = script
    rows = ask(2, llm_concurrency=1, llm_timeout=0.3 if "timeout" in reason else 30)
    assert [row["status"] for row in rows] == ["llm_failed", "ok"]
    assert reason in rows[0]["failure"]
    assert (rows[0]["probabilities"], rows[0]["attitude"]) == (None, None)
    assert ask.total("failures") == 3
    assert ask.total("requests") == len(server.requests)

    server.script = lambda _: None
    assert [row["status"] for row in ask(2)] == ["ok", "ok"]
    assert len(server.requests) == 10 + 3


def test_an_invalid_answer_is_asked_for_again_with_its_fault(ask, server):
    server.script = lambda request: changed(work=9)(request) if len(server.requests) == 1 else None
    assert ask()[0]["status"] == "ok"
    assert "(work: Input should be less than or equal to 2)" in prompt_of(server.requests[1])
    ask()
    assert len(server.requests) == 6


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(ask, server):
    limited = error(429, "rate_limit_exceeded", retry_after="0.3")
    server.script = lambda _: limited if len(server.requests) == 2 else None
    assert [row["status"] for row in ask(2)] == ["ok", "ok"]
    assert server.times[2] - server.times[1] >= 0.3


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (error(429, "insufficient_quota"), "quota is spent"),
        (error(429, "project_spend_limit_exceeded"), "quota is spent"),
        (error(401, "invalid_api_key", "Wrong key: sk-te***ret"), "refused the key"),
        (error(404, "model_not_found"), "has no model m"),
        (error(400, message="sk-test-secret may not set temperature"), r"\[key\] may not set"),
        (error(429, retry_after="86400"), "wait of 86,400 s"),
    ],
)
def test_a_fault_of_the_whole_run_costs_one_request(ask, server, reply, message):
    server.script = lambda _: reply
    with pytest.raises(SilicError, match=message) as raised:
        ask(8)
    assert len(server.requests) == 1
    assert "sk-te" not in str(raised.value)
    assert b"sk-te" not in ask.path.read_bytes()


def test_quota_that_runs_out_loses_no_answer(ask, server):
    server.script = lambda _: (
        error(429, "insufficient_quota") if len(server.requests) > 12 else None
    )
    with pytest.raises(SilicError, match="quota"):
        ask(8, llm_concurrency=4)
    assert len(server.requests) <= 12 + 4
    assert ask.rehearse(8)[0] == 40 - 12


def test_a_server_that_is_down_stops_the_run(ask, server):
    server.script = lambda _: error(502)
    with pytest.raises(SilicError, match="no answer to 3 questions in a row"):
        ask(8)


def test_a_prompt_that_is_filtered_fails_only_its_person(ask, server):
    server.script = lambda _: error(400, "content_filter") if len(server.requests) == 1 else None
    assert [row["status"] for row in ask(2)] == ["llm_failed", "ok"]


def test_the_cache_is_keyed_by_model_and_parameters_and_records_who_uses_it(ask, server):
    first = ask(3)
    assert ask(3, llm_concurrency=1) == first
    assert (len(server.requests), ask.total("cache_hits")) == (15, 15)
    for change in ({"llm_model": "n"}, {"llm_temperature": 0}, {"llm_base_url": server.url + "2"}):
        assert ask.rehearse(3, **change)[0] == 15
    uses = sqlite3.connect(ask.path).execute("select count(*) from uses group by person_id")
    assert uses.fetchall() == [(5,)] * 3


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("create table mine (a)", "not an LLM cache"),
        ("pragma application_id = 1936484707; pragma user_version = 2", "newer format"),
    ],
)
def test_a_file_that_is_not_our_cache_is_left_alone(ask, setup, message):
    sqlite3.connect(ask.path).executescript(setup)
    with pytest.raises(SilicError, match=message):
        ask()


def test_a_run_that_cannot_fit_says_so_unasked(ask, server):
    assert ask.rehearse(4, preset="paper")[0] == 4 * 25
    assert ask.rehearse(4, llm_max_requests=20) == (20, None)
    assert "about 20 requests" in str(ask.rehearse(4, llm_max_requests=19)[1])
    assert "llm_budget_usd" in str(ask.rehearse(4, llm_budget_usd=0.05, **PRICES)[1])
    assert not server.requests


def test_the_caps_hold_in_mid_run(ask, server):
    with pytest.raises(SilicError, match="llm_max_requests"):
        ask(8, llm_max_requests=7)
    assert len(server.requests) == 7
    with pytest.raises(SilicError, match="llm_budget_usd"):
        ask(8, llm_budget_usd=0.03, llm_max_tokens=500, **PRICES)
    assert 0.02 < (len(server.requests) - 7) * (900 * 1 + 100 * 10) / 1e6 <= 0.03


def test_many_requests_at_a_time_give_the_same_through_a_second_process(ask, server, tmp_path):
    limited = error(429, retry_after="0.1")
    server.script = lambda _: limited if len(server.requests) == 2 else None
    rows = ask(6, llm_concurrency=64)
    ask.path = tmp_path / "other.sqlite"
    assert rows == ask(6)


def test_a_closed_port_stops_the_run_and_counts_no_tokens(ask, server):
    server.close()
    time.sleep(0.1)
    with pytest.raises(SilicError, match="no connection"):
        ask(4)
    assert ask.total("input_tokens") == 0


@pytest.mark.parametrize(("concurrency", "n_sent"), [(4, 5), (64, 12)])
def test_ctrl_c_sends_nothing_more_and_does_not_wait_for_slow_answers(
    ask, server, concurrency, n_sent
):
    def script(_):
        if len(server.requests) == n_sent:
            ask.interrupted.set()
        return 60.0 if len(server.requests) > 1 else None

    server.script = script
    with pytest.raises(Interrupted):
        ask(12, llm_concurrency=concurrency)
    time.sleep(0.1)
    assert len(server.requests) == ask.total("requests") == n_sent
