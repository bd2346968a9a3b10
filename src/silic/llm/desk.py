"""What live and batched asking share: the cache comes first, and a question is asked once."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from silic.errors import Interrupted
from silic.llm.cache import Cache
from silic.llm.endpoint import Endpoint, Reply
from silic.llm.forms import Answer, read_answer
from silic.llm.meter import Meter
from silic.llm.questions import NoAnswer, Question, Step

PENDING = NoAnswer("llm_pending", "waits in a batch")

# Each question's key, the question, and the fault of its last answer.
Unsent = Iterator[tuple[str, Question, str | None]]


class Desk(NamedTuple):
    endpoint: Endpoint
    cache: Cache
    meter: Meter
    interrupted: threading.Event

    def check(self, key: str, question: Question, reply: Reply) -> Answer | NoAnswer:
        """Keep a valid answer."""
        try:
            if reply.text is None:
                return NoAnswer("llm_failed", str(reply.fault))
            answer = read_answer(reply.text, question.form)
        except ValueError as fault:
            return NoAnswer("llm_failed", str(fault))
        self.cache.keep(key, answer)
        return answer


class Round:
    """One call of an asker. It fills in `outcomes` for the keys that `unanswered` yields."""

    def __init__(self, desk: Desk, questions: Iterable[Question]) -> None:
        self._desk, self._keys = desk, list[str]()
        self.outcomes: dict[str, Answer | NoAnswer] = {}
        self.unanswered = self._sift(questions)

    def _sift(self, questions: Iterable[Question]) -> Iterator[tuple[str, Question]]:
        endpoint, cache, meter, interrupted = self._desk
        hits = Counter[Step]()
        for question in questions:
            if interrupted.is_set():
                return
            key = endpoint.key(question)
            self._keys.append(key)
            cache.link(question.person_id, key)
            if key in self.outcomes:
                hits[question.step] += 1
            elif answer := cache.recall(key):
                hits[question.step] += 1
                self.outcomes[key] = answer
            else:
                self.outcomes[key] = PENDING
                yield key, question
        with cache.transaction():
            for step, count in hits.items():
                meter.record(step, cache_hits=count)

    def in_order(self) -> list[Answer | NoAnswer]:
        if self._desk.interrupted.is_set():
            raise Interrupted
        return [self.outcomes[key] for key in self._keys]
