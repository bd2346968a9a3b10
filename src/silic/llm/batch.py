"""Ask through the Batch API: one build submits questions, and a later one collects the replies."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import openai
from openai.types import Batch

from silic.errors import Interrupted, SilicError
from silic.llm.desk import Desk, Round, Unsent
from silic.llm.endpoint import Reply, without_key
from silic.llm.meter import worst_price
from silic.llm.questions import ATTEMPTS, NoAnswer, Step
from silic.settings import name_setting

# The API takes 50,000 requests or 200 MB a file.
MOST_LINES = 50_000
MOST_BYTES = 150_000_000
_PATH: Any = "/v1/chat/completions"
_ENDED = ("completed", "expired", "cancelled", "failed")


class Batches:
    """The table `batched` holds a question from its submission until its reply has been read."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._sql = desk, desk.cache.connection.execute

    @cached_property
    def _client(self) -> openai.OpenAI:
        return openai.OpenAI(**self._desk.endpoint.client_options())

    def close(self) -> None:
        if "_client" in self.__dict__:
            self._client.close()

    def collect(self) -> None:
        """Fetch the replies of this endpoint's batches that have ended."""
        given_up = "file_id not in (select file_id from batches)"
        self._sql(f"update batched set file_id = null where file_id is not null and {given_up}")
        own = "select file_id, batch_id from batches where url = ?"
        for file_id, batch_id in self._sql(own, [self._desk.endpoint.url]).fetchall():
            with self._explained():
                batch = self._find(file_id, batch_id)
                if batch is None or batch.status in _ENDED:
                    self._finish(file_id, batch)

    def sift(self, asked: Round) -> Unsent:
        """Read the collected replies, and yield what neither has one nor waits for one."""
        for key, question in asked.unanswered:
            own = "select file_id, attempts, text, fault from batched where key = ?"
            row = self._sql(own, [key]).fetchone()
            file_id, attempts, text, fault = row or (None, 0, None, None)
            if file_id:
                continue
            if text is not None or attempts >= ATTEMPTS:
                outcome = self._desk.check(key, question, Reply(text, fault))
                if isinstance(outcome, NoAnswer) and text is not None:
                    fault = outcome.reason
                    self._desk.meter.record(question.step, fault=fault)
                    self._sql(
                        "update batched set text = null, fault = ? where key = ?", [fault, key]
                    )
                if not isinstance(outcome, NoAnswer) or attempts >= ATTEMPTS:
                    self._sql("delete from batched where key = ?", [key])
                    asked.outcomes[key] = outcome
                    continue
            yield key, question, fault

    def send(self, unsent: Unsent) -> None:
        endpoint, _, meter, interrupted = self._desk
        lines: list[tuple[str, Step, bytes]] = []
        size, is_full = 0, False
        for key, question, fault in unsent:
            # A batch cannot be stopped at a cap, so what might not fit waits for the next build.
            worst = worst_price(endpoint.settings, endpoint.n_characters(question))
            is_full = is_full or meter.reserve(worst) is not None
            if not is_full:
                body = json.loads(endpoint.body(question, fault))
                line = {"custom_id": key, "method": "POST", "url": _PATH, "body": body}
                lines.append((key, question.step, json.dumps(line).encode() + b"\n"))
                size += len(lines[-1][2])
            if len(lines) == MOST_LINES or size > MOST_BYTES:
                self._submit(lines)
                lines, size = [], 0
        if lines and not interrupted.is_set():
            self._submit(lines)

    def _submit(self, lines: list[tuple[str, Step, bytes]]) -> None:
        with self._explained():
            content = b"".join(line for _, _, line in lines)
            file_id = self._client.files.create(file=("silic.jsonl", content), purpose="batch").id
            # Recorded first: if the batch's creation is cut short, the next build looks for it.
            with self._desk.cache.transaction():
                self._sql(
                    "insert into batches values (?, ?, null)", [file_id, self._desk.endpoint.url]
                )
                for key, step, _ in lines:
                    self._sql(
                        "insert into batched values (?, ?, ?, 0, null, null) "
                        "on conflict do update set file_id = excluded.file_id",
                        [key, step, file_id],
                    )
            if self._desk.interrupted.is_set():
                raise Interrupted
            try:
                batch = self._client.batches.create(
                    input_file_id=file_id, endpoint=_PATH, completion_window="24h"
                )
            except openai.APIStatusError as error:
                # After any other failure the batch may exist all the same.
                if error.status_code < 500 or error.status_code == 501:
                    self._finish(file_id, None)
                raise
        self._confirm(file_id, batch)

    def _confirm(self, file_id: str, batch: Batch) -> None:
        with self._desk.cache.transaction():
            self._sql("update batches set batch_id = ? where file_id = ?", [batch.id, file_id])
            steps = Counter(self._steps(file_id).values())
            for step, count in steps.items():
                self._desk.meter.record(step, requests=count)

    def _steps(self, file_id: str) -> dict[str, Step]:
        return dict(self._sql("select key, step from batched where file_id = ?", [file_id]))

    def _find(self, file_id: str, batch_id: str | None) -> Batch | None:
        if batch_id:
            try:
                return self._client.batches.retrieve(batch_id)
            except openai.NotFoundError:
                raise SilicError(
                    f"The LLM endpoint does not know the batch {batch_id}, which is paid for. Use "
                    "the key that submitted it. To give it up, run this on the LLM cache: "
                    f"delete from batches where batch_id = '{batch_id}'"
                ) from None
        for batch in self._client.batches.list(limit=100):
            if batch.input_file_id == file_id:
                self._confirm(file_id, batch)
                return batch
        return None

    def _finish(self, file_id: str, batch: Batch | None) -> None:
        files = (
            [name for name in (batch.output_file_id, batch.error_file_id) if name] if batch else []
        )
        lines = []
        for name in files:
            # The provider deletes results after a month. Their questions are then asked again.
            with suppress(openai.NotFoundError):
                lines += self._client.files.content(name).content.splitlines()
        steps, stop = self._steps(file_id), None
        with self._desk.cache.transaction():
            for line in lines:
                try:
                    self._take(json.loads(line), steps)
                except (ValueError, LookupError, TypeError):
                    continue
                except SilicError as error:
                    stop = error
            # What an expired batch did not reach is asked again, and counts as no attempt.
            self._sql("update batched set file_id = null where file_id = ?", [file_id])
            self._sql("delete from batches where file_id = ?", [file_id])
        for name in (file_id, *files):
            with suppress(openai.APIError):
                self._client.files.delete(name)
        if batch and batch.status == "failed":
            errors = (batch.errors.data if batch.errors else None) or []
            why = without_key("; ".join(str(error.message) for error in errors[:3]))
            raise SilicError(f"The batch {batch.id} failed. {why} Mend that, then build again.")
        if stop:
            raise stop

    def _take(self, line: Any, steps: dict[str, Step]) -> None:
        key, response = line["custom_id"], line["response"]
        reply = self._desk.endpoint.read(response["status_code"], response["body"])
        self._desk.meter.record(
            steps.pop(key), tokens=reply.tokens or (0, 0), fault=reply.fault, is_batch=True
        )
        self._sql(
            "update batched set attempts = attempts + 1, text = ?, fault = ? where key = ?",
            [reply.text and reply.text.encode(errors="replace").decode(), reply.fault, key],
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            if error.status_code in (404, 405, 501):
                raise SilicError(
                    f"The LLM endpoint has no Batch API. Leave out {name_setting('llm_batch')}."
                ) from None
            fault = self._desk.endpoint.read(error.status_code, error.body).fault
            raise SilicError(f"The Batch API failed. {fault} Build again.") from None
        except openai.APIError:
            raise SilicError("The Batch API cannot be reached. Build again.") from None
