import itertools
import threading
from datetime import date

import pyarrow as pa
import pytest

from silic.attributes.model import load_model
from silic.inputs.contract import CONTEXT
from silic.llm import live
from silic.llm.cache import open_cache
from silic.llm.chain import Chain
from silic.llm.desk import Desk
from silic.llm.endpoint import Endpoint
from silic.llm.meter import Meter, read_usage
from silic.llm.rehearsal import Rehearsal
from silic.llm.session import open_asker
from silic.llm.subjects import Subjects
from silic.settings import Settings
from silic.stages import person_offsets

MODEL = load_model()


def subjects(n_people):
    """Person i works from 05:00 + i, and then sees a doctor."""
    rows = [
        dict.fromkeys(CONTEXT)
        | {"person_id": f"secret{person:02}", "fingerprint": 0, "day": date(2024, 3, 4 + day)}
        | {"activities": ("0" * (5 + person) + "1" * (4 + day) + "3").ljust(24, "0")}
        | {"second": 3600 * (5 + person + later) + 427, "dest_purpose": purpose, "mode": "car"}
        | {"travel_seconds": 1234, "metres": 8765, "feature_work_hours": 4.5 + person}
        | {"population_density": 16047.36, "urban": True}
        for person in range(n_people)
        for day in range(2)
        for later, purpose in ((0, "work"), (4 + day, "medical"), (5 + day, "home"))
    ]
    batch = pa.RecordBatch.from_pylist(rows)
    return Subjects(batch, person_offsets(batch))


class Builds:
    """The LLM step of successive builds, which share a cache."""

    def __init__(self, server, path):
        self.server, self.path, self._clock = server, path, itertools.count()
        self.interrupted = threading.Event()

    def settings(self, **changes):
        return Settings(**{"llm_model": "m", "llm_base_url": self.server.url} | changes)

    def __call__(self, n_people=1, **changes):
        settings = self.settings(**changes)
        with open_cache(self.path) as cache:
            meter = Meter(settings, cache, str(next(self._clock)))
            with open_asker(Desk(Endpoint(settings), cache, meter, self.interrupted)) as ask:
                chain = Chain(subjects(n_people), settings, ask)
                return chain.run(MODEL.prior, MODEL.classes).to_pylist()

    def rehearse(self, n_people=1, **changes):
        settings = self.settings(**changes)
        with open_cache(self.path) as cache:
            rehearsal = Rehearsal(Endpoint(settings), cache)
            Chain(subjects(n_people), settings, rehearsal).run(MODEL.prior, MODEL.classes)
            return rehearsal.requests.total(), rehearsal.refusal(Meter(settings, cache, "now"))

    def total(self, column):
        with open_cache(self.path) as cache:
            return sum(read_usage(cache)[column].to_pylist())


@pytest.fixture
def ask(server, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "FIRST_WAIT", 0.002)
    return Builds(server, tmp_path / "cache.sqlite")


@pytest.fixture
def diaries():
    return subjects(1).diaries
