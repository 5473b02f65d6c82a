"""A model that follows a script, behind real HTTP, in OpenAI's and Anthropic's formats."""

import json
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from taskpact.agents.scripted_formats import render
from taskpact.agents.supervisor import Call


@dataclass(frozen=True)
class Reply:
    """`body`, where given, is sent as it is. `prompt_tokens=None` leaves the usage out."""

    calls: Sequence[Call] = ()
    text: str = ""
    prompt_tokens: int | None = 1000
    cached_tokens: int = 0
    truncated: bool = False
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    body: dict[str, Any] | str | None = None


def call(name: str, /, **arguments: Any) -> Call:
    return Call(name, json.dumps(arguments))


def reply(*calls: Call, text: str = "", tokens: int | None = 1000) -> Reply:
    return Reply(calls, text, tokens)


def failure(status: int, message: str = "Scripted failure.", *, retry_after: float = 0) -> Reply:
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return Reply(status=status, headers={"retry-after": f"{retry_after:g}"}, body=body)


def overflow() -> Reply:
    return failure(400, "prompt is too long: 210000 tokens > 200000 maximum")


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str]  # with names in lower case
    raw: bytes = field(repr=False)
    body: dict[str, Any]

    @property
    def tools(self) -> list[str]:
        offered = (one for tool in self.body.get("tools", []) for one in tool.get("tools", [tool]))
        return [tool.get("function", tool).get("name") or tool["type"] for tool in offered]

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.body.get("messages") or self.body["input"])

    @property
    def text(self) -> str:
        """The instructions and all messages."""
        return _text([self.body.get("system"), self.body.get("instructions"), *self.messages])

    @property
    def last(self) -> str:
        """What the model has not answered yet: the latest tool results, or the user's message."""
        news: list[Any] = []
        for message in self.messages:
            news = [] if _is_models(message) else [*news, message]
        news = [message for message in news if message.get("role") not in ("system", "developer")]
        return _text(news)

    @property
    def fresh(self) -> bool:
        return not any(map(_is_models, self.messages))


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
            return failure(400, f"The script has no reply for request {len(self.requests)}.")
        try:
            return step(request) if callable(step) else step
        except Exception as error:
            self._errors.append(error)
            self.unexpected.append(request)
            return failure(400, f"The script failed: {error!r}")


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


def _is_models(message: dict[str, Any]) -> bool:
    return message.get("role") == "assistant" or message.get("type") == "function_call"


def _text(node: Any) -> str:
    if isinstance(node, list):
        return "\n".join(filter(None, map(_text, node)))
    if isinstance(node, dict):
        return _text(node.get("text") or node.get("content") or node.get("output"))
    return node or ""
