"""An HTTP server on a private unix socket, whose owner answers one request at a time."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send
from uvicorn import Config
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

MAX_REQUEST_BYTES = 32_000_000
MAX_CONNECTIONS = 32


@dataclass
class Exchange:
    """A POST of a JSON object. A client that has left is no error: its reply is still metered."""

    path: str
    headers: Mapping[str, str]
    send: Send
    body: dict[str, Any] = field(default_factory=dict)
    answered: asyncio.Event = field(default_factory=asyncio.Event)

    async def begin(self, status: int = 200, content_type: str = "application/json") -> None:
        headers = [(b"content-type", content_type.encode())]
        await self.send({"type": "http.response.start", "status": status, "headers": headers})

    async def write(self, data: bytes) -> None:
        await self.send({"type": "http.response.body", "body": data, "more_body": True})

    async def end(self, data: bytes = b"") -> None:
        await self.send({"type": "http.response.body", "body": data})
        self.answered.set()

    async def refuse(self, status: int, message: str) -> None:
        error = {"type": "invalid_request_error", "message": message}
        await self.begin(status)
        await self.end(json.dumps({"type": "error", "error": error}).encode())


class Gateway:
    def __init__(self, socket: Path) -> None:
        self.socket = socket
        self._waiting: asyncio.Queue[Exchange | None] = asyncio.Queue()

    async def next(self) -> Exchange | None:
        """None once `hang_up` has been called, and all before it are answered."""
        return await self._waiting.get()

    def hang_up(self) -> None:
        self._waiting.put_nowait(None)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        exchange = Exchange(scope["path"], request.headers, send)
        with suppress(asyncio.CancelledError, ClientDisconnect):
            if request.method != "POST":
                await exchange.refuse(405, "The gateway takes only POST.")
            elif (body := await _json_object(request)) is None:
                limit = MAX_REQUEST_BYTES // 10**6
                await exchange.refuse(400, f"Send a JSON object of at most {limit} MB.")
            else:
                exchange.body = body
                self._waiting.put_nowait(exchange)
                await exchange.answered.wait()


@asynccontextmanager
async def open_gateway() -> AsyncIterator[Gateway]:
    # Not TMPDIR or the data folder: a socket's path may have only about 100 bytes.
    with TemporaryDirectory(prefix="taskpact-", dir="/tmp") as folder:
        gateway, state = Gateway(Path(folder, "gateway")), ServerState()
        config = Config(
            gateway,
            interface="asgi3",
            ws="none",
            log_config=None,
            proxy_headers=False,
            limit_concurrency=MAX_CONNECTIONS,
        )

        # uvicorn's own server would take over the process's signals.
        def connect() -> H11Protocol:
            protocol = H11Protocol(config, state, {})
            protocol.access_log = False
            return protocol

        server = await asyncio.get_running_loop().create_unix_server(connect, gateway.socket)
        try:
            yield gateway
        finally:
            server.close()
            for connection in list(state.connections):
                connection.transport.abort()
            await asyncio.sleep(0)  # lets each request learn that its client is gone
            for task in state.tasks:
                task.cancel()
            await asyncio.gather(*state.tasks, return_exceptions=True)


async def _json_object(request: Request) -> dict[str, Any] | None:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > MAX_REQUEST_BYTES:
            return None
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return body if isinstance(body, dict) else None
