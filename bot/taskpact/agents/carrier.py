"""Carries a vendor's SDK's requests over the lane's connection, and keeps what went wrong."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass

import httpx2

from taskpact.agents.connection import LaneConnection, is_stream
from taskpact.agents.external.wire import Tap
from taskpact.agents.supervisor import ModelFault

# The SDKs add others from the environment, which are not meant for this endpoint.
_SENT_HEADERS = ("accept", "anthropic-beta", "anthropic-version", "user-agent")


class Carrier(httpx2.AsyncBaseTransport):
    def __init__(self, connection: LaneConnection) -> None:
        self._connection = connection
        self.forget()

    def forget(self) -> None:
        self.fault: ModelFault | None = None  # the SDKs hide it inside errors of their own
        self.status: int | None = None
        self.whole: bytes | None = None  # a reply that was no stream
        self.tap = Tap(streamed=True)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if self.status == 200 and self.whole is not None:
            # It answered a request for a stream, and is now asked for as what it is.
            return httpx2.Response(200, content=self.whole, headers=_typed("application/json"))
        sent = {name: value for name in _SENT_HEADERS if (value := request.headers.get(name))}
        self.forget()
        try:
            response = await self._connection.post(str(request.url), sent, request.content)
            self.status = response.status_code
            if is_stream(response):
                events = _Events(self._watched(response))
                return httpx2.Response(200, stream=events, headers=_typed("text/event-stream"))
            self.whole = await self._connection.whole(response)
        except ModelFault as fault:
            self.fault = fault
            raise
        response.headers.pop("content-encoding", None)  # it is decoded already
        return httpx2.Response(self.status, content=self.whole, headers=response.headers)

    async def _watched(self, response: httpx2.Response) -> AsyncGenerator[bytes, None]:
        try:
            async with aclosing(self._connection.chunks(response)) as chunks:
                async for chunk in chunks:
                    self.tap.feed(chunk)
                    yield chunk
        except ModelFault as fault:
            self.fault = fault
            raise


@dataclass
class _Events(httpx2.AsyncByteStream):
    chunks: AsyncGenerator[bytes, None]

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self.chunks

    async def aclose(self) -> None:
        await self.chunks.aclose()


def _typed(kind: str) -> dict[str, str]:
    return {"content-type": kind}
