"""The real server, in a thread of the test's process."""

import asyncio
import socket
import threading
import time
from concurrent.futures import Future

import uvicorn
from sqlalchemy import bindparam, exists, select

from taskpact.server.app import service
from taskpact.store.tables import runs, wakes

BUSY = select(
    exists().where(wakes.c.holder.is_not(None) | (wakes.c.due_at <= bindparam("until")))
    | exists().where(runs.c.closed_at.is_(None))
)


def wait_for(condition, seconds=180):
    began = time.monotonic()
    while not (found := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "waited in vain"
        time.sleep(min(0.05 + waited / 20, 0.5))  # looking takes the cores from what is awaited
    return found


class Bot:
    def __init__(self, settings, port=0):
        self._listener = socket.create_server(("127.0.0.1", port))
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        started = Future()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(settings, started)])
        self._thread.start()
        self.service = started.result()
        self.services, self.repos = self.service.services, self.service.repos

    async def _serve(self, settings, started):
        try:
            async with service(settings) as running:
                self._server = uvicorn.Server(uvicorn.Config(running.app, log_config=None))
                started.set_result(running)
                await self._server.serve([self._listener])
        except Exception as error:
            started.set_exception(error)
        finally:
            self._listener.close()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def is_idle(self, horizon):
        """No run is open, and no pass is under way or due within `horizon` seconds."""
        with self.services.pacts.database.reading() as connection:
            return not connection.scalar(BUSY, {"until": self.services.clock() + horizon})
