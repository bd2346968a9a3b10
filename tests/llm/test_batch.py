import sqlite3

import pytest
from scripted import completion, error

from silic.errors import SilicError

ONE_STEP = {"llm_batch": True, "llm_reasoning": "diary"}


def statuses(rows):
    return [row["status"].removeprefix("llm_") for row in rows]


def test_five_batches_give_what_live_requests_give_at_half_the_price(ask, server, tmp_path):
    prices = {"llm_input_price": 1, "llm_output_price": 10}
    for n_batches in range(1, 6):
        for _ in range(2):
            assert statuses(ask(3, llm_batch=True, **prices)) == ["pending"] * 3
        assert len(server.batches) == n_batches
        server.end_batches()
    rows = ask(3, llm_batch=True, **prices)
    assert (ask.total("requests"), server.files) == (15, {})
    assert ask.total("cost_usd") == pytest.approx(15 * 1900e-6 / 2)
    ask.path = tmp_path / "other.sqlite"
    assert rows == ask(3)


def test_what_an_expired_batch_did_not_reach_is_submitted_again(ask, server):
    ask(4, **ONE_STEP)
    server.end_batches("expired", share=0.5)
    assert statuses(ask(4, **ONE_STEP)) == ["ok", "ok", "pending", "pending"]
    server.end_batches()
    assert statuses(ask(4, **ONE_STEP)) == ["ok"] * 4
    assert len(server.requests) == 4


@pytest.mark.parametrize("reply", [error(500), completion("{}"), completion("", "length")])
def test_a_line_that_keeps_failing_gets_three_tries(ask, server, reply):
    server.script = lambda request: reply if "05:05" in str(request) else None
    seen = []
    for _ in range(5):
        seen.append(statuses(ask(2, **ONE_STEP)))
        server.end_batches()
    assert [own for own, _ in seen] == ["pending", "pending", "pending", "failed", "pending"]
    assert seen[1][1] == "ok"


def test_a_batch_whose_creation_seemed_to_fail_is_found_and_not_paid_twice(ask, server):
    server.on_create = lambda _: error(500)
    with pytest.raises(SilicError, match="Batch API failed"):
        ask(2, **ONE_STEP)
    server.end_batches()
    assert statuses(ask(2, **ONE_STEP)) == ["ok", "ok"]
    assert (len(server.batches), ask.total("requests")) == (1, 2)


def test_a_live_build_collects_an_open_batch_and_does_not_ask_its_questions(ask, server):
    ask(2, **ONE_STEP)
    assert statuses(ask(3, llm_reasoning="diary")) == ["pending", "pending", "ok"]
    server.end_batches()
    assert statuses(ask(3, llm_reasoning="diary")) == ["ok"] * 3
    assert len(server.requests) == 3


def test_a_failed_batch_stops_one_build_with_its_reason(ask, server):
    ask(2, **ONE_STEP)
    server.batches["batch-0"] |= {"status": "failed", "errors": {"data": [{"message": "Too big."}]}}
    with pytest.raises(SilicError, match="Too big"):
        ask(2, **ONE_STEP)
    ask(2, **ONE_STEP)
    assert len(server.batches) == 2


def test_a_refused_batch_leaves_nothing_behind(ask, server):
    server.on_create = lambda _: error(404)
    with pytest.raises(SilicError, match="no Batch API"):
        ask(2, **ONE_STEP)
    assert server.files == {}
    assert statuses(ask(2, llm_reasoning="diary")) == ["ok", "ok"]


def test_a_batch_that_the_key_cannot_see_is_bought_again_only_when_given_up(ask, server):
    ask(2, **ONE_STEP)
    server.batches.clear()
    with pytest.raises(SilicError, match="which is paid for") as raised:
        ask(2, **ONE_STEP)
    assert server.batches == {}
    sqlite3.connect(ask.path).executescript(str(raised.value).rpartition(": ")[2])
    ask(2, **ONE_STEP)
    assert len(server.batches) == 1
