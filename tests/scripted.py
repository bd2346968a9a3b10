"""A chat completions and Batch API on loopback, whose answers a test can script."""

import asyncio
import json
import random
import re
import threading
import time
from email import message_from_bytes


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 900, "completion_tokens": 100}}


def error(status, code=None, message="No.", **headers):
    body = {"error": {"message": message, "type": code, "code": code}}
    return status, body, {name.replace("_", "-"): value for name, value in headers.items()}


def step_of(request):
    return request["response_format"]["json_schema"]["name"]


def prompt_of(request):
    return request["messages"][0]["content"]


def valid_answer(request):
    """A function of the prompt alone, which differs from person to person."""
    schema = request["response_format"]["json_schema"]["schema"]
    draw = random.Random(prompt_of(request).partition("\nAn earlier reply")[0])
    answer = {}
    for key, kind in schema["properties"].items():
        if "$ref" in kind:
            names = schema["$defs"][kind["$ref"].rpartition("/")[2]]["properties"]
            odds = [draw.random() for _ in names]
            answer[key] = {name: x / sum(odds) for name, x in zip(names, odds, strict=True)}
        elif "enum" in kind:
            answer[key] = draw.choice(kind["enum"])
        else:
            is_text = kind["type"] == "string"
            answer[key] = f"Some {key}." if is_text else round(draw.uniform(-2, 2), 2)
    return answer


def answer_well(request):
    return completion(json.dumps(valid_answer(request)))


class Server:
    """`script(request)` gives (status, body[, headers]), seconds to hang, or None to answer."""

    def __init__(self, latency=0.0):
        self.script, self.latency = (lambda request: None), latency
        self.requests, self.times, self.keys, self.paths = [], [], set(), []
        self.files, self.batches, self.on_create = {}, {}, lambda batch: (200, batch)
        self._loop = asyncio.new_event_loop()
        starting = asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=512)
        self._server = self._loop.run_until_complete(starting)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)

    def end_batches(self, status="completed", share=1.0):
        """Answer this share of each open batch, out of order."""
        for batch in [b for b in self.batches.values() if b["status"] == "in_progress"]:
            lines = [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]
            files = {"output_file_id": [], "error_file_id": []}
            for number, line in reversed(list(enumerate(lines))):
                result = {"custom_id": line["custom_id"], "response": None, "error": None}
                code = None
                if number < share * len(lines):
                    self.requests.append(line["body"])
                    code, body = (self.script(line["body"]) or answer_well(line["body"]))[:2]
                    result["response"] = {"status_code": code, "body": body}
                else:
                    result["error"] = {"code": "batch_expired", "message": "Too late."}
                files["output_file_id" if code == 200 else "error_file_id"].append(
                    json.dumps(result)
                )
            batch["status"] = status
            batch |= {k: self._keep("\n".join(own).encode()) for k, own in files.items() if own}

    def _keep(self, content):
        name = f"file-{random.getrandbits(64)}"
        self.files[name] = content
        return name

    async def _serve(self, reader, writer):
        try:
            while True:
                start, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")[:-2]
                headers = {k.lower(): v for k, v in (line.split(": ", 1) for line in lines)}
                content = await reader.readexactly(int(headers.get("content-length", 0)))
                self.keys.add(headers.get("authorization"))
                status, body, *extra = await self._route(*start.split()[:2], headers, content)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                fields = {"content-type": "application/json", "content-length": len(data)}
                head = "".join(f"{k}: {v}\r\n" for k, v in (fields | dict(*extra)).items())
                writer.write(f"HTTP/1.1 {status} X\r\n{head}\r\n".encode() + data)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def _route(self, method, path, headers, content):
        self.paths.append(f"{method} {path}")
        name = re.search(r"(file|batch)-\d+|$", path)[0]
        if path == "/v1/chat/completions":
            assert headers["content-type"] == "application/json"
            request = json.loads(content)
            self.requests.append(request)
            self.times.append(time.monotonic())
            reply = self.script(request)
            hangs = isinstance(reply, float)
            await asyncio.sleep(reply if hangs else self.latency)
            return answer_well(request) if hangs or reply is None else reply
        if (method, path) == ("POST", "/v1/files"):
            form = message_from_bytes(
                f"content-type: {headers['content-type']}\n\n".encode() + content
            )
            [upload] = [part for part in form.get_payload() if part.get_filename()]
            return 200, {"id": self._keep(upload.get_payload(decode=True))}
        if (method, path) == ("POST", "/v1/batches"):
            batch = json.loads(content) | {
                "id": f"batch-{len(self.batches)}",
                "status": "in_progress",
            }
            self.batches[batch["id"]] = batch
            return self.on_create(batch)
        if name in self.batches:
            return 200, self.batches[name]
        if name in self.files:
            return 200, self.files[name] if method == "GET" else {
                "deleted": bool(self.files.pop(name))
            }
        if path.startswith("/v1/batches?"):
            return 200, {
                "data": [] if "after" in path else [*self.batches.values()],
                "has_more": False,
            }
        return error(404)
