"""An HTTP server on a private unix socket, whose owner answers one request at a time."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

MAX_REQUEST_BYTES = 32_000_000
MAX_CONNECTIONS = 32


@dataclass
class Exchange:
    """A POST of a JSON object. A client that has left is no error: its reply is still metered."""

    path: str
    headers: Mapping[str, str]
    send: Send
    body: dict[str, Any] = field(default_factory=dict)
    begun: bool = False
    answered: asyncio.Event = field(default_factory=asyncio.Event)

    async def begin(self, status: int = 200, content_type: str = "application/json") -> None:
        self.begun = True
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
        self._open: set[asyncio.Task[None]] = set()

    async def next(self) -> Exchange | None:
        """None once `hang_up` has been called, and all before it are answered."""
        return await self._waiting.get()

    def hang_up(self) -> None:
        self._waiting.put_nowait(None)

    def abort(self) -> None:
        """Ends each open request, since nobody will answer it."""
        for request in self._open:
            request.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        exchange = Exchange(scope["path"], request.headers, send)
        self._open.add(taking := asyncio.create_task(self._take(request, exchange)))
        try:
            await taking
        except (asyncio.CancelledError, ClientDisconnect):
            if not exchange.begun:  # else uvicorn cuts the connection, as it should
                await exchange.refuse(503, "The gateway has closed.")
        finally:
            self._open.remove(taking)

    async def _take(self, request: Request, exchange: Exchange) -> None:
        if request.method != "POST":
            await exchange.refuse(405, "The gateway takes only POST.")
        elif (body := await _json_object(request)) is None:
            limit = MAX_REQUEST_BYTES // 10**6
            await exchange.refuse(400, f"Send a JSON object of at most {limit} MB.")
        else:
            exchange.body = body
            self._waiting.put_nowait(exchange)
            await exchange.answered.wait()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process's signals are not the gateway's to take."""
        yield


@asynccontextmanager
async def open_gateway() -> AsyncIterator[Gateway]:
    # Not TMPDIR or the data folder: a socket's path may have only about 100 bytes.
    with TemporaryDirectory(prefix="taskpact-", dir="/tmp") as folder:
        gateway = Gateway(Path(folder, "gateway"))
        config = uvicorn.Config(
            gateway,
            interface="asgi3",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_graceful_shutdown=1,  # for a client that neither reads nor leaves
        )
        # It listens from here on, so nobody need wait for the server, which also closes it.
        listener = socket.create_server(str(gateway.socket), family=socket.AF_UNIX)
        server = _Server(config)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield gateway
        finally:
            server.should_exit = True
            gateway.abort()
            await asyncio.shield(serving)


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
