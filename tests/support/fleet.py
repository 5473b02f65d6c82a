"""A server and runners as real processes, around one PostgreSQL and the GitHub fake."""

import json
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace

from sqlalchemy import create_engine, select, update
from sqlalchemy.pool import NullPool

from taskpact.demo.model import ScriptedModel, reply
from taskpact.settings import Settings
from taskpact.store.tables import runners, runs
from tests.support import shop
from tests.support.bot import wait_for
from tests.support.features import must_echo
from tests.support.github import FakeGitHub
from tests.support.postgres import Postgres
from tests.support.sandboxes import best_backend

PATH = "shop/rounding.txt"


def agent(request):
    """Does the shop's task from wherever a session takes it up."""
    if "verdict" in request.tools:
        return shop.APPROVE
    path = re.search(r"shop/rounding[\d-]*\.txt", request.text)[0]
    calls = [shop.ECHO] if must_echo(request) else [shop.FIX, shop.FINISH]
    return reply(*(replace(c, arguments=c.arguments.replace(PATH, path)) for c in calls))


def spec_of(number):
    """Tasks with overlapping paths take turns, so each after the first has a file of its own."""
    own = shop.SPEC.replace(', "tests/**"', "").replace(PATH, f"shop/rounding-{number}.txt")
    return shop.SPEC if number == 1 else own


def thinking(seconds):
    return lambda request: time.sleep(seconds) or agent(request)


def held(answer):
    """A step of the script that answers once it is let go."""

    def step(request):
        step.asked.set()
        step.go.wait(120)
        return answer

    step.asked, step.go = threading.Event(), threading.Event()
    return step


class Fleet:
    def __init__(self, folder, model=agent, **settings):
        self.folder, self._script, self._settings = folder, model, settings
        self.processes, self.issues = {}, []

    def __enter__(self):
        with ExitStack() as stack:
            self.postgres = stack.enter_context(Postgres())
            self.model = stack.enter_context(ScriptedModel(self._script))
            self.hub = stack.enter_context(FakeGitHub(self.folder / "hub"))
            stack.callback(self._kill_all)
            self._stack = stack.pop_all()
        self.repo = self.hub.create_repo("acme/shop", files=shop.FILES, writers=["maya"])
        self._url = self.postgres.new_database()
        self._engine = create_engine(
            Settings(database_url=self._url).database(), poolclass=NullPool
        )
        return self

    def __exit__(self, *_):
        self._stack.close()

    def start(self, *names, **more):
        """The one called `server` serves; the others are runners."""
        for name in names:
            settings = {
                "data_dir": name,
                "database_url": self._url,
                "github": self.hub.settings(),
                "poll_seconds": 0,
                "sandbox": {"backend": best_backend()},
                "lanes": {"default": {"base_url": self.model.url, "model": "m"}},
            }
            config = self.folder / f"{name}.yml"
            config.write_text(json.dumps(settings | self._settings | more))
            words = ["serve", "--port", "0"] if name == "server" else ["runner"]
            with (self.folder / f"{name}.log").open("a") as log:
                self.processes[name] = subprocess.Popen(
                    [sys.executable, "-m", "taskpact", *words, "--config", config],
                    stdout=subprocess.PIPE,
                    stderr=log,
                    text=True,
                )
        for name in names:
            greeting = self.processes[name].stdout.readline()
            assert greeting, (self.folder / f"{name}.log").read_text()
            if name == "server":
                url = re.search(r"http://[\d.:]+", greeting)[0]
                self.hub.webhook_url = f"{url}/webhooks/github"

    def send(self, name, number):
        self.processes[name].send_signal(number)

    def stall(self, name):
        """Also backdates its heartbeat, so that no test needs a limit that load could trip."""
        self.send(name, signal.SIGSTOP)
        with self._engine.begin() as connection:
            connection.execute(update(runners).filter_by(home=self.home(name)).values(seen_at=0))

    def end(self, name, number=signal.SIGKILL):
        if name == "server":
            self.hub.webhook_url = None  # its port is no longer ours
        with self.processes.pop(name) as process:
            process.send_signal(number)
        return process.returncode

    def open(self, count=1):
        numbers = [
            self.repo.open_issue("carl", "Rounding", shop.body(spec_of(len(self.repo.issues) + 1)))
            for _ in range(count)
        ]
        self.issues += numbers
        wait_for(lambda: all(self.repo.labels(number) for number in numbers), 120)
        return numbers

    def approve(self, numbers):
        for number in numbers:
            self.repo.comment(number, "maya", shop.approval(spec_of(number)))

    def verified(self):
        return sum(self.repo.labels(number) == {"task_verified"} for number in self.issues)

    def finish(self, seconds=90):
        wait_for(lambda: self.verified() == len(self.issues), seconds)

    def runs(self):
        with self._engine.connect() as connection:
            return connection.execute(select(runs).order_by(runs.c.opened_at)).all()

    def present(self):
        with self._engine.connect() as connection:
            return set(connection.scalars(select(runners.c.home)))

    def outcomes(self):
        return Counter(json.loads(run.outcome)["name"] for run in self.runs() if run.outcome)

    def home(self, name):
        return (self.folder / name / "home").read_text()

    def audit(self):
        """The issues whose task was lost, and whatever exists twice."""
        lost, seen = [], Counter(("PR", pull.branch) for pull in self.repo.pulls())
        for number in self.issues:
            head = self.repo.tip(f"pact/{number}-T-42")
            checks = [check.conclusion for check in self.repo.checks(head).values()]
            if checks != ["success"] * 3 or self.repo.labels(number) != {"task_verified"}:
                lost.append(number)
            seen.update((number, run.name) for run in self.repo.check_runs if run.head == head)
            for comment in self.repo.comments(number, by=self.hub.bot):
                seen[number, *comment.body.split()[1:2]] += 1
        for run in self.runs():
            if run.outcome and json.loads(run.outcome)["name"] in ("finished", "passed"):
                seen[run.number, run.kind] += 1
        return lost, [what for what, count in seen.items() if count > 1]

    def _kill_all(self):
        self.hub.flush()
        for name in list(self.processes):
            self.end(name)
