"""The scripted model behind real HTTP, in OpenAI's and Anthropic's formats."""

import json
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from taskpact.demo.model.formats import render
from taskpact.demo.model.replies import Reply, Request, failure

GONE = 410  # a client would try again after a 400

Step = Reply | Callable[[Request], Reply]


class ScriptedModel:
    """A request that finds the script used up, or whose step raises, is kept in `unexpected`."""

    def __init__(self, script: Iterable[Step] | Callable[[Request], Reply] = ()) -> None:
        self.requests: list[Request] = []
        self.unexpected: list[Request] = []
        self.pending: deque[Step] = deque(() if callable(script) else script)
        self.otherwise = script if callable(script) else None
        self._errors: list[Exception] = []

    def __enter__(self) -> Self:
        self._server = _Server(self._answer)
        self.anthropic_url = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.anthropic_url}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        if self._errors:  # an assertion in a step must not die with the server's thread
            raise self._errors[0]

    def add(self, *replies: Step) -> None:
        self.pending.extend(replies)

    def _answer(self, request: Request) -> Reply:
        self.requests.append(request)
        step = self.pending.popleft() if self.pending else self.otherwise
        if step is None:
            self.unexpected.append(request)
            return failure(GONE, f"The script has no reply for request {len(self.requests)}.")
        try:
            return step(request) if callable(step) else step
        except Exception as error:
            self._errors.append(error)
            self.unexpected.append(request)
            return failure(GONE, f"The script failed: {error!r}")


class _Server(ThreadingHTTPServer):
    def __init__(self, answer: Callable[[Request], Reply]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["content-length"]))
        with suppress(ConnectionError, json.JSONDecodeError):  # the client may have given up
            headers = {name.lower(): value for name, value in self.headers.items()}
            request = Request(self.path, headers, raw, json.loads(raw))
            self._send(request, self.server.answer(request))

    def _send(self, request: Request, reply: Reply) -> None:
        kind, body = "application/json", reply.body
        if body is None:
            kind, body = render(reply, request)
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        headers = {"content-type": kind, "content-length": str(len(data))}
        self.send_response(reply.status)
        for name, value in {**headers, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass
