"""The Python models that ask the LLM."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from threading import Event

import pyarrow as pa
import pyarrow.compute as pc

from silic.errors import Interrupted
from silic.llm.cache import Cache, cache_path, open_cache
from silic.llm.chain import ANSWERS, Chain
from silic.llm.desk import Desk
from silic.llm.endpoint import Endpoint
from silic.llm.meter import USAGE, Meter, read_usage
from silic.llm.questions import Asker
from silic.llm.rehearsal import Rehearsal
from silic.llm.subjects import Subjects
from silic.llm.variants import Variant, variants
from silic.stages import person_offsets, whole_people
from silic.warehouse.engine import Relation, progress
from silic.warehouse.interrupts import watch_for_ctrl_c
from silic.warehouse.labelled import tested_ids
from silic.warehouse.step import Build, step


@dataclass
class Interview:
    """The people of `int_silic__llm_inputs`, and what a build asks about them."""

    build: Build
    rows: Relation
    population: Relation

    def batches(self) -> Iterator[pa.RecordBatch]:
        return whole_people(self.build.engine.stream(self.rows, "person_id, day, trip_number"))

    def ask(self, rows: pa.RecordBatch, asker: Asker, variant: Variant | None = None) -> pa.Table:
        build = self.build
        _, settings, asks_attributes = variant or Variant("", build.settings, True)
        chain = Chain(Subjects(rows, person_offsets(rows)), settings, asker)
        return chain.run(build.model.prior, build.classes if asks_attributes else {})

    def experiment(
        self, rows: pa.RecordBatch, asker: Callable[[], Asker]
    ) -> Iterator[tuple[Variant, pa.Table]]:
        """Every variant's answers about those of these people whom the evaluation tests."""
        tested = rows.filter(pc.is_in(rows["person_id"], self._tested))
        for variant in variants(self.build.settings) if len(tested) else []:
            yield variant, self.ask(tested, asker(), variant)

    @cached_property
    def _tested(self) -> pa.Array:
        return tested_ids(self.build, self.population)

    def rehearse(self, cache: Cache) -> Iterator[tuple[Rehearsal, float]]:
        """After each batch, yield the count so far and how many times its people go into all."""
        build, n_seen = self.build, 0
        rehearsal = Rehearsal(Endpoint(build.settings), cache)
        n_people = len(build.engine.read(self.population.filter("is_asked").select("position")))
        for rows in self.batches():
            n_seen += len(self.ask(rows, rehearsal.begin()))
            if build.settings.evaluate:
                list(self.experiment(rows, rehearsal.begin))
            yield rehearsal, n_people / n_seen

    @contextmanager
    def asking(
        self, cache: Cache, interrupted: Event, meter: Meter, n_requests: int | None = None
    ) -> Iterator[Asker]:
        # The SDK takes most of a second to import.
        from silic.llm.session import open_asker

        settings = self.build.settings
        with (
            progress("Asking the LLM", " questions", n_requests) as bar,
            open_asker(Desk(Endpoint(settings), cache, meter, interrupted), bar.update) as ask,
        ):
            yield ask


@step(ANSWERS)
def answers(build: Build, rows: Relation, population: Relation) -> Relation:
    if not build.settings.llm_model:
        return build.engine.write([], ANSWERS)
    interview = Interview(build, rows, population)
    with watch_for_ctrl_c() as interrupted, open_cache(cache_path(build.settings)) as cache:
        meter, n_requests = Meter(build.settings, cache, build.started_at), 0
        for rehearsal, scale in interview.rehearse(cache):
            if refusal := rehearsal.refusal(meter, scale):
                raise refusal
            if interrupted.is_set():
                raise Interrupted
            n_requests = rehearsal.requests.total()
        with interview.asking(cache, interrupted, meter, n_requests) as asker:
            tables = (interview.ask(rows, asker) for rows in interview.batches())
            return build.engine.write(tables, ANSWERS)


@step(USAGE)
def usage(build: Build, *_after: Relation) -> Relation:
    path = cache_path(build.settings)
    if not path.is_file():
        return build.engine.write([], USAGE)
    with open_cache(path) as cache:
        return build.engine.write([read_usage(cache)], USAGE)
