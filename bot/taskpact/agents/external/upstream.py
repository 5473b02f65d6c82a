"""Passes a program's model requests on to the lane's endpoint, with the lane's key."""

import json
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import Any

import httpx2

from taskpact.agents.connection import LaneConnection
from taskpact.agents.external.gateway import Exchange
from taskpact.agents.external.wire import MAX_KEPT_BYTES, Tap
from taskpact.settings import Lane

_CHAT = "/v1/chat/completions"
_PATHS = {"openai": (_CHAT, "/v1/responses"), "anthropic": ("/v1/messages",)}
_PASSED_HEADERS = ("accept", "anthropic-beta", "anthropic-version", "user-agent")
# Any other tool runs at the provider, where it has the network that the sandbox lacks.
_LOCAL_TOOLS = (None, "function", "custom", "namespace", "local_shell", "tool_search")


class Upstream:
    def __init__(self, lane_name: str, lane: Lane, redacted: Callable[[str], str]) -> None:
        self._connection, self._lane, self._redacted = (
            LaneConnection(lane_name, lane),
            lane,
            redacted,
        )

    async def aclose(self) -> None:
        await self._connection.http.aclose()

    def objection(self, exchange: Exchange) -> str | None:
        paths, body = _PATHS[self._lane.api], exchange.body
        if exchange.path not in paths:
            return f"This lane serves only {' and '.join(paths)}."
        if body.get("model") != self._lane.model:
            return f"This lane serves only the model {self._lane.model}."
        tools = body.get("tools") or []
        local = isinstance(tools, list) and all(
            isinstance(tool, dict) and tool.get("type") in _LOCAL_TOOLS for tool in tools
        )
        if not local or body.keys() & {"mcp_servers", "web_search_options"}:
            return "Tools that run at the provider are not allowed."
        return None

    async def ask(self, exchange: Exchange) -> httpx2.Response:
        """A reply that has begun well. The program never sees a failure, or what it quotes."""
        body = exchange.body
        if exchange.path == _CHAT and body.get("stream"):
            body = body | {"stream_options": {"include_usage": True}}
        headers = {name: value for name in _PASSED_HEADERS if (value := exchange.headers.get(name))}
        headers = {name: value for name, value in headers.items() if value.isascii()}
        headers |= {"content-type": "application/json", "accept-encoding": "identity"}
        headers |= self._connection.authorization
        http, url = self._connection.http, self._connection.url + exchange.path.removeprefix("/v1")
        request = http.build_request("POST", url, headers=headers, content=json.dumps(body))
        try:
            response = await http.send(request, stream=True)
            if response.status_code == 200:
                return response
            said = await _beginning(response)
        except httpx2.RequestError as error:
            raise self._connection.silence(too_slow=isinstance(error, httpx2.ReadTimeout)) from None
        raise self.failure(response.status_code, said, _retry_after(response))

    async def sample(self, path: str, body: dict[str, Any]) -> Tap:
        """A request of our own, whose reply goes to no program."""

        async def discard(message: object) -> None:
            return None

        exchange = Exchange(path, {}, discard, body | {"model": self._lane.model, "stream": True})
        tap = await self.relay(await self.ask(exchange), exchange)
        if tap.error:
            raise self.failure(200, tap.error)
        return tap

    async def relay(self, response: httpx2.Response, exchange: Exchange) -> Tap:
        kind = response.headers.get("content-type", "application/json")
        tap = Tap(streamed="event-stream" in kind)
        async with aclosing(response):
            await exchange.begin(200, kind)
            try:
                async for chunk in response.aiter_bytes():
                    await exchange.write(chunk)
                    tap.feed(chunk)
            except httpx2.RequestError:
                tap.error = json.dumps({"error": "The reply broke off."})
        return tap

    def failure(self, status: int, body: str, retry_after: float | None = None) -> Exception:
        return self._connection.failure(status, body, self._redacted, retry_after)


async def _beginning(response: httpx2.Response) -> str:
    data = b""
    async with aclosing(response):
        async for chunk in response.aiter_bytes():
            if len(data := data + chunk) > MAX_KEPT_BYTES:
                break
    return data.decode(errors="replace")


def _retry_after(response: httpx2.Response) -> float | None:
    with suppress(KeyError, ValueError):
        return float(max(int(response.headers["retry-after"]), 0))
    return None
