"""Carry a request through the SDK: in this process, or in another when one core is too few."""

import asyncio
import itertools
import pickle
import sys
from typing import Any, NamedTuple

import httpx2
import openai

from silic.errors import SilicError


class Delivery(NamedTuple):
    status: int | None = None
    content: bytes = b""
    wait: float | None = None  # the seconds that the server asks us to wait
    fault: str | None = None
    was_sent: bool = True


class Courier:
    def __init__(self, options: dict[str, Any]) -> None:
        # The SDK's default transport takes half as long again over each request.
        self._client = openai.AsyncOpenAI(**options, http_client=openai.DefaultAioHttpClient())
        self._url, self._timeout = f"{options['base_url']}/chat/completions", options["timeout"]

    async def post(self, body: bytes) -> Delivery:
        try:
            # The SDK's own time-out is between bytes.
            async with asyncio.timeout(self._timeout):
                response = await self._client.post(self._url, content=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            response = error.response
        except (TimeoutError, openai.APIConnectionError) as error:
            # This transport reports a refused connection as a time-out.
            if isinstance(error.__cause__, (httpx2.ConnectError, httpx2.ConnectTimeout)):
                return Delivery(fault="no connection", was_sent=False)
            is_slow = isinstance(error, (TimeoutError, openai.APITimeoutError))
            return Delivery(fault="no answer within llm_timeout" if is_slow else "connection lost")
        wait = self._client._parse_retry_after_header(response.headers)
        return Delivery(response.status_code, response.content, wait)

    async def close(self) -> None:
        await self._client.close()


class RemoteCourier:
    """A Courier in a child process, which ends as soon as its pipe closes."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._waiting: dict[int, asyncio.Future[Delivery]] = {}
        self._numbers = itertools.count()
        self._child = asyncio.create_task(self._start(options))

    async def _start(self, options: dict[str, Any]) -> Any:
        pipe = asyncio.subprocess.PIPE
        # In a session of its own it hears no Ctrl-C, and so delivers what is on its way.
        child: Any = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe, start_new_session=True
        )
        child.stdin.write(_frame(options))
        self._listener = asyncio.create_task(self._listen(child.stdout))
        return child

    async def _listen(self, pipe: asyncio.StreamReader) -> None:
        while message := await _read(pipe):
            if not (future := self._waiting.pop(message[0])).done():
                future.set_result(Delivery(*message[1:]))

    async def post(self, body: bytes) -> Delivery:
        child, number = await asyncio.shield(self._child), next(self._numbers)
        future = self._waiting[number] = asyncio.get_running_loop().create_future()
        child.stdin.write(_frame((number, body)))
        await asyncio.wait([future, self._listener], return_when=asyncio.FIRST_COMPLETED)
        if not future.done():
            raise SilicError("The process that sends the LLM's requests ended. Build again.")
        return future.result()

    async def close(self) -> None:
        child = await self._child
        child.stdin.close()
        await asyncio.gather(child.wait(), self._listener)


def _frame(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(4) + data


async def _read(pipe: asyncio.StreamReader) -> Any:
    try:
        return pickle.loads(await pipe.readexactly(int.from_bytes(await pipe.readexactly(4))))
    except asyncio.IncompleteReadError:
        return None


async def _serve() -> None:
    pipe = asyncio.StreamReader()
    loop = asyncio.get_running_loop()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(pipe), sys.stdin)
    replies, _ = await loop.connect_write_pipe(asyncio.Protocol, sys.stdout)
    courier, tasks = Courier(await _read(pipe)), set[asyncio.Task[None]]()

    async def carry(number: int, body: bytes) -> None:
        replies.write(_frame((number, *await courier.post(body))))

    def finish(task: asyncio.Task[None]) -> None:
        tasks.discard(task)
        if not task.cancelled() and task.exception():
            pipe.feed_eof()

    while message := await _read(pipe):
        tasks.add(task := asyncio.create_task(carry(*message)))
        task.add_done_callback(finish)
    for task in list(tasks):
        task.cancel()
    await courier.close()


if __name__ == "__main__":
    asyncio.run(_serve())
