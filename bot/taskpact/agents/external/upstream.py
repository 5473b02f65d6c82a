"""Passes a program's model requests on to the lane's endpoint, with the lane's key."""

import json
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import Any
from urllib.parse import urlsplit

import httpx2

from taskpact.agents.external.gateway import Exchange
from taskpact.agents.external.wire import MAX_KEPT_BYTES, Tap
from taskpact.agents.faults import TooSlow, fault_of, is_overflow
from taskpact.agents.supervisor import End, ModelFault
from taskpact.settings import Lane
from taskpact_policies.redact import redact

CONNECT_SECONDS = 15

_CHAT = "/v1/chat/completions"
_PATHS = {"openai": (_CHAT, "/v1/responses"), "anthropic": ("/v1/messages",)}
_VENDORS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_PASSED_HEADERS = ("accept", "anthropic-beta", "anthropic-version", "user-agent")
# Any other tool runs at the provider, where it has the network that the sandbox lacks.
_LOCAL_TOOLS = (None, "function", "custom", "namespace", "local_shell", "tool_search")


class Upstream:
    def __init__(self, lane_name: str, lane: Lane, redacted: Callable[[str], str]) -> None:
        self._lane_name, self._lane, self._redacted = lane_name, lane, redacted
        self._key = lane.api_key.get_secret_value().strip() if lane.api_key else ""
        base = lane.base_url or _VENDORS[lane.api]
        self._base = base.removesuffix("/v1") + "/v1" if lane.api == "anthropic" else base
        self._http = httpx2.AsyncClient(
            follow_redirects=False,  # the key is for this address alone
            timeout=httpx2.Timeout(lane.timeout_seconds, connect=CONNECT_SECONDS),
            trust_env=urlsplit(base).hostname not in _LOOPBACK,  # proxies
        )

    async def aclose(self) -> None:
        await self._http.aclose()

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
        if self._key:
            headers["authorization"] = f"Bearer {self._key}"
        url = self._base + exchange.path.removeprefix("/v1")
        request = self._http.build_request("POST", url, headers=headers, content=json.dumps(body))
        try:
            response = await self._http.send(request, stream=True)
            if response.status_code == 200:
                return response
            said = await _beginning(response)
        except httpx2.ReadTimeout:
            raise TooSlow("provider", "The model endpoint did not answer in time.") from None
        except httpx2.RequestError:
            setting = f"`lanes.{self._lane_name}.base_url`"
            message = f"The model endpoint could not be reached. Check {setting}."
            raise ModelFault("provider", message) from None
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
        if is_overflow(status, body):
            return End("overflow")
        body = self._redacted(redact(body, [self._key]))
        return fault_of(status, body, self._lane_name, retry_after)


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
