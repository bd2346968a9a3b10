"""Walk through a run without sending anything, to learn what it would ask and cost."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any, Self

from silic.errors import SilicError
from silic.llm.cache import Cache
from silic.llm.endpoint import Endpoint
from silic.llm.forms import Answer, Form
from silic.llm.meter import CHARACTERS_A_TOKEN, USUAL_OUTPUT_TOKENS, Meter, price, worst_price
from silic.llm.questions import NoAnswer, Question, Step
from silic.settings import name_setting


class Rehearsal:
    """An asker that makes up what the cache lacks. Its answers only shape later prompts."""

    def __init__(self, endpoint: Endpoint, cache: Cache) -> None:
        self._endpoint, self._cache = endpoint, cache
        self._counted: set[object] = set()
        self._made_up: set[str] = set()
        self._round = self._longest = 0
        self.requests, self.characters = Counter[Step](), Counter[Step]()
        self.examples: dict[Step, Question] = {}

    def begin(self) -> Self:
        """Start a chain, whose first questions rest on no made-up answer."""
        self._made_up, self._round = set(), 0
        return self

    def __call__(self, questions: Iterable[Question]) -> list[Answer | NoAnswer]:
        answers: list[Answer | NoAnswer] = []
        missed = set()
        self._round += 1
        for question in questions:
            key, step, person = self._endpoint.key(question), question.step, question.person_id
            self.examples.setdefault(step, question)
            # A prompt that rests on a made-up answer is not the one that will be sent, so it is
            # the same question only for the same person in the same round of another chain.
            is_real = person not in self._made_up
            identity = key if is_real else (key, person, self._round)
            answer = self._cache.recall(key) if is_real else None
            if not answer:
                missed.add(person)
                if identity not in self._counted and not (is_real and self._cache.is_batched(key)):
                    self._counted.add(identity)
                    size = self._endpoint.n_characters(question)
                    self.requests[step] += 1
                    self.characters[step] += size
                    self._longest = max(self._longest, size)
            answers.append(answer or _stand_in(question.form))
        self._made_up |= missed
        return answers

    def tokens(self, steps: Iterable[Step]) -> tuple[int, int]:
        sizes = [(self.characters[step], self.requests[step]) for step in steps]
        each = min(USUAL_OUTPUT_TOKENS, self._endpoint.settings.llm_max_tokens)
        return sum(c for c, _ in sizes) // CHARACTERS_A_TOKEN, sum(n for _, n in sizes) * each

    def refusal(self, meter: Meter, scale: float = 1.0) -> SilicError | None:
        """Why the run cannot fit, if the people so far are one part in `scale` of it."""
        settings = self._endpoint.settings
        requests = self.requests.total()
        dollars = price(settings, self.tokens(self.requests), settings.llm_batch) or 0.0
        # The last request must have room for its longest answer.
        margin = worst_price(settings, self._longest) if requests else 0.0
        budget = settings.llm_budget_usd
        if requests and meter.requests + requests > settings.llm_max_requests:
            need, cap = f"{round(scale * requests):,} requests", "llm_max_requests"
        elif requests and budget is not None and meter.dollars + dollars + margin > budget:
            need, cap = f"${scale * dollars + margin:,.3f}", "llm_budget_usd"
        else:
            return None
        return SilicError(
            f"The LLM would need about {need}, and {name_setting(cap)} is "
            f"{getattr(settings, cap):,}. Nothing was sent. Raise it, or set "
            f"{name_setting('llm_sample')}. silic estimate shows the whole cost."
        )


@cache
def _stand_in(form: type[Form]) -> dict[str, Any]:
    """Ones throughout, so that no fit stops early for want of a direction."""
    answer: dict[str, Any] = {}
    for field in form.model_fields.values():
        kind: Any = field.annotation
        is_form = isinstance(kind, type) and issubclass(kind, Form)
        answer[str(field.alias)] = _stand_in(kind) if is_form else "" if kind is str else 1
    return answer
