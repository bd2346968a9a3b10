import json
import re

import literal
import numpy as np
import pytest
from scripted import completion, prompt_of, step_of, valid_answer

from silic.irl.fit import evaluate_rewards
from silic.irl.guided import random_weights
from silic.irl.rewards import paper_reward


def answers_to(server, step):
    return [np.array([*valid_answer(r).values()]) for r in server.requests if step_of(r) == step]


def test_by_default_a_person_costs_five_requests_and_gets_the_llms_probabilities(ask, server):
    [row] = ask()
    assert [*map(step_of, server.requests)] == ["weights", *["directions"] * 3, "attributes"]
    answer = valid_answer(server.requests[-1])
    assert [*answer][:3] == ["attitude", "subjective_norm", "perceived_control"]
    assert (row["status"], row["subjective_norm"]) == ("ok", "Some subjective_norm.")
    assert row["probabilities"] == pytest.approx(
        [p for a in [*answer][3:] for p in answer[a].values()]
    )
    assert f"work {row['theta'][1]:.2f}\n" in prompt_of(server.requests[-1])
    assert {r["store"] for r in server.requests} == {False}
    assert not any("temperature" in request for request in server.requests)


def test_the_default_fit_is_centred_on_the_initial_weights_plus_the_directions(
    ask, server, diaries
):
    theta = np.array(ask()[0]["theta"])
    centre = answers_to(server, "weights")[0] + 0.5 * sum(answers_to(server, "directions"))
    slope = evaluate_rewards(diaries, paper_reward(), theta).gradient[0] + (theta - centre) / 4
    assert np.abs(slope).max() < 1e-3
    for switch in ("llm_init", "llm_updates"):
        assert np.abs(theta - ask(**{switch: False})[0]["theta"]).max() > 0.4


@pytest.mark.parametrize("init", [True, False])
@pytest.mark.parametrize("updates", [True, False])
def test_each_row_of_table_3_follows_equations_5_to_7(ask, server, diaries, init, updates):
    [row] = ask(preset="paper", max_iterations=2, llm_init=init, llm_updates=updates)
    steps = ["weights"] * init + ["directions"] * 2 * updates + ["attributes"] * 4
    assert [*map(step_of, server.requests)] == steps
    theta = answers_to(server, "weights")[0] if init else random_weights(diaries, 0)[0]
    for direction in answers_to(server, "directions") or [0, 0]:
        theta = literal.paper_step(diaries.days, theta, direction)
    np.testing.assert_allclose(row["theta"], theta, atol=1e-6)


def test_the_update_prompt_lists_30_mismatches(ask, server):
    ask()
    assert len(re.findall(r"^\d+, \w+, [01], \d+, ", prompt_of(server.requests[1]), re.M)) == 30


@pytest.mark.parametrize(
    ("settings", "n_requests", "first_key", "evidence"),
    [
        ({"llm_reasoning": "cot"}, 5, "reasoning", "hour_23 "),
        ({"llm_reasoning": "plain"}, 5, "gender", "hour_23 "),
        ({"llm_reasoning": "features"}, 1, "gender", "- work_hours: 4.5\n"),
        ({"llm_reasoning": "diary"}, 1, "gender", "05:05 leaves for work (car, 21 min, 8.8 km)"),
        ({"reward_model": "hourly"}, 1, "attitude", "work from 06:00 to 09:00 "),
    ],
)
def test_each_way_of_asking_has_its_own_evidence(
    ask, server, settings, n_requests, first_key, evidence
):
    [row] = ask(**settings)
    assert len(server.requests) == n_requests
    assert next(iter(valid_answer(server.requests[-1]))) == first_key
    assert evidence in prompt_of(server.requests[-1])
    assert "- people per square mile: 16000\n" in prompt_of(server.requests[-1])
    assert (row["attitude"] is not None) == (first_key == "attitude")
    assert not re.search("secret|2024|medical|16047", json.dumps(server.requests))


def test_without_a_schema_an_answer_may_come_in_thoughts_and_fences(ask, server):
    chances = {"gender": {"female": 0.6, "male": 0.42}}
    chances["age_band"] = {"65+": 1, "18-44": 0, "45-64": 0}
    chances["income_band"] = {"under_50k": 0.2, "50k_100k": 0.3, "100k_plus": 0.5}
    chances["employment"] = {"employed": 1, "not_employed": 0, "retired": 0}
    server.script = lambda _: completion(f"<think>{{a}}</think>```json\n{json.dumps(chances)}\n```")
    [row] = ask(llm_reasoning="diary", llm_schema=False)
    assert "response_format" not in server.requests[0]
    assert row["probabilities"][:5] == pytest.approx([0.6 / 1.02, 0.42 / 1.02, 0, 0, 1])
