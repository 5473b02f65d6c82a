"""The adapter and the webhook route against an emulator that others wrote."""

import asyncio
import json
import queue
import shutil
import socket
import subprocess
from contextlib import aclosing, contextmanager
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from fastapi import FastAPI

from taskpact.forges.github import GitHubForge
from taskpact.forges.github.manifest import shipped
from taskpact.forges.protocol import CheckReport, Label, RepoAddress
from taskpact.settings import GitHubSettings
from taskpact_webhooks.router import webhook_router
from tests.support.github.auth import pem
from tests.support.serving import serve

TOOLS = Path(__file__).parents[3] / ".ci/tools"

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (TOOLS / "node_modules/emulate").is_dir()),
    reason="needs Node and: npm i --prefix .ci/tools --ignore-scripts --save-exact emulate@0.12.2",
)

START = """
import { createEmulator } from 'emulate'
await createEmulator(JSON.parse(process.argv[1]))
console.log('ready')
"""


@contextmanager
def emulator(webhook_url):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    app = {
        "app_id": 123,
        "slug": "taskpact",
        "name": "Taskpact",
        "private_key": pem(),
        "permissions": shipped()["default_permissions"],
        "events": shipped()["default_events"],
        "webhook_url": webhook_url,
        "webhook_secret": "secret",
        "installations": [
            {"installation_id": 100, "account": "acme", "repository_selection": "all"}
        ],
    }
    seed = {
        "tokens": {"maya": {"login": "maya", "scopes": ["repo", "user"]}},
        "github": {
            "users": [{"login": "maya"}],
            "orgs": [{"login": "acme", "members": [{"login": "maya", "role": "admin"}]}],
            "repos": [{"owner": "acme", "name": "shop", "auto_init": True}],
            "apps": [app],
        },
    }
    options = {
        "service": "github",
        "hostname": "127.0.0.1",
        "port": port,
        "baseUrl": url,
        "seed": seed,
    }
    command = ["node", "--input-type=module", "-e", START, json.dumps(options)]
    with subprocess.Popen(command, cwd=TOOLS, stdout=subprocess.PIPE, text=True) as node:
        try:
            assert "ready\n" in node.stdout, "the emulator did not start"
            yield url
        finally:
            node.kill()


@pytest.fixture(autouse=True)
def check_runs_name_their_app(monkeypatch):
    """The emulator answers `"app": null`, and the adapter rightly trusts only its own runs."""
    send = httpx.AsyncHTTPTransport.handle_async_request

    async def mended(transport, request):
        reply = await send(transport, request)
        if request.method != "GET" or not request.url.path.endswith("/check-runs"):
            return reply
        body = (await reply.aread()).replace(b'"app":null', b'"app":{"id":123}')
        return httpx.Response(reply.status_code, content=body)

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", mended)


async def test_a_webhook_a_token_a_label_a_comment_and_a_check(tmp_path):
    hints, app = queue.Queue(), FastAPI()

    async def sink(found):
        hints.put(found)

    app.include_router(webhook_router(lambda _: "secret", sink))
    (tmp_path / "app.pem").write_text(pem())
    with serve(app) as ours, emulator(f"{ours}/webhooks/github") as url:

        def as_maya(method, path, body=None):
            headers = {"Authorization": "Bearer maya"}
            address = f"{url}/repos/acme/shop{path}"
            reply = httpx.request(method, address, json=body, headers=headers, trust_env=False)
            return reply.raise_for_status().json()

        as_maya("POST", "/issues", {"title": "Rounding", "body": "Text"})
        (hint,) = await asyncio.to_thread(hints.get, timeout=60)
        assert (hint.repo_name, hint.installation, hint.number) == ("acme/shop", "100", 1)

        settings = GitHubSettings(
            app_id=123,
            private_key_file=tmp_path / "app.pem",
            api_url=url,
            web_url=url,
            write_interval_seconds=0,
        )
        async with aclosing(GitHubForge(settings)) as forge:
            bot = forge.repository(RepoAddress(hint.repo_id, hint.repo_name, hint.installation))
            await bot.relabel(1, [Label("pending_human", "fbca04", "Waits for a maintainer")], [])
            await bot.edit_comment(await bot.add_comment(1, "Hello"), "Hello again")
            thread = await bot.thread(1)
            assert (thread.body, thread.labels) == ("Text", {"pending_human"})
            assert [(c.body, c.author.is_us) for c in await bot.comments(thread)] == [
                ("Hello again", True)
            ]

            head = await bot.tip((await bot.info()).default_branch)
            running = CheckReport("taskpact/verifier", head, 1, "k", "running", "Running", "Wait")
            passed = replace(running, state="success", title="Passed")
            for report in (running, passed, passed):
                await bot.report(report)

        runs = as_maya("GET", f"/commits/{head}/check-runs?filter=all")["check_runs"]
        assert [(run["conclusion"], run["output"]["title"]) for run in runs] == [
            ("success", "Passed")
        ]
