"""Ask many questions at a time, and keep each answer as it arrives."""

import asyncio
import json
import os
import random
import time
from collections.abc import Callable

from silic.errors import SilicError
from silic.llm.couriers import Courier, Delivery, RemoteCourier
from silic.llm.desk import Desk, Round, Unsent
from silic.llm.endpoint import Reply
from silic.llm.forms import Answer
from silic.llm.meter import CHARACTERS_A_TOKEN, USUAL_OUTPUT_TOKENS, worst_price
from silic.llm.questions import ATTEMPTS, NoAnswer, Question
from silic.settings import name_setting

FIRST_WAIT = 0.5
# A rate limit is nobody's failure, and costs nothing, so it is waited out for longer.
RATE_LIMITS = 10
LONGEST_WAIT = 600
# After Ctrl-C, answers that are on their way are paid for, so they get a moment to arrive.
_GRACE = 1.0
_TICK = 0.02
# The SDK needs some milliseconds a request, as does writing a prompt and keeping its answer.
_MOST_ON_ONE_CORE = 32


class _Halt(Exception):
    """Ends a worker once the run must stop."""


class LiveSender:
    def __init__(self, desk: Desk, on_answer: Callable[[], object] = lambda: None) -> None:
        self._desk, self._on_answer = desk, on_answer
        self._settings = desk.endpoint.settings
        self._runner = asyncio.Runner()
        self._courier: Courier | RemoteCourier | None = None
        # One request goes alone until the endpoint has answered, so a wrong key costs only that.
        self._is_proven, self._alone = False, asyncio.Lock()
        self._error: SilicError | None = None
        self._n_in_flight = self._n_unheard = 0
        self._paused_until = self._next_turn = 0.0
        self._quickest: float | None = None

    def send(self, asked: Round, unsent: Unsent) -> None:
        self._runner.run(self._supervise(asked, unsent))
        if self._error:
            raise self._error

    def close(self) -> None:
        if self._courier:
            self._runner.run(self._courier.close())
        self._runner.close()

    async def _supervise(self, asked: Round, unsent: Unsent) -> None:
        count = self._settings.llm_concurrency
        workers = asyncio.gather(*(self._work(asked, unsent) for _ in range(count)))
        while not (workers.done() or self._desk.interrupted.is_set()):
            await asyncio.wait([workers], timeout=0.1)
        try:
            await asyncio.wait_for(workers, _GRACE)
        except TimeoutError:
            return

    async def _work(self, asked: Round, unsent: Unsent) -> None:
        try:
            for key, question, _ in unsent:
                async with self._alone:
                    outcome = None if self._is_proven else await self._ask(key, question)
                asked.outcomes[key] = outcome or await self._ask(key, question)
                self._on_answer()
        except SilicError as error:
            self._error = self._error or error
        except _Halt:
            return

    async def _ask(self, key: str, question: Question) -> Answer | NoAnswer:
        n_failed = n_limited = 0
        hint = None
        while True:
            outcome, reply, wait = await self._attempt(key, question, hint)
            if reply.status == 200:
                self._is_proven, self._n_unheard = True, 0
            if not isinstance(outcome, NoAnswer):
                return outcome
            n_limited += reply.status == 429
            n_failed += reply.status != 429
            is_passing = reply.status in (None, 200, 408, 409, 429) or (reply.status or 0) >= 500
            if not is_passing or n_failed == ATTEMPTS or n_limited == RATE_LIMITS:
                self._give_up(reply, is_passing)
                return outcome
            if reply.status == 200:
                hint = outcome.reason
                continue
            backoff = min(FIRST_WAIT * 2 ** (n_failed + n_limited - 1), 60) * random.uniform(1, 1.2)
            until = time.monotonic() + (backoff if wait is None else wait)
            if reply.status == 429:
                self._paused_until = max(self._paused_until, until)
            await self._sleep(until)

    def _give_up(self, reply: Reply, is_passing: bool) -> None:
        """Stop the run when the fault is the endpoint's, and not one person's."""
        if reply.status == 200 or reply.is_about_prompt:
            return
        self._n_unheard += 1
        if not self._is_proven and not is_passing:
            raise SilicError(
                f"The LLM endpoint refused the request. {reply.fault} Leave out any of "
                "llm_temperature and llm_reasoning_effort that it names, or if it takes no "
                f"response_format, set {name_setting('llm_schema')} to false."
            )
        if self._n_unheard >= (20 + self._settings.llm_concurrency if self._is_proven else 3):
            raise SilicError(
                f"The LLM endpoint gave no answer to {self._n_unheard} questions in a row "
                f"({reply.fault}). Check {name_setting('llm_base_url')} and the server, or "
                f"lower {name_setting('llm_concurrency')}, then build again."
            )

    async def _attempt(
        self, key: str, question: Question, hint: str | None
    ) -> tuple[Answer | NoAnswer, Reply, float | None]:
        endpoint, cache, meter, _ = self._desk
        is_busy = self._settings.llm_concurrency > _MOST_ON_ONE_CORE and os.name == "posix"
        kind = RemoteCourier if is_busy else Courier
        self._courier = self._courier or kind(endpoint.client_options())
        size = endpoint.n_characters(question)
        reserved = worst_price(self._settings, size)
        await self._take_turn()
        # Requests in flight hold their worst price, and will give some of it back.
        while refusal := meter.reserve(reserved):
            if not self._n_in_flight:
                raise refusal
            await self._sleep(time.monotonic() + _TICK)

        self._n_in_flight += 1
        reply, wait = Reply(fault="interrupted", tokens=None), None
        try:
            began = time.monotonic()
            reply, wait = self._read(await self._courier.post(endpoint.body(question, hint)))
            if reply.status == 200 and self._is_proven:
                self._quickest = min(time.monotonic() - began, self._quickest or 1.0)
        except SilicError:
            reply = Reply(fault="stopped the run")
            raise
        finally:
            self._n_in_flight -= 1
            tokens = reply.tokens or (size // CHARACTERS_A_TOKEN, USUAL_OUTPUT_TOKENS)
            with cache.transaction():
                outcome = self._desk.check(key, question, reply)
                fault = outcome.reason if isinstance(outcome, NoAnswer) else None
                meter.settle(question.step, reserved, tokens, fault)
        return outcome, reply, wait

    def _read(self, delivery: Delivery) -> tuple[Reply, float | None]:
        """The reply, and the seconds that the server asks us to wait."""
        if delivery.status is None:
            return Reply(fault=delivery.fault, tokens=None if delivery.was_sent else (0, 0)), None
        try:
            content = json.loads(delivery.content)
        except ValueError:
            content = delivery.content.decode(errors="replace")
        reply, wait = self._desk.endpoint.read(delivery.status, content), delivery.wait
        if wait is not None and wait > LONGEST_WAIT:
            raise SilicError(
                f"The LLM endpoint asks for a wait of {wait:,.0f} s. Build again then."
            )
        return reply, wait if wait is not None and wait > 0 else None

    async def _take_turn(self) -> None:
        """Requests that leave together come back together, and then queue for the processor."""
        turn = max(time.monotonic(), self._next_turn)
        self._next_turn = turn + 0.9 * (self._quickest or 0) / self._settings.llm_concurrency
        await self._sleep(turn)

    async def _sleep(self, until: float) -> None:
        """Also waits out any rate limit. Nothing is sent once the run must stop."""
        while not (self._error or self._desk.interrupted.is_set()):
            left = max(until, self._paused_until) - time.monotonic()
            if left <= 0:
                return
            await asyncio.sleep(min(left, 0.1))
        raise _Halt
