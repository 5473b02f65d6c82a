"""A model that follows a script, behind real HTTP, in OpenAI's and Anthropic's formats."""

import json
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from taskpact.agents.supervisor import Call

OUTPUT_TOKENS = 50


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
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]

    @property
    def text(self) -> str:
        """The instructions and all messages."""
        return _text([self.body.get("system"), *self.body["messages"]])

    @property
    def last(self) -> str:
        """What the model has not answered yet: the latest tool results, or the user's message."""
        news: list[Any] = []
        for message in self.body["messages"]:
            news = [*news, message] if message["role"] in ("user", "tool") else []
        return _text(news)

    @property
    def fresh(self) -> bool:
        return all(message["role"] != "assistant" for message in self.body["messages"])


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
        render = _anthropic if "/messages" in request.path else _openai
        body = render(reply, request) if reply.body is None else reply.body
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        headers = {"content-type": "application/json", "content-length": str(len(data))}
        self.send_response(reply.status)
        for name, value in {**headers, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _text(node: Any) -> str:
    if isinstance(node, list):
        return "\n".join(filter(None, map(_text, node)))
    if isinstance(node, dict):
        return _text(node.get("text") or node.get("content"))
    return node or ""


def _with_ids(reply: Reply, request: Request) -> list[tuple[str, Call]]:
    turn = len(request.body["messages"])
    return [(f"call_{turn}_{index}", one) for index, one in enumerate(reply.calls)]


def _openai(reply: Reply, request: Request) -> dict[str, Any]:
    calls = [
        {"id": id_, "type": "function", "function": {"name": one.name, "arguments": one.arguments}}
        for id_, one in _with_ids(reply, request)
    ]
    message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls or None}
    reason = "length" if reply.truncated else "tool_calls" if calls else "stop"
    body: dict[str, Any] = {
        "id": "scripted",
        "object": "chat.completion",
        "created": 1,
        "model": request.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
    }
    if reply.prompt_tokens is not None:
        body["usage"] = {
            "prompt_tokens": reply.prompt_tokens,
            "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": reply.prompt_tokens + OUTPUT_TOKENS,
        }
    return body


def _anthropic(reply: Reply, request: Request) -> dict[str, Any]:
    calls = [
        {"type": "tool_use", "id": id_, "name": one.name, "input": json.loads(one.arguments)}
        for id_, one in _with_ids(reply, request)
    ]
    body: dict[str, Any] = {
        "id": "scripted",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": [{"type": "text", "text": reply.text}, *calls] if reply.text else calls,
        "stop_reason": "max_tokens" if reply.truncated else "tool_use" if calls else "end_turn",
    }
    if reply.prompt_tokens is not None:
        body["usage"] = {
            "input_tokens": reply.prompt_tokens - reply.cached_tokens,
            "cache_read_input_tokens": reply.cached_tokens,
            "output_tokens": OUTPUT_TOKENS,
        }
    return body
