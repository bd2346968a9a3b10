"""The forms that answers must fill in.

Bounds are checked here and left out of the JSON schemas, which some servers reject or ignore.
"""

import json
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from silic.irl.rewards import PAPER_WEIGHTS

BELIEFS = ("attitude", "subjective_norm", "perceived_control")
# What is written before the attributes. A model writes the keys in their order.
_THOUGHTS = {"ccr": BELIEFS, "cot": ("reasoning",)}
_SLACK_IN_A_SUM = 0.05

Answer = dict[str, Any]


class Form(BaseModel):
    model_config = ConfigDict(strict=True, json_schema_extra={"additionalProperties": False})


def _between(low: float, high: float) -> Any:
    return Annotated[float, Field(ge=low, le=high, allow_inf_nan=False)]


def _has_words(text: str) -> str:
    if not any(map(str.isalpha, text)):
        raise ValueError("must be a sentence")
    return text.strip()


def _adds_up(chances: Form) -> Form:
    if abs(sum(vars(chances).values()) - 1) > _SLACK_IN_A_SUM + 1e-9:
        raise ValueError("must add up to 1")
    return chances


def _form(name: str, keys: dict[str, Any]) -> type[Form]:
    # A key such as 65+ cannot be a field's name.
    fields: dict[str, Any] = {
        f"field_{number}": (kind, Field(alias=key))
        for number, (key, kind) in enumerate(keys.items())
    }
    return create_model(name, __base__=Form, **fields)


WEIGHTS = _form("weights", dict.fromkeys(PAPER_WEIGHTS, _between(-2, 2)))
DIRECTIONS = _form("directions", dict.fromkeys(PAPER_WEIGHTS, Literal[-1, 0, 1]))


def attributes_form(classes: dict[str, list[str]], reasoning: str) -> tuple[type[Form], str]:
    """The form, and an outline of it for the prompt: some servers never show the schema."""
    return _attributes_form(json.dumps(classes), reasoning)


@cache
def _attributes_form(classes_json: str, reasoning: str) -> tuple[type[Form], str]:
    thoughts = _THOUGHTS.get(reasoning, ())
    keys: dict[str, Any] = dict.fromkeys(thoughts, Annotated[str, AfterValidator(_has_words)])
    outline: dict[str, Any] = dict.fromkeys(thoughts, "<text>")
    for attribute, names in json.loads(classes_json).items():
        chances = _form(attribute, dict.fromkeys(names, _between(0, 1)))
        keys[attribute] = Annotated[chances, AfterValidator(_adds_up)]
        outline[attribute] = dict.fromkeys(names, "<probability>")
    text = json.dumps(outline, ensure_ascii=False).replace('"<probability>"', "<probability>")
    return _form("attributes", keys), text


class _Bare(GenerateJsonSchema):
    def float_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": "number"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@cache
def schema_of(form: type[Form]) -> dict[str, Any]:
    return form.model_json_schema(schema_generator=_Bare)


def read_answer(text: str, form: type[Form]) -> Answer:
    """Raises ValueError with the first fault, in words that quote nothing of `text`."""
    # Without a schema, models wrap their JSON in thoughts and code fences.
    text = text.rpartition("</think>")[2]
    try:
        filled = form.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        words = fault["msg"].removeprefix("Value error, ")
        raise ValueError(f"{where}: {words}" if where else "not a JSON object") from None
    return filled.model_dump(by_alias=True)
