"""Questions, and what becomes of them."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from silic.llm.forms import Answer, Form

Step = Literal["initial", "update", "attributes"]
# How often one build asks a question that gets no valid answer.
ATTEMPTS = 3

_TEMPLATES = Environment(
    loader=PackageLoader("silic.llm", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)


class Question(NamedTuple):
    person_id: str  # for the cache's record; it is never sent
    step: Step
    prompt: str
    form: type[Form]


class NoAnswer(NamedTuple):
    status: Literal["llm_failed", "llm_pending"]
    reason: str


Asker = Callable[[Iterable[Question]], list[Answer | NoAnswer]]


def question(person_id: str, step: Step, form: type[Form], **facts: Any) -> Question:
    return Question(person_id, step, _TEMPLATES.get_template(f"{step}.txt").render(facts), form)
