import json

import httpx
import pytest
from fastapi import FastAPI

from taskpact_webhooks import gitea
from taskpact_webhooks.hints import Hint
from taskpact_webhooks.router import webhook_router
from taskpact_webhooks.signature import sign


def body(**fields):
    return json.dumps({"repository": {"id": 7, "full_name": "acme/shop"}, **fields}).encode()


@pytest.mark.parametrize("brand", ["Gitea", "Forgejo"])
@pytest.mark.parametrize(("secret", "status"), [("for gitea", 202), ("for github", 401)])
async def test_a_delivery_needs_giteas_own_secret(brand, secret, status):
    stored, content = [], body(issue={"number": 12})

    async def sink(hints):
        stored.extend(hints)

    app = FastAPI()
    app.include_router(webhook_router(lambda forge: f"for {forge}", sink))
    signature = sign(secret, content).removeprefix("sha256=")
    headers = {f"X-{brand}-Event": "issues", f"X-{brand}-Signature": signature}
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
        reply = await client.post(
            "http://127.0.0.1/webhooks/gitea", content=content, headers=headers
        )
    assert reply.status_code == status
    assert stored == [Hint("gitea", "7", "acme/shop", number=12)] * (status == 202)


@pytest.mark.parametrize(
    ("event", "fields", "about"),
    [
        ("pull_request_rejected", {"pull_request": {"number": 3}}, [{"number": 3}]),
        ("push", {"ref": "refs/heads/a/b"}, [{"branch": "a/b"}]),
        ("push", {"ref": "refs/taskpact/runs/1"}, []),
        ("delete", {"ref": "a/b", "ref_type": "branch"}, [{"branch": "a/b"}]),
        ("delete", {"ref": "v1", "ref_type": "tag"}, []),
        ("status", {"context": "ci", "state": "failure", "sha": "abc"}, [{"head": "abc"}]),
        ("status", {"context": "taskpact/verifier", "state": "success", "sha": "abc"}, []),
        ("wiki", {}, []),
    ],
)
def test_payloads_become_hints(event, fields, about):
    expected = [Hint("gitea", "7", "acme/shop", **each) for each in about]
    assert gitea.hints(event, body(**fields)) == expected
