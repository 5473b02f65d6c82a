import json
from pathlib import Path
from urllib.parse import urlencode

import httpx
import pytest
from fastapi import FastAPI

from taskpact_webhooks.hints import Hint
from taskpact_webhooks.router import MAX_BYTES, webhook_router
from taskpact_webhooks.signature import sign, verify

PAYLOADS = Path(__file__).parents[3] / "shared/github-payloads"
ISSUE = {"repository": {"id": 7, "full_name": "acme/shop"}, "issue": {"number": 12, "body": "é+&"}}
BODY = json.dumps(ISSUE).encode()
HINT = Hint("github", "7", "acme/shop", number=12)


class Endpoint:
    def __init__(self):
        self.secret, self.stored, self.disk_is_full = "secret", [], False
        app = FastAPI()
        app.include_router(webhook_router(lambda forge: {"github": self.secret}[forge], self.sink))
        transport = httpx.ASGITransport(app, raise_app_exceptions=False)
        self.client = httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1")

    async def sink(self, hints):
        if self.disk_is_full:
            raise OSError
        self.stored += hints

    async def post(self, body, event="issues", signature=None, **headers):
        headers["x-github-event"] = event
        headers["x-hub-signature-256"] = sign("secret", body) if signature is None else signature
        reply = await self.client.post("/webhooks/github", content=body, headers=headers)
        return reply.status_code


@pytest.fixture
def endpoint():
    return Endpoint()


def test_githubs_published_signature():
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert verify("It's a Secret to Everybody", b"Hello, World!", signature)
    assert not verify("It's a Secret to Everybody", b"Hello, World?", signature)


@pytest.mark.parametrize(
    "body", [BODY, urlencode({"payload": BODY}).encode(), BODY.replace(b"+", b"\xff")]
)
async def test_a_json_or_form_delivery_is_stored(endpoint, body):
    assert (await endpoint.post(body), endpoint.stored) == (202, [HINT])


async def test_what_could_not_be_stored_is_not_acknowledged(endpoint):
    endpoint.disk_is_full = True
    assert await endpoint.post(BODY) == 500
    endpoint.disk_is_full = False
    assert (await endpoint.post(BODY), endpoint.stored) == (202, [HINT])


@pytest.mark.parametrize(
    "signature",
    ["", sign("other", BODY), sign("secret", b"{}"), "sha1=" + "0" * 40, b"sha256=\xe9"],
)
async def test_a_bad_signature_is_refused(endpoint, signature):
    assert (await endpoint.post(BODY, signature=signature), endpoint.stored) == (401, [])


@pytest.mark.parametrize("secret", [None, ""])
async def test_without_a_secret_nothing_is_accepted(endpoint, secret):
    endpoint.secret = secret
    assert await endpoint.post(BODY, signature=sign("", BODY)) == 503


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"hello",
        b"[]",
        b"\xff",
        b"payload=",
        b"{}",
        b'{"issue": 1}',
        b"[" * 5000,
        BODY.replace(b"12", b"Infinity"),
    ],
    ids=len,
)
async def test_a_malformed_body_is_refused(endpoint, body):
    assert (await endpoint.post(body), endpoint.stored) == (400, [])


@pytest.mark.parametrize("event", ["ping", "invented_next_year", ""])
async def test_other_events_are_acknowledged(endpoint, event):
    assert (await endpoint.post(BODY, event), endpoint.stored) == (202, [])


@pytest.mark.parametrize(
    ("headers", "read"), [({}, 26), ({"content-length": str(MAX_BYTES + 1)}, 0)]
)
async def test_an_oversized_body_is_not_read_on(endpoint, headers, read):
    sent = []

    async def megabytes():
        for n in range(100):
            sent.append(n)
            yield b" " * 1024 * 1024

    assert await endpoint.post(megabytes(), signature=sign("secret", b""), **headers) == 413
    assert len(sent) == read


@pytest.mark.skipif(not PAYLOADS.is_dir(), reason="GitHub's example payloads are not at hand")
async def test_githubs_example_payloads_are_accepted(endpoint):
    paths = sorted(PAYLOADS.glob("*/*.json"))
    assert paths
    for path in paths:
        event, payload = path.parent.name, json.loads(path.read_bytes())
        endpoint.stored = []
        assert await endpoint.post(path.read_bytes(), event) == 202, path
        if event in ("issues", "issue_comment", "pull_request", "pull_request_review"):
            number = (payload.get("issue") or payload["pull_request"])["number"]
            expected = (payload["repository"]["full_name"], number)
            assert [(hint.repo_name, hint.number) for hint in endpoint.stored] == [expected], path
        if payload.get("action") == "rerequested":
            assert {hint.rerun_by for hint in endpoint.stored} == {payload["sender"]["login"]}, path
