"""What is sent to a chat completions endpoint, and what its replies mean."""

import hashlib
import json
import os
from functools import cache
from typing import Any, NamedTuple

from silic.errors import SilicError
from silic.llm.forms import Form, schema_of
from silic.llm.questions import Question
from silic.settings import Settings, check_url, name_setting

_OPENAI = "https://api.openai.com/v1"
_OUT_OF_MONEY = (
    *("insufficient_quota", "credit_balance_exhausted", "billing_not_active"),
    *("billing_hard_limit_reached", "spend_limit_exceeded"),
)
# Errors about one prompt, which say nothing of the next.
_ABOUT_THE_PROMPT = ("content_filter", "context_length_exceeded", "invalid_prompt")


class Reply(NamedTuple):
    """The text of an answer, or the fault that stands in its place."""

    text: str | None = None
    fault: str | None = None
    tokens: tuple[int, int] | None = (0, 0)  # in and out; None if perhaps billed but not told
    status: int | None = None  # of HTTP
    is_about_prompt: bool = False


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        url = settings.llm_base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI
        check_url(url, "OPENAI_BASE_URL")
        self.url = url.rstrip("/")
        self._options = cache(self._options_for)

    def client_options(self) -> dict[str, Any]:
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not key and self.url == _OPENAI:
            raise SilicError(
                "There is no key for OpenAI. Put it in the environment variable OPENAI_API_KEY, "
                f"or set {name_setting('llm_base_url')} to another endpoint."
            )
        if not (key.isascii() and key.isprintable()):
            raise SilicError("OPENAI_API_KEY holds a character that no key has. Set it again.")
        # The SDK would retry spent quota, and could pay twice for a batch.
        return {
            "base_url": self.url,
            "api_key": key or "none",
            "max_retries": 0,
            "timeout": self.settings.llm_timeout,
        }

    def body(self, question: Question, fault: str | None = None) -> bytes:
        """With the fault of the last answer, since the same prompt may get the same answer."""
        prompt = question.prompt
        if fault:
            prompt += f"\nAn earlier reply was of no use ({fault}). Keep to the form, briefly.\n"
        messages = json.dumps([{"role": "user", "content": prompt}])
        # The schema is long, so its JSON is made once.
        return f'{{"messages": {messages}, {self._options(question.form)[0][1:]}'.encode()

    def key(self, question: Question) -> str:
        """A digest of the endpoint, the model, the parameters and the prompt."""
        text = self.url + self._options(question.form)[1] + question.prompt
        return hashlib.sha256(text.encode()).hexdigest()

    def n_characters(self, question: Question) -> int:
        return len(self._options(question.form)[1]) + len(question.prompt)

    def _options_for(self, form: type[Form]) -> tuple[str, str]:
        """As JSON: what is sent, and what the cache knows it by."""
        settings = self.settings
        schema = {"name": form.__name__, "strict": True, "schema": schema_of(form)}
        options = {
            "model": settings.llm_model,
            "store": False,
            "max_completion_tokens": settings.llm_max_tokens,
            "temperature": settings.llm_temperature,
            "reasoning_effort": settings.llm_reasoning_effort,
            "response_format": (
                {"type": "json_schema", "json_schema": schema} if settings.llm_schema else None
            ),
        }
        options = {name: value for name, value in options.items() if value is not None}
        # Only whole answers are kept, so a higher limit need not pay for them again.
        return json.dumps(options), json.dumps(options | {"max_completion_tokens": None})

    def read(self, status: int, body: Any) -> Reply:
        """Raises SilicError when no other request could fare better."""
        if status == 200:
            return _read_completion(body)._replace(status=status)
        error = body.get("error", body) if isinstance(body, dict) else body
        details = error if isinstance(error, dict) else {"message": error}
        code = f"{details.get('code')} {details.get('type')}"
        if status == 402 or any(word in code for word in _OUT_OF_MONEY):
            raise SilicError("The LLM account's quota is spent. Add credit, then build again.")
        if status in (401, 403):
            # The server's words may quote the key.
            raise SilicError(
                f"The LLM endpoint refused the key (HTTP {status}). Check the environment variable "
                f"OPENAI_API_KEY, and that it may use {self.settings.llm_model}."
            )
        if status == 404 or "model_not_found" in code:
            raise SilicError(
                f"The LLM endpoint has no model {self.settings.llm_model} (HTTP {status}). Check "
                f"{name_setting('llm_model')}, and {name_setting('llm_base_url')}, which usually "
                "ends in /v1."
            )
        return Reply(
            fault=f"HTTP {status}: {without_key(str(details.get('message')))}",
            status=status,
            is_about_prompt=any(word in code for word in _ABOUT_THE_PROMPT),
        )


def without_key(text: str) -> str:
    """A server's words, made fit for a log."""
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    text = text.replace(key, "[key]") if len(key) > 3 else text
    return " ".join(text.encode(errors="replace").decode().split())[:300]


def _read_completion(body: Any) -> Reply:
    try:
        tokens = int(body["usage"]["prompt_tokens"]), int(body["usage"]["completion_tokens"])
    except (LookupError, TypeError, ValueError):
        tokens = None
    try:
        choice = body["choices"][0]
        text, ending = choice["message"].get("content"), choice.get("finish_reason")
    except (LookupError, TypeError, AttributeError):
        return Reply(fault="not a chat completion", tokens=tokens)
    if choice["message"].get("refusal") or ending == "content_filter":
        return Reply(fault="refused", tokens=tokens)
    if ending == "length":
        return Reply(fault="cut off at llm_max_tokens", tokens=tokens)
    return Reply(text, None, tokens) if isinstance(text, str) else Reply(None, "no text", tokens)
