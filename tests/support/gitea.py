"""A real Gitea on loopback."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.support.bot import wait_for
from tests.support.gitea_repo import Repo

BINARY = Path(__file__).parents[2] / ".ci/tools/gitea/bin/gitea"
ONE_GITEA = pytest.mark.xdist_group("gitea")  # or every worker would start its own
BOT = "pact-bot"
SCOPES = ["write:repository", "write:issue", "read:user"]
PEOPLE = ("maya", "carl", "eve")

CONFIG = """\
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://localhost:{port}/
LOCAL_ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 5
[webhook]
ALLOWED_HOST_LIST = loopback
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[queue]
TYPE = channel
[log]
LEVEL = Warn
"""


@contextmanager
def running_gitea():
    if not BINARY.exists():
        pytest.skip("Gitea is not installed; .ci/run shows how")
    with ExitStack() as stack:
        # Gitea refuses to be root, and `nobody` may be unable to enter the checkout or TMPDIR.
        is_root = os.geteuid() == 0
        user = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.geteuid())
        temporary = tempfile.TemporaryDirectory(prefix="gitea-", dir="/tmp" if is_root else None)
        folder = Path(stack.enter_context(temporary))
        binary = shutil.copy(BINARY, folder / "program") if is_root else BINARY
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (folder / "app.ini").write_text(CONFIG.format(user=user.pw_name, folder=folder, port=port))
        log = stack.enter_context((folder / "output").open("w"))
        env = {"HOME": str(folder), "USER": user.pw_name, "PATH": os.environ["PATH"]}
        how = {"cwd": folder, "env": env, "stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        if is_root:
            how |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (folder, folder / "app.ini"):
                os.chown(path, user.pw_uid, user.pw_gid)

        command, password = [binary, "-c", folder / "app.ini"], secrets.token_hex(12)
        admin = f"--admin --username boss --email boss@example.test --password {password}"
        for step in ("migrate", f"admin user create {admin} --must-change-password=false"):
            done = subprocess.run([*command, *step.split()], **how)
            assert done.returncode == 0, (folder / "output").read_text()
        server = stack.enter_context(subprocess.Popen([*command, "web"], **how))
        stack.callback(server.kill)
        url = f"http://127.0.0.1:{port}"
        http = stack.enter_context(httpx.Client(base_url=f"{url}/api/v1", timeout=60))

        def is_up():
            assert server.poll() is None, (folder / "output").read_text()
            with suppress(httpx.TransportError):
                return http.get("/version").is_success

        wait_for(is_up)
        yield Gitea(url, http, password)


class Gitea:
    """boss runs the server and owns the organisation acme."""

    def __init__(self, url, http, password):
        self.url, self.http, self.bot, self.tokens = url, http, BOT, {}
        self.tokens["boss"] = self._token("boss", password, ["all"])
        for name in (*PEOPLE, BOT):
            account = {"username": name, "email": f"{name}@example.test", "password": password}
            self.call("boss", "POST", "/admin/users", **account, must_change_password=False)
            self.tokens[name] = self._token(name, password, SCOPES if name == BOT else ["all"])
        self.token_for_teams = self._token(BOT, password, [*SCOPES, "read:organization"])
        self.call("boss", "POST", "/orgs", username="acme")

    def call(self, by, method, path, /, **body):
        headers = {"Authorization": f"token {self.tokens[by]}"}
        reply = self.http.request(method, path, json=body or None, headers=headers)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def settings(self):
        return {"url": self.url, "token": self.tokens[BOT], "webhook_secret": "dummy-hook-secret"}

    @contextmanager
    def repo(self, folder, files):
        """acme/shop, new for each test."""
        repo = Repo(self, folder)
        try:
            repo.push("main", files)
            yield repo
        finally:
            for owner in (*repo.forks, "acme"):
                self.call("boss", "DELETE", f"/repos/{owner}/shop")

    @contextmanager
    def team(self, member, units):
        """On all of acme's repositories, as the web form saves it: with the flat level `read`."""
        fields = {"permission": "read", "units_map": units, "includes_all_repositories": True}
        team = self.call("boss", "POST", "/orgs/acme/teams", name=f"of-{member}", **fields)["id"]
        self.call("boss", "PUT", f"/teams/{team}/members/{member}")
        try:
            yield team
        finally:
            self.call("boss", "DELETE", f"/teams/{team}")

    def _token(self, name, password, scopes):
        wanted = {"name": secrets.token_hex(4), "scopes": scopes}
        reply = self.http.post(f"/users/{name}/tokens", json=wanted, auth=(name, password))
        return reply.raise_for_status().json()["sha1"]
