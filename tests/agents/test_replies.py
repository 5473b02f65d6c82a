"""What vendors want sent, and replies that are odd, broken or endless."""

import asyncio
import json
from contextlib import closing
from dataclasses import replace

import pytest

from taskpact.agents import connection
from taskpact.agents.supervisor import Call
from taskpact.demo.model import Reply, failure, reply
from taskpact.demo.model.formats import render
from taskpact.settings import Lane
from tests.agents.bench import FINISH, note

streaming = pytest.mark.parametrize("api", ["responses", "anthropic"])
chat = pytest.mark.parametrize("api", ["openai"])


def rewritten(answer, change):
    def step(request):
        kind, body = render(answer, request)
        return Reply(body=change(body), headers={"content-type": kind})

    return step


def with_message(**fields):
    def change(text):
        body = json.loads(text) | {"provider": "Google"}
        body["choices"][0]["message"] |= fields
        return body

    return rewritten(reply(note()), change)


@pytest.mark.parametrize(
    ("given", "responses"),
    [
        ({}, True),
        ({"responses": False}, False),
        ({"base_url": "https://api.openai.com/v1"}, False),
        ({"api": "anthropic"}, False),
    ],
)
def test_only_a_lane_without_an_address_takes_to_responses(given, responses):
    assert Lane(model="m", **given).speaks_responses == responses


@chat
async def test_a_model_that_needs_responses_names_the_setting(bench):
    bench.lane["model"] = "gpt-5.6-sol"
    fault = (await bench.run()).fault
    assert fault.cause == "settings"
    assert "`lanes.default.responses`" in fault.message


@pytest.mark.parametrize("api", ["responses"])
async def test_encrypted_reasoning_goes_back_and_nothing_is_stored(bench, model):
    item = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    event = json.dumps({"type": "response.output_item.done", "output_index": 0, "item": item})
    thinking = rewritten(reply(note()), lambda s: s.replace("\n\n", f"\n\ndata: {event}\n\n", 1))
    bench.lane["model"] = "gpt-5.6-sol"
    assert (await bench.run(thinking, FINISH)).reason == "closed"
    body = model.requests[1].body
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert item in body["input"]


@chat
async def test_openrouter_gets_its_reasoning_back(bench, model, monkeypatch):
    monkeypatch.setattr("taskpact.agents.vendors.openai.OPENROUTER", "127.0.0.1")
    bench.lane["model"] = "google/gemini-3-pro"
    detail = {"type": "reasoning.encrypted", "data": "sealed", "format": "google-gemini-v1"}
    await bench.run(with_message(reasoning_details=[detail]), failure(401))
    [sent] = model.requests[1].messages[-2]["reasoning_details"]
    assert sent.items() >= detail.items()


@pytest.mark.parametrize("api", ["anthropic"])
async def test_claude_may_use_its_whole_output(bench, model):
    bench.lane["model"] = "claude-sonnet-5-5"
    await bench.run(FINISH)
    assert (model.requests[0].body["stream"], model.requests[0].body["max_tokens"]) == (
        True,
        128_000,
    )


async def test_cache_writes_are_counted(bench):
    usage = (await bench.run(replace(FINISH, cached_tokens=300, cache_write_tokens=600))).usage
    assert (usage.prompt_tokens, usage.cached_tokens, usage.cache_write_tokens) == (1000, 300, 600)


@streaming
async def test_a_server_may_ignore_stream(bench, model):
    def plainly(answer):
        return lambda asked: Reply(
            body=render(answer, replace(asked, body=asked.body | {"stream": False}))[1]
        )

    bench.lane["model"] = "claude-sonnet-5-5"
    ending = await bench.run(plainly(reply(note())), plainly(FINISH))
    assert (ending.reason, ending.usage.prompt_tokens, bench.notes) == ("closed", 2000, ["a.py"])
    assert len(model.requests) == 2


def without_the_end(events):
    return "".join(event + "\n\n" for event in events.split("\n\n")[:3])


def failing(message):
    error = {
        "type": "error",
        "message": message,
        "error": {"type": "api_error", "message": message},
    }
    event = f"event: error\ndata: {json.dumps(error)}\n\n"
    return rewritten(reply(note()), lambda events: without_the_end(events) + event)


@streaming
@pytest.mark.parametrize(
    ("step", "words"),
    [(rewritten(reply(note()), without_the_end), "broke its reply off"), (failing("Busy"), "Busy")],
)
async def test_no_call_of_a_broken_stream_runs(bench, step, words):
    fault = (await bench.run(*[step] * 3)).fault
    assert (fault.cause, bench.notes) == ("provider", [])
    assert words in fault.message


@streaming
async def test_a_stream_can_tell_of_an_overflow(bench):
    assert (await bench.run(failing("prompt is too long"))).reason == "overflow"


@chat
@pytest.mark.parametrize("id_", ["", None, "same", 7])
async def test_each_call_goes_back_with_an_id_of_its_own(bench, model, id_):
    one = {
        "id": id_,
        "type": "function",
        "function": {"name": "note", "arguments": note().arguments},
    }
    ending = await bench.run(*[with_message(tool_calls=[one, one])] * 2, FINISH)
    messages = model.requests[-1].messages
    called = [one["id"] for message in messages for one in message.get("tool_calls", ())]
    assert called == [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    assert (ending.reason, len(set(called) - {""}), len(bench.notes)) == ("closed", 4, 4)


@chat
@pytest.mark.parametrize(("arguments", "notes"), [({"path": "a.py"}, ["a.py"]), (None, [])])
async def test_arguments_need_not_be_a_string(bench, arguments, notes):
    one = {"id": "a", "type": "function", "function": {"name": "note", "arguments": arguments}}
    ending = await bench.run(with_message(tool_calls=[one]), FINISH)
    assert (ending.reason, bench.notes) == ("closed", notes)


@chat
@pytest.mark.parametrize("words", ["The prompt is too long.", "Show the credit balance."])
@pytest.mark.parametrize("status", [200, 400, 500])
async def test_the_models_words_are_not_taken_for_the_servers(bench, words, status):
    refused = failure(status, f"Failed to parse tool call arguments: {words}")
    unusable = with_message(content=words, tool_calls=[{"id": "a"}])
    ending = await bench.run(unusable if status == 200 else refused, FINISH)
    assert ending.reason == "closed"


@chat
async def test_a_malformed_call_goes_back_well_formed(bench, model):
    await bench.run(reply(Call("note<|end|>", "{}"), Call("note", '{"path": ')), FINISH)
    first, second = (one["function"] for one in model.requests[1].messages[-3]["tool_calls"])
    assert first["name"] == "note__end__"
    assert isinstance(json.loads(second["arguments"]), dict)


async def test_a_first_call_that_the_server_cannot_parse_is_asked_for_again(bench):
    ending = await bench.run(failure(400, "Failed to parse tool call arguments as JSON"), FINISH)
    assert ending.reason == "closed"


@pytest.mark.parametrize(
    "answer",
    [
        rewritten(reply(note("HALF")), lambda body: body.replace("HALF", r"\ud83d")),
        rewritten(reply(note(), text="HALF"), lambda body: body.replace("HALF", r"\ud83d")),
        failure(500, "\ud83d"),
    ],
)
async def test_a_lone_surrogate_is_the_providers_fault(bench, answer):
    fault = (await bench.run(*[answer] * 3)).fault
    assert (fault.cause, bench.notes) == ("provider", [])
    assert fault.message.encode()


@pytest.mark.parametrize(
    ("start", "piece", "words"),
    [
        (b"content-type: text/event-stream\r\n\r\n", b":\n", "in time"),
        (b"\r\n", b" ", "in time"),
        (b"x-header: ", b"x", "in time"),
        (b"content-type: text/event-stream\r\n\r\ndata: ", b"x" * 500_000, "a reply of over"),
        (b"\r\n", b"x" * 500_000, "a reply of over"),
    ],
    ids=["pings", "spaces", "header", "huge stream", "huge"],
)
@pytest.mark.parametrize("api", ["anthropic"])
async def test_a_reply_without_end_is_the_providers_fault(bench, monkeypatch, start, piece, words):
    async def for_ever(reader, writer):
        serving.append(asyncio.current_task())
        writer.write(b"HTTP/1.1 200 OK\r\n" + start)
        with closing(writer):
            while not writer.is_closing():
                writer.write(piece)
                await asyncio.sleep(0.05)

    serving = []
    monkeypatch.setattr(connection, "MAX_STREAM_BYTES", 10**6)
    monkeypatch.setattr(connection, "MAX_WHOLE_BYTES", 10**6)
    async with await asyncio.start_server(for_ever, "127.0.0.1") as server:
        bench.lane["base_url"] = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        bench.lane["timeout_seconds"] = 1 if words == "in time" else 600
        fault = (await bench.run()).fault
        await asyncio.gather(*serving)  # each ends once the agent has hung up
    assert fault.cause == "provider"
    assert words in fault.message
