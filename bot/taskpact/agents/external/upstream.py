"""Passes a program's model requests on to the lane's endpoint, with the lane's key."""

import json
from collections.abc import Callable
from contextlib import aclosing
from typing import Any

import httpx2

from taskpact.agents.connection import LaneConnection, is_stream, retry_after
from taskpact.agents.external.gateway import Exchange
from taskpact.agents.external.wire import Tap
from taskpact.agents.supervisor import ModelFault
from taskpact.settings import Lane

_CHAT = "/v1/chat/completions"
_PATHS = {"openai": (_CHAT, "/v1/responses"), "anthropic": ("/v1/messages",)}
_PASSED_HEADERS = (
    "accept",
    "anthropic-beta",
    "anthropic-version",
    "user-agent",
    "x-openai-internal-codex-responses-lite",
)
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
        await self._connection.aclose()

    def objection(self, exchange: Exchange) -> str | None:
        paths, body = _PATHS[self._lane.api], exchange.body
        if exchange.path not in paths:
            return f"This lane serves only {' and '.join(paths)}."
        if body.get("model") != self._lane.model:
            return f"This lane serves only the model {self._lane.model}."
        items = body["input"] if isinstance(body.get("input"), list) else []
        # Codex lists the tools of newer models in an item of the input.
        local = all(_has_only_local_tools(one) for one in (body, *items) if isinstance(one, dict))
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
        url = self._connection.url + exchange.path.removeprefix("/v1")
        response = await self._connection.post(url, headers, json.dumps(body).encode())
        if response.status_code == 200:
            return response
        said = (await self._connection.whole(response)).decode(errors="replace")
        raise self.failure(response.status_code, said, retry_after(response))

    async def sample(self, path: str, body: dict[str, Any]) -> Tap:
        """A request of our own, whose reply goes to no program."""

        async def discard(message: object) -> None:
            return None

        exchange = Exchange(path, {}, discard, body | {"model": self._lane.model, "stream": True})
        tap = await self.relay(await self.ask(exchange), exchange)
        tap.finish()
        if tap.error:
            raise self.failure(200, tap.error)
        return tap

    async def relay(self, response: httpx2.Response, exchange: Exchange) -> Tap:
        tap = Tap(streamed=is_stream(response))
        async with aclosing(response), aclosing(self._connection.chunks(response)) as chunks:
            await exchange.begin(200, response.headers.get("content-type", "application/json"))
            try:
                async for chunk in chunks:
                    await exchange.write(chunk)
                    tap.feed(chunk)
            except ModelFault as fault:  # what came so far is still metered
                tap.error = json.dumps({"error": fault.message})
        return tap

    def failure(self, status: int, body: str, retry_after: float | None = None) -> Exception:
        return self._connection.failure(status, body, self._redacted, retry_after)


def _has_only_local_tools(holder: dict[str, Any]) -> bool:
    """A namespace holds tools of its own."""
    tools = holder.get("tools") or []
    return isinstance(tools, list) and all(
        isinstance(tool, dict) and tool.get("type") in _LOCAL_TOOLS and _has_only_local_tools(tool)
        for tool in tools
    )
