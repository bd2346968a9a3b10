"""Every setting, with its default. Each is a dbt var `silic_<name>` and a flag `--<name>`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from silic.errors import SilicError, suggest

Text = Annotated[str, Field(min_length=1)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    trips: Text | None = Field(None, description="Trips: a file, a glob or a table.")
    persons: Text | None = Field(None, description="People and their homes, likewise.")
    zones: Text | None = Field(None, description="Context for each home zone, likewise.")
    database: Text = Field("silic.duckdb", description="The DuckDB file that holds the tables.")
    model: Text | None = Field(None, description="A trained model, in place of the shipped one.")
    columns: dict[str, str] = Field({}, description="Your column names: {person_id: user}.")
    purposes: dict[str, str] = Field({}, description="Your purposes: {gym: recreation}.")
    modes: dict[str, str] = Field({}, description="Your modes: {funicular: transit}.")
    timezone: Text | None = Field(
        None, description="The IANA zone, such as America/Chicago, for UTC and epoch times."
    )
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, description="How to read dates such as 01/02/2024."
    )
    min_days: int = Field(1, ge=1, le=10**6, description="Diary days that a person needs.")
    reward_model: Literal["hourly", "paper"] = Field(
        "hourly", description="With paper, the paper's reward is fitted too."
    )
    max_iterations: int = Field(500, ge=1, le=10**6, description="The cap on one person's fit.")
    seed: int = Field(0, ge=0, lt=2**32, description="The seed of the random choices in training.")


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
