"""One build's connection to the endpoint."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from silic.llm.batch import Batches
from silic.llm.desk import Desk, Round
from silic.llm.forms import Answer
from silic.llm.live import LiveSender
from silic.llm.questions import Asker, NoAnswer, Question


@contextmanager
def open_asker(desk: Desk, on_answer: Callable[[], object] = lambda: None) -> Iterator[Asker]:
    """Open batches are collected with or without `llm_batch`, since they are paid for."""
    with closing(Batches(desk)) as batches, closing(LiveSender(desk, on_answer)) as live:

        def ask(questions: Iterable[Question]) -> list[Answer | NoAnswer]:
            asked = Round(desk, questions)
            if desk.endpoint.settings.llm_batch:
                batches.send(batches.sift(asked))
            else:
                live.send(asked, batches.sift(asked))
            return asked.in_order()

        batches.collect()
        yield ask
