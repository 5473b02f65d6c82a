"""What a program did since its last request, as its next one tells, in any of the three formats."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, takewhile
from typing import Any

from taskpact.agents.scribe import Scribe

Part = dict[str, Any]


def take_down(body: Part, scribe: Scribe) -> None:
    """Calls of our own tools were taken down as they were answered."""
    ours = set(scribe.called)
    with suppress(AttributeError, LookupError, TypeError, RecursionError):  # it may send anything
        known = set()
        for part in _latest(body.get("messages") or body["input"]):
            call, kind = part.get("function", part), part.get("type", "")
            key = part.get("call_id") or part.get("tool_use_id") or part.get("id")
            if "name" in call and kind != "tool_result":
                given = call.get("arguments", call.get("input", ""))
                if call["name"].rpartition("__")[2] in ours:
                    known.add(key)
                else:
                    scribe.call(
                        call["name"], given if isinstance(given, str) else json.dumps(given)
                    )
            elif kind == "tool_result" or kind.endswith("_output"):
                if key not in known:
                    scribe.note("refusal" if part.get("is_error") else "result", _text(part))
            elif part.get("role") == "assistant":
                scribe.note("said", _text(part))


def _latest(messages: list[Part]) -> Iterator[Part]:
    """The model's last reply and the answers to it, in parts."""
    answers = list(takewhile(lambda one: not _is_models(one), reversed(messages)))
    reply = takewhile(_is_models, dropwhile(lambda one: not _is_models(one), reversed(messages)))
    for message in reversed([*answers, *reply]):
        content = message.get("content")
        if message.get("role") == "tool":
            yield {"type": "tool_result", "id": message.get("tool_call_id"), "content": content}
        elif isinstance(content, list):
            yield from ({"role": message.get("role")} | part for part in content)
        else:
            yield {key: value for key, value in message.items() if value and key != "tool_calls"}
        yield from message.get("tool_calls") or ()


def _is_models(message: Part) -> bool:
    kind = message.get("type", "")
    return message.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


def _text(node: Any) -> str:
    if isinstance(node, list):
        return "\n".join(map(_text, node))
    if isinstance(node, dict):
        return _text(node.get("text") or node.get("content") or node.get("output"))
    return str(node or "")
