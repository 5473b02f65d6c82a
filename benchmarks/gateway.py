"""What the gateway adds to a streamed reply's first byte, and its memory against reply length.

A client in this process stands in for the program, so the sandbox's bridge is not counted.
"""

import asyncio
import json
import statistics
import threading
import time
import tracemalloc
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx2

from taskpact.agents.roles import load_role
from taskpact.agents.session import run_session
from taskpact.agents.supervisor import End, Session
from taskpact.settings import Lane

ROUNDS = 200
PATH = "/v1/chat/completions"
EVENT = f"data: {json.dumps({'choices': [{'delta': {'content': 'x' * 960}}]})}\n\n".encode()


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        events = json.loads(self.rfile.read(int(self.headers["content-length"])))["events"]
        usage = b'data: {"usage": {"prompt_tokens": 1}}\n\n'
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(events * len(EVENT) + len(usage)))
        self.end_headers()
        for _ in range(events):
            self.wfile.write(EVENT)
        self.wfile.write(usage)

    def log_message(self, *_):
        pass


async def first_byte_ms(client, prompt_bytes=0, events=5):
    body = {"model": "m", "stream": True, "events": events, "messages": ["x" * prompt_bytes]}
    began, first = time.perf_counter(), None
    async with client.stream("POST", PATH, json=body) as response:
        async for _ in response.aiter_raw():
            first = first or time.perf_counter()
    return (first - began) * 1000


async def measure(direct, through):
    for size in (20_000, 400_000):
        added = [
            await first_byte_ms(through, size) - await first_byte_ms(direct, size)
            for _ in range(ROUNDS)
        ]
        median, p95 = statistics.median(added), statistics.quantiles(added, n=20)[-1]
        print(f"request of {size // 1000} kB: adds {median:.1f} ms, {p95:.1f} ms at p95")
    for megabytes in (1, 10, 40):
        tracemalloc.start()
        await first_byte_ms(through, events=megabytes * 1000)
        print(f"reply of {megabytes} MB: peak {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
        tracemalloc.stop()


async def main(url):
    async def program(argv, bridge, **_):
        transport = httpx2.AsyncHTTPTransport(uds=str(bridge.socket))
        async with (
            httpx2.AsyncClient(base_url=url, trust_env=False) as direct,
            httpx2.AsyncClient(base_url="http://gateway", transport=transport) as through,
        ):
            await measure(direct, through)
        raise End("closed")

    session = Session(
        role=load_role("implementer"),
        prompt="",
        tools=list,
        tree=SimpleNamespace(host=program, shell=SimpleNamespace(root="/")),
        rotate_at_tokens=None,
        max_turns=10 * ROUNDS,
        max_seconds=600,
    )
    lane = Lane(agent="command", command=["unused"], base_url=f"{url}/v1", model="m")
    ending = await run_session(session, "default", lane)
    assert ending.reason == "closed", ending


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        asyncio.run(main(f"http://127.0.0.1:{server.server_port}"))
