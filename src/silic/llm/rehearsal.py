"""Walk through a run without sending anything, to learn what it would ask and cost."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from silic.errors import SilicError
from silic.llm.cache import Cache
from silic.llm.endpoint import Endpoint
from silic.llm.forms import Answer, Form
from silic.llm.meter import CHARACTERS_A_TOKEN, USUAL_OUTPUT_TOKENS, Meter, price, worst_price
from silic.llm.questions import NoAnswer, Question, Step
from silic.settings import name_setting


class Rehearsal:
    """An asker that makes up what the cache lacks. Its answers serve only to shape later prompts."""

    def __init__(self, endpoint: Endpoint, cache: Cache) -> None:
        self._endpoint, self._cache = endpoint, cache
        self._counted: set[str] = set()
        self._made_up: set[str] = set()
        self.requests, self.characters = Counter[Step](), Counter[Step]()
        self.cached = Counter[Step]()
        self.examples: dict[Step, Question] = {}
        self._longest = 0

    def begin(self) -> None:
        """Start a chain, whose first questions rest on no made-up answer."""
        self._made_up.clear()

    def __call__(self, questions: Iterable[Question]) -> list[Answer | NoAnswer]:
        answers: list[Answer | NoAnswer] = []
        missed = set()
        for question in questions:
            key, step = self._endpoint.key(question), question.step
            self.examples.setdefault(step, question)
            # A prompt that rests on a made-up answer is not the one that will be sent.
            is_real = question.person_id not in self._made_up
            answer = self._cache.recall(key) if is_real else None
            if is_real and (answer or key in self._counted or self._cache.is_batched(key)):
                self.cached[step] += 1
            else:
                size = self._endpoint.n_characters(question)
                self.requests[step] += 1
                self.characters[step] += size
                self._longest = max(self._longest, size)
            if not answer:
                missed.add(question.person_id)
                self._counted.update([key] if is_real else [])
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
    return {
        str(field.alias): _stand_in(kind) if isinstance(kind, type) and issubclass(kind, Form) else 1
        for field in form.model_fields.values()
        for kind in [field.annotation]
    } | {str(f.alias): "" for f in form.model_fields.values() if f.annotation is str}
