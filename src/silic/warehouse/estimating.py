"""Say what a build would send to the LLM and what it would cost, without sending."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb

from silic.errors import SilicError
from silic.llm.cache import cache_path, open_cache
from silic.llm.endpoint import Endpoint
from silic.llm.meter import CHARACTERS_A_TOKEN, Meter, price
from silic.llm.questions import Step
from silic.llm.rehearsal import Rehearsal
from silic.settings import Settings, name_setting
from silic.warehouse.build import build
from silic.warehouse.engine import DuckDB
from silic.warehouse.llm_steps import Interview
from silic.warehouse.step import Build

# Past this many requests, the rest of the people are taken to be like those seen.
_ENOUGH = 50_000


def estimate(settings: Settings, report: Callable[[str], object] = lambda _: None) -> str:
    """Builds the working tables that the prompts come from, and leaves the marts alone."""
    if not settings.llm_model:
        raise SilicError(f"Only an LLM costs anything. Set {name_setting('llm_model')}.")
    if settings.engine == "duckdb":
        return _estimate(settings, report)
    from silic.engines.spark_folder import copy_forgotten

    # The engine changes no prompt.
    with tempfile.TemporaryDirectory(prefix="silic-") as scratch:
        changes = {"engine": "duckdb", "database": f"{scratch}/estimate.duckdb"}
        with duckdb.connect(changes["database"]) as connection:
            copy_forgotten(Path(settings.spark_warehouse).expanduser(), connection)
        changes["llm_cache"] = str(cache_path(settings))
        return _estimate(settings.model_copy(update=changes), report)


def _estimate(settings: Settings, report: Callable[[str], object]) -> str:
    build(settings, report, select=["+int_silic__llm_inputs"])
    path = cache_path(settings)
    with (
        duckdb.connect(settings.database) as connection,
        open_cache(path if path.exists() else ":memory:") as cache,
    ):
        tables = ("stg_silic__settings", "int_silic__llm_inputs", "int_silic__population")
        row, *relations = (connection.sql(f"from {name}") for name in tables)
        interview = Interview(Build(DuckDB(connection), row), *relations)
        rehearsal, scale = Rehearsal(Endpoint(settings), cache), 1.0
        for rehearsal, scale in interview.rehearse(cache):
            if rehearsal.requests.total() > _ENOUGH and scale > 1:
                break
        refusal = rehearsal.refusal(Meter(settings, cache, interview.build.started_at), scale)
    lines = [*_examples(rehearsal, settings), *_costs(rehearsal, settings, scale)]
    return "\n".join([*lines, f"It does not fit. {refusal}" if refusal else "Nothing was sent."])


def _examples(rehearsal: Rehearsal, settings: Settings) -> list[str]:
    endpoint, lines = Endpoint(settings), []
    for step, question in rehearsal.examples.items():
        body = json.loads(endpoint.body(question))
        [message] = body.pop("messages")
        if body.pop("response_format", None):
            body["response_format"] = "a JSON schema of the keys that the prompt names"
        lines += [f"--- {step}, for the first person, to {endpoint.url}", json.dumps(body), ""]
        lines += [message["content"]]
    if len(rehearsal.examples) > 1:
        lines += ["Where an earlier answer is not in the cache, its weights are shown as ones.", ""]
    return lines


def _costs(rehearsal: Rehearsal, settings: Settings, scale: float) -> list[str]:
    def line(title: str, steps: list[Step]) -> str:
        requests = scale * sum(rehearsal.requests[step] for step in steps)
        given, answered = (scale * count for count in rehearsal.tokens(steps))
        cost = price(settings, (given, answered), settings.llm_batch)
        dollars = "" if cost is None else f"{cost:12,.2f}"
        return f"{title:<12}{requests:12,.0f}{given:15,.0f}{answered:15,.0f}{dollars}"

    steps = list(rehearsal.examples)
    is_priced = settings.llm_input_price is not None
    return [
        f"{'step':<12}{'requests':>12}{'input tokens':>15}{'output tokens':>15}"
        + f"{'dollars':>12}" * is_priced,
        *(line(step, [step]) for step in steps),
        line("total", steps),
        "",
        "Requests are the most that is needed if every answer is valid, less those in the cache.",
        f"Tokens are rough: {CHARACTERS_A_TOKEN} characters each, with no hidden reasoning.",
        *[f"The first 1 in {scale:,.1f} people stand for the rest."] * (scale > 1),
        *["For dollars, set --llm-input-price and --llm-output-price."] * (not is_priced),
    ]
