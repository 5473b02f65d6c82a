"""Serves an ASGI app over real HTTP, on loopback, from a thread."""

import socket
import threading
from contextlib import contextmanager

import uvicorn


class _Server(uvicorn.Server):
    def __init__(self, config):
        super().__init__(config)
        self.settled = threading.Event()

    async def startup(self, sockets=None):
        await super().startup(sockets)
        self.settled.set()

    def run(self, sockets=None):
        try:
            super().run(sockets)
        finally:
            self.settled.set()


@contextmanager
def serve(app, port=0):
    """Yields the base URL once the app has started. Give `port` to come back at an old address."""
    config = uvicorn.Config(
        app, loop="asyncio", ws="none", log_config=None, access_log=False,
        timeout_keep_alive=300, timeout_graceful_shutdown=5,
    )  # fmt: skip
    server = _Server(config)
    with socket.create_server(("127.0.0.1", port)) as listener:
        # Accepted sockets inherit this; without it each reply waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        server.settled.wait()
        assert server.started, "the app did not start"
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
