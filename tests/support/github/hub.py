"""The fake as a whole: its App, its clock, its logs and its fault switches."""

import itertools
import re
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from tests.support.github import auth
from tests.support.github.repo import Repo
from tests.support.github.server import application
from tests.support.github.state import Rejected, not_found
from tests.support.github.webhooks import Webhooks
from tests.support.serving import serve

APP = yaml.safe_load((Path(__file__).parents[3] / "app.yml").read_text())


@dataclass
class Fault:
    pattern: str
    error: Rejected
    times: int
    after_the_work: bool = False

    def strikes(self, request):
        if self.times <= 0 or not re.search(self.pattern, str(request)):
            return False
        self.times -= 1
        return True


class FakeGitHub:
    """Leaving the `with` block fails if a request broke GitHub's description of its API."""

    app_id = 4242
    slug = "taskpact"
    bot_id = 9090

    def __init__(self, folder):
        self.folder = Path(folder) / "fake-github"
        self.lock = threading.RLock()
        self.permissions = dict(APP["default_permissions"])  # for tokens minted from now on
        self.requested_permissions = dict(self.permissions)  # by the App, accepted or not
        self.events = list(APP["default_events"])
        self.has_webhook = True  # in the App's settings
        self.suspended = set()  # installations
        self.quota_used = 0  # primary: requests by an installation, but for those answered 304
        self.webhook_secret = "the-webhook-secret"
        self.webhook_url = None  # in full, as in f"{base}/webhooks/github"
        self.drop_webhooks = False
        self.webhooks = Webhooks(self)
        self.repos, self.requests, self.deliveries = [], [], []
        self.faults, self.violations = [], []
        self.tokens, self.manifests = {}, {}
        self.token_lag, self.early_status = 0, 401  # a new token gets this for so many seconds
        self._installations = {}
        self._ids = itertools.count(1000)
        self._ahead = 0
        self._limit = (0, "")

    def __enter__(self):
        self.folder.mkdir(parents=True)
        (self.folder / "app.pem").write_text(auth.pem())
        self._running = ExitStack()
        self._running.enter_context(self.webhooks)
        self.url = self._running.enter_context(serve(application(self)))
        self.api_url = f"{self.url}/api/v3"
        return self

    def __exit__(self, *_):
        self._running.close()
        assert not self.violations, "\n".join(self.violations)

    def settings(self):
        """The `github:` section of the operator's settings."""
        return {
            "app_id": self.app_id,
            "private_key_file": str(self.folder / "app.pem"),
            "webhook_secret": self.webhook_secret,
            "api_url": self.api_url,
            "web_url": self.url,
            "write_interval_seconds": 0,
        }

    @property
    def bot(self):
        return f"{self.slug}[bot]"

    @property
    def bot_email(self):
        return f"{self.bot_id}+{self.bot}@users.noreply.127.0.0.1"

    def create_repo(self, name, files=None, writers=(), default_branch="main"):
        """With the App installed. `files={}` leaves it without a commit."""
        with self.lock:
            repo = Repo(self, name, writers, default_branch)
            self.repos.append(repo)
            if files != {}:
                repo.push(default_branch, files or {"README.md": f"# {name}\n"}, message="Begin")
            return repo

    def find_repo(self, name_or_id):
        current = (repo for repo in self.repos if name_or_id in (repo.name, repo.id))
        former = (repo for repo in self.repos if name_or_id in repo.old_names)
        if repo := next(itertools.chain(current, former), None):
            return repo
        raise not_found()

    def installation_of(self, name):
        return self._installations.setdefault(name.partition("/")[0], self.next_id())

    def next_id(self):
        return next(self._ids)

    # Time

    def clock(self):
        return time.time() + self._ahead

    def now(self):
        return int(self.clock())

    def advance(self, seconds):
        """Moves timestamps, token expiry and rate limits."""
        self._ahead += seconds

    # Logs and webhooks

    @property
    def writes(self):
        """API requests that try to change a repository. Git and token requests are not among them."""
        return [request for request in list(self.requests) if request.is_write]

    def flush(self):
        """Waits until every webhook so far is answered."""
        self.webhooks.flush()

    def redeliver(self, delivery, guid=None):
        """Sends one of `deliveries` again, or late if it was dropped."""
        self.webhooks.deliver(replace(delivery, guid=guid or delivery.guid, status=None))

    # Faults. A pattern is a regular expression, searched for in "POST /repos/acme/shop/pulls"
    # or, for git, in "POST /acme/shop.git/git-receive-pack". `faults.clear()` ends them.

    def fail(self, pattern, status=502, times=1, message="Server Error", headers=None):
        self.faults.append(Fault(pattern, Rejected(status, message, headers=headers), times))

    def lose_reply(self, pattern, times=1):
        """The request takes effect, and its sender sees a gateway's time-out."""
        self.faults.append(Fault(pattern, Rejected(504, "Gateway Timeout"), times, True))

    def rate_limit(self, seconds=60, kind="secondary"):
        """`secondary` names no wait, `retry-after` does, and `primary` names its reset."""
        self._limit = (self.now() + seconds, kind)

    def rate_limit_now(self):
        until, kind = self._limit
        if self.now() >= until:
            return None
        if kind == "primary":
            headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(until)}
            return Rejected(403, "API rate limit exceeded for installation.", headers=headers)
        headers = {"Retry-After": str(until - self.now())} if kind == "retry-after" else {}
        return Rejected(403, "You have exceeded a secondary rate limit.", headers=headers)
