"""The connection to a lane's endpoint: its address, its key, and what its failures mean."""

from collections.abc import Callable
from urllib.parse import urlsplit

import httpx2

from taskpact.agents.faults import TooSlow, fault_of, is_overflow
from taskpact.agents.supervisor import End, ModelFault
from taskpact.settings import Lane
from taskpact_policies.redact import redact

CONNECT_SECONDS = 15
_VENDORS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


class LaneConnection:
    def __init__(self, lane_name: str, lane: Lane) -> None:
        self._lane_name = lane_name
        self._key = lane.api_key.get_secret_value().strip() if lane.api_key else ""
        self.authorization = {"authorization": f"Bearer {self._key}"} if self._key else {}
        url = lane.base_url or _VENDORS[lane.api]
        # Anthropic's addresses are written both with and without it.
        self.url = url.removesuffix("/v1") + "/v1" if lane.api == "anthropic" else url
        self.http = httpx2.AsyncClient(
            follow_redirects=False,  # the key is for this address alone
            timeout=httpx2.Timeout(lane.timeout_seconds, connect=CONNECT_SECONDS),
            trust_env=urlsplit(url).hostname not in _LOOPBACK,  # proxies
        )

    def silence(self, *, too_slow: bool) -> ModelFault:
        if too_slow:
            return TooSlow("provider", "The model endpoint did not answer in time.")
        setting = f"`lanes.{self._lane_name}.base_url`"
        return ModelFault("provider", f"The model endpoint could not be reached. Check {setting}.")

    def failure(
        self, status: int, body: str, redacted: Callable[[str], str], retry_after: float | None
    ) -> ModelFault | End:
        if is_overflow(status, body):
            return End("overflow")
        return fault_of(status, redacted(redact(body, [self._key])), self._lane_name, retry_after)
