"""Count one build's requests and dollars against its caps, and record them."""

import pyarrow as pa

from silic.errors import SilicError
from silic.llm.cache import Cache
from silic.llm.questions import Step
from silic.settings import Settings, name_setting

USAGE = pa.schema(
    {
        "started_at": pa.string(),
        "model": pa.string(),
        "step": pa.string(),
        "requests": pa.int64(),
        "failures": pa.int64(),
        "cache_hits": pa.int64(),
        "input_tokens": pa.int64(),
        "output_tokens": pa.int64(),
        "cost_usd": pa.float64(),
        "last_failure": pa.string(),
    }
)
# Prompts are rich in digits, which take more tokens than prose does.
CHARACTERS_A_TOKEN = 3
USUAL_OUTPUT_TOKENS = 300
BATCH_DISCOUNT = 0.5


def price(settings: Settings, tokens: tuple[float, float], is_batch: bool) -> float | None:
    if settings.llm_input_price is None or settings.llm_output_price is None:
        return None
    dollars = (tokens[0] * settings.llm_input_price + tokens[1] * settings.llm_output_price) / 1e6
    return dollars * (BATCH_DISCOUNT if is_batch else 1)


def worst_price(settings: Settings, n_characters: int) -> float:
    tokens = n_characters / 2, settings.llm_max_tokens
    return price(settings, tokens, settings.llm_batch) or 0.0


def read_usage(cache: Cache) -> pa.Table:
    rows = cache.connection.execute(f"select {', '.join(USAGE.names)} from usage")
    return pa.Table.from_pylist([dict(zip(USAGE.names, row, strict=True)) for row in rows], USAGE)


class Meter:
    def __init__(self, settings: Settings, cache: Cache, started_at: str) -> None:
        self._settings, self._cache, self._started_at = settings, cache, started_at
        self.requests, self.dollars = 0, 0.0

    def carry_on(self) -> None:
        """Count from what an earlier step of this build has spent."""
        self.requests, self.dollars = self._cache.connection.execute(
            "select coalesce(sum(requests), 0), total(cost_usd) from usage where started_at = ?",
            [self._started_at],
        ).fetchone()

    def reserve(self, dollars: float) -> SilicError | None:
        """Count a request at its worst price, or return why it cannot be sent."""
        budget = self._settings.llm_budget_usd
        if self.requests >= self._settings.llm_max_requests:
            cap = "llm_max_requests"
        elif budget is not None and self.dollars + dollars > budget:
            cap = "llm_budget_usd"
        else:
            self.requests += 1
            self.dollars += dollars
            return None
        return SilicError(
            f"The build reached {name_setting(cap)} after {self.requests:,} requests, because "
            "answers had to be asked for again or were longer than expected. Those that arrived "
            "are kept: build again to go on."
        )

    def settle(
        self, step: Step, reserved: float, tokens: tuple[int, int], fault: str | None
    ) -> None:
        """Replace what was reserved for a request with what it cost."""
        self.dollars += (price(self._settings, tokens, False) or 0.0) - reserved
        self.record(step, requests=1, tokens=tokens, fault=fault)

    def record(
        self,
        step: Step,
        requests: int = 0,
        cache_hits: int = 0,
        tokens: tuple[int, int] = (0, 0),
        fault: str | None = None,
        is_batch: bool = False,
    ) -> None:
        self._cache.connection.execute(
            """
            insert into usage values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            on conflict do update set
                requests = requests + excluded.requests,
                failures = failures + excluded.failures,
                cache_hits = cache_hits + excluded.cache_hits,
                input_tokens = input_tokens + excluded.input_tokens,
                output_tokens = output_tokens + excluded.output_tokens,
                cost_usd = cost_usd + excluded.cost_usd,
                last_failure = coalesce(excluded.last_failure, last_failure)
            """,
            [
                *(self._started_at, self._settings.llm_model, step),
                *(requests, fault is not None, cache_hits, *tokens),
                *(price(self._settings, tokens, is_batch), fault),
            ],
        )
