"""`taskpact serve` on SQLite in a process of its own; the forge and the model stay in this one."""

import json
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import func, select

from taskpact.demo.model import ScriptedModel
from taskpact.settings import Settings
from taskpact.store.database import Database
from taskpact.store.tables import runs, wakes
from tests.support import shop
from tests.support.bot import wait_for
from tests.support.fleet import agent
from tests.support.github import FakeGitHub
from tests.support.sandboxes import best_backend

WEB_TOKEN = "dummy-token-for-the-benchmarks"


@contextmanager
def listening(command, log, **options):
    """A server that names its address in its first line."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # or it would outlive us
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, **options
        ) as process,
    ):
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())
            assert address, log.read_text()
            yield process, address[0]
        finally:
            process.kill()


class Rig:
    def __init__(self, script=agent, files=shop.FILES, lane=(), **more):
        self._script, self._files, self._lane = script, files, dict(lane)
        self._more = more

    def __enter__(self):
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self.model = stack.enter_context(ScriptedModel(self._script))
            self.hub = stack.enter_context(FakeGitHub(self.folder / "hub"))
            self.repo = self.hub.create_repo("acme/shop", files=self._files, writers=["maya"])
            settings = {
                "data_dir": str(self.folder / "data"),
                "github": self.hub.settings(),
                "poll_seconds": 0,
                "web_token": WEB_TOKEN,
                "sandbox": {"backend": best_backend()},
                "lanes": {"default": {"base_url": self.model.url, "model": "m"} | self._lane},
            } | self._more
            config = self.folder / "taskpact.yml"
            config.write_text(json.dumps(settings))
            command = [sys.executable, "-m", "taskpact", "serve", "--port", "0", "--config", config]
            self.process, self.url = stack.enter_context(listening(command, self.folder / "log"))
            self.hub.webhook_url = f"{self.url}/webhooks/github"
            stack.callback(self.hub.flush)
            self.database = Database(Settings(**settings).database())
            stack.callback(self.database.close)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def count(self, table, *conditions):
        with self.database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(table).where(*conditions))

    def settle(self):
        def quiet():
            writes = len(self.hub.writes)
            self.hub.flush()
            owed = wakes.c.holder.is_not(None) | (wakes.c.due_at <= time.time() + 5)
            busy = self.count(wakes, owed) or self.count(runs, runs.c.closed_at.is_(None))
            return not (busy or self.count(wakes, owed)) and len(self.hub.writes) == writes

        wait_for(quiet, 180)

    def open(self, spec=shop.SPEC):
        """A new issue's number, and the seconds until the bot's status comment was on it."""
        began = time.perf_counter()
        number = self.repo.open_issue("carl", "Rounding", shop.body(spec))
        while not self.repo.comments(number, by=self.hub.bot):
            assert time.perf_counter() < began + 30, "no status comment"
            time.sleep(0.002)
        seconds = time.perf_counter() - began
        self.settle()
        return number, seconds

    def verified(self, spec=shop.SPEC):
        number, _ = self.open(spec)
        self.repo.comment(number, "maya", shop.approval(spec))
        self.settle()
        assert self.repo.labels(number) == {"task_verified"}, self.repo.comments(number)[-1].body
        return number
