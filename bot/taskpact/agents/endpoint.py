"""Asks a lane's model, and gives a whole, sound reply or says why there is none."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import ModelRequestRejectedError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json

from taskpact.agents.carrier import Carrier
from taskpact.agents.connection import LaneConnection
from taskpact.agents.supervisor import ModelFault
from taskpact.agents.vendors import model_of
from taskpact.settings import Lane

_REPLY = re.compile(r'"(choices|content|output)"\s*:')
_ERROR = re.compile(r'"error"\s*:\s*[{"]')


class Endpoint:
    """Serves one request at a time."""

    def __init__(self, lane_name: str, lane: Lane) -> None:
        self._lane_name = lane_name
        self._connection = LaneConnection(lane_name, lane)
        self._carrier = Carrier(self._connection)
        self._model = model_of(lane, self._connection.url, self._carrier)
        most = lane.max_output_tokens
        self._limit = ModelSettings(max_tokens=most) if most else None
        # Chat servers differ in how they stream usage and calls, and agree on a whole reply.
        self._streams = lane.api == "anthropic" or lane.speaks_responses

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def request(
        self,
        history: list[ModelMessage],
        tools: list[ToolDefinition],
        redacted: Callable[[str], str],
    ) -> ModelResponse:
        """Raises `ModelFault`, or `End` where the context is full."""
        self._carrier.forget()
        offer = ModelRequestParameters(function_tools=tools)
        try:
            response = await (self._streamed if self._streams else self._whole)(history, offer)
        except Exception as error:  # an answer of the wrong shape breaks the SDKs in any way
            return self._explain(error, redacted)
        if said := self._carrier.tap.error:
            raise self._connection.failure(200, said, redacted, None)
        if response.state != "complete":
            raise ModelFault("provider", "The model endpoint broke its reply off.")
        try:
            to_json(response.parts)
        except ValueError:  # a lone surrogate, which could be neither stored nor sent back
            raise ModelFault("provider", "The model endpoint sent invalid Unicode.") from None
        return response

    async def _whole(
        self, history: list[ModelMessage], offer: ModelRequestParameters
    ) -> ModelResponse:
        return await model_request(
            self._model,
            history,
            model_settings=self._limit,
            model_request_parameters=offer,
            instrument=False,
        )

    async def _streamed(
        self, history: list[ModelMessage], offer: ModelRequestParameters
    ) -> ModelResponse:
        try:
            async with model_request_stream(
                self._model,
                history,
                model_settings=self._limit,
                model_request_parameters=offer,
                instrument=False,
            ) as stream:
                async for _ in stream:
                    pass
                return stream.get()
        except Exception:
            if self._carrier.status != 200 or self._carrier.whole is None:
                raise
        # The server ignored `stream`. The carrier gives its reply again, so nothing is sent; but
        # without a limit, pydantic-ai would expect a stream once more.
        return await model_request(
            self._model,
            history,
            model_settings={"max_tokens": 1},
            model_request_parameters=offer,
            instrument=False,
        )

    def _explain(self, error: Exception, redacted: Callable[[str], str]) -> ModelResponse:
        carrier = self._carrier
        if carrier.fault:
            raise carrier.fault from None
        if carrier.status is None and isinstance(error, ModelRequestRejectedError):
            raise self._unsendable(error) from None
        if carrier.status is None:
            raise error
        body = carrier.tap.error or (carrier.whole or b"").decode(errors="replace")
        if carrier.status == 200 and _lacks_only_usage(body):
            return ModelResponse([])  # the supervisor names this fault
        if carrier.status == 200 and _REPLY.search(body) and not _ERROR.search(body):
            body = ""  # the model's words say nothing about the fault
        retry_after = getattr(error, "retry_after", None)
        raise self._connection.failure(carrier.status, body, redacted, retry_after) from None

    def _unsendable(self, error: ModelRequestRejectedError) -> ModelFault:
        lane = f"lanes.{self._lane_name}"
        sentence = f"The model cannot be asked ({error.message.rstrip('.')}). Check `{lane}.model`."
        if "Chat Completions" in error.message:
            sentence = f"The model takes tools only in the Responses API. Set `{lane}.responses`."
        return ModelFault("settings", sentence)


def _lacks_only_usage(body: str) -> bool:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        message = json.loads(body)
        return isinstance(message["content"], list) and not message.get("usage")
    return False
