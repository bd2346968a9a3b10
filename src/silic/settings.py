"""Every setting, with its default. Each is a dbt var `silic_<name>` and a flag `--<name>`."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from silic.errors import SilicError, suggest

Text = Annotated[str, Field(min_length=1)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Attribute = Annotated[str, Field(pattern="^[a-z][a-z0-9_]{0,39}$")]
ClassNames = Annotated[list[Text], Field(min_length=2, max_length=20)]

INPUTS = (
    *("trips", "points", "persons", "zones", "transit_stops", "pois"),
    *("labels", "panel_trips", "panel_persons", "zone_shares"),
)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    trips: Text | None = Field(None, description="Trips: a file, a glob, a folder or a table.")
    points: Text | None = Field(None, description="GPS points, likewise.")
    persons: Text | None = Field(None, description="People and their homes, likewise.")
    zones: Text | None = Field(None, description="Zones, with their context and polygons.")
    transit_stops: Text | None = Field(None, description="A GTFS feed, or its stops.txt.")
    pois: Text | None = Field(None, description="Places of interest: a point and a category.")
    labels: Text | None = Field(None, description="Some people's true attributes.")
    panel_trips: Text | None = Field(None, description="The trips of a separate, labelled survey.")
    panel_persons: Text | None = Field(None, description="That survey's people.")
    zone_shares: Text | None = Field(None, description="Census shares of each class by zone.")
    database: Text = Field("silic.duckdb", description="The DuckDB file that holds the tables.")
    engine: Literal["duckdb", "spark"] = Field("duckdb", description="duckdb, or spark.")
    spark_master: Text = Field("local[2]", description="The Spark master.")
    spark_warehouse: Text = Field("silic_spark", description="The folder of Spark's tables.")
    spark_options: dict[str, str] = Field({}, description="More of Spark's configuration.")
    memory_limit: Annotated[str, Field(pattern=r"^\d+(\.\d+)? ?[MGT]i?B$")] | None = Field(
        None, description="DuckDB's memory, such as 8GB. Default: 1 GB a core."
    )

    format: Literal["nhts", "psrc"] | None = Field(
        None, description="Read a survey's official files: nhts or psrc."
    )
    columns: dict[str, str] = Field({}, description="Your column names: {person_id: user}.")
    purposes: dict[str, str] = Field({}, description="Your purposes: {gym: recreation}.")
    modes: dict[str, str] = Field({}, description="Your modes: {funicular: transit}.")
    timezone: Text | None = Field(
        None, description="The IANA zone, such as America/Chicago, for UTC and epoch times."
    )
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, description="How to read dates such as 01/02/2024."
    )

    model: Text | None = Field(None, description="A trained model, in place of the shipped one.")
    save_model: Text | None = Field(None, description="Where to save the model refined on labels.")
    attributes: dict[Attribute, ClassNames] = Field(
        {}, description="More attributes, or other classes: {vehicles: [none, one, more]}."
    )
    rake: bool = Field(False, description="Rake each zone's probabilities to zone_shares.")
    report_zone: Text | None = Field(None, description="A coarser column of zones to sum by.")
    evaluate: bool = Field(False, description="Also score every method on the labels.")
    preset: Literal["paper"] | None = Field(
        None, description="paper: the published filters and hyperparameters."
    )
    min_days: int = Field(1, ge=1, le=10**6, description="Diary days that a person needs.")
    reward_model: Literal["hourly", "paper"] = Field(
        "hourly", description="With paper, the paper's reward is fitted too."
    )
    max_iterations: int = Field(500, ge=1, le=10**6, description="The cap on one person's fit.")
    seed: int = Field(0, ge=0, lt=2**32, description="The seed of every random choice.")

    llm_model: Text | None = Field(None, description="A chat model's name. It turns the LLM on.")
    llm_base_url: Text | None = Field(None, description="The endpoint, if it is not OpenAI's.")
    llm_init: bool = Field(True, description="Ask for the reward's initial weights.")
    llm_updates: bool = Field(True, description="Ask for update directions.")
    llm_rounds: int = Field(3, ge=1, le=100, description="How many times to ask for directions.")
    llm_reasoning: Literal["ccr", "cot", "plain", "features", "diary"] = Field(
        "ccr", description="How attributes are asked for: ccr, cot, plain, features or diary."
    )
    llm_sample: int | None = Field(None, ge=1, description="Ask about this many people only.")
    llm_max_requests: int = Field(10_000, ge=0, description="The most requests of one build.")
    llm_budget_usd: Dollars | None = Field(None, description="The most dollars of one build.")
    llm_input_price: Dollars | None = Field(None, description="Dollars a million input tokens.")
    llm_output_price: Dollars | None = Field(None, description="Dollars a million output tokens.")
    llm_batch: bool = Field(False, description="Use the Batch API; later builds collect.")
    llm_cache: Text | None = Field(None, description="The answers' file, if not by the database.")
    llm_concurrency: int = Field(16, ge=1, le=512, description="Requests at a time.")
    llm_timeout: float = Field(120, gt=0, le=86400, description="Seconds to wait for an answer.")
    llm_max_tokens: int = Field(2000, ge=1, description="The longest answer, with its reasoning.")
    llm_temperature: float | None = Field(None, ge=0, le=2, description="Sent only if set.")
    llm_reasoning_effort: Text | None = Field(None, description="Sent only if set.")
    llm_schema: bool = Field(True, description="Send a JSON schema for each answer.")

    @model_validator(mode="before")
    @classmethod
    def _follow_other_settings(cls, given: dict[str, Any]) -> dict[str, Any]:
        defaults: dict[str, Any] = {}
        if given.get("preset") == "paper":
            defaults = {"min_days": 2, "max_iterations": 20, "reward_model": "paper"}
        if given.get("llm_model"):
            defaults["reward_model"] = "paper"
            is_direct = given.get("llm_reasoning") in ("features", "diary")
            if is_direct or given.get("reward_model") == "hourly":
                defaults |= {"llm_init": False, "llm_updates": False}
        return defaults | given

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.llm_model and self.reward_model == "hourly" and (self.llm_init or self.llm_updates):
            raise SilicError(
                f"{name_setting('llm_init')} and {name_setting('llm_updates')} guide the paper's "
                f"reward. Leave them out, or set {name_setting('reward_model')} to paper."
            )
        n_prices = (self.llm_input_price is not None) + (self.llm_output_price is not None)
        if n_prices == 1 or (self.llm_budget_usd is not None and not n_prices):
            raise SilicError(
                f"To count dollars, set both {name_setting('llm_input_price')} and "
                f"{name_setting('llm_output_price')}, in dollars a million tokens."
            )
        if self.llm_base_url:
            check_url(self.llm_base_url, name_setting("llm_base_url"))
        for name, needed in _NEEDS.items():
            if getattr(self, name) and not getattr(self, needed):
                raise SilicError(
                    f"{name_setting(name)} needs {name_setting(needed)}. Set that too."
                )
        return self


_NEEDS = {
    "panel_trips": "labels",
    "panel_persons": "panel_trips",
    "save_model": "labels",
    "evaluate": "labels",
    "rake": "zone_shares",
    "report_zone": "zones",
}


def check_url(text: str, source: str) -> None:
    with suppress(ValueError):
        url = urlsplit(text)
        is_plain = url.port != 0 and text.isprintable() and not set(text) & set("@?# ")
        if url.scheme in ("http", "https") and url.hostname and is_plain:
            return
    # The address may hold a secret, so it is not repeated.
    raise SilicError(
        f"{source} must be like http://127.0.0.1:8000/v1, with no password and no query. "
        "Put the key in the environment variable OPENAI_API_KEY."
    )


def name_setting(name: str) -> str:
    """A setting as both kinds of user know it."""
    return f"silic_{name} (--{name.replace('_', '-')})"


def read_settings(values: Mapping[str, Any]) -> Settings:
    """Check settings given by name, without the `silic_` prefix."""
    known = Settings.model_fields
    for name in sorted(values.keys() - known.keys()):
        cure = suggest(name, known).replace("mean ", "mean silic_")
        cure = cure or f" The settings are: {', '.join(known)}."
        raise SilicError(f"There is no setting silic_{name}.{cure}")
    try:
        return Settings(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise SilicError(
            f"{name_setting(name)} cannot be {values[name]!r}. {fault['msg']}. "
            f"{known[name].description}"
        ) from None
