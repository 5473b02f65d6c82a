"""Follows docs/tutorial.md as a reader would, with a scripted model and a real Gitea."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from taskpact.demo.model import call, reply
from tests.support.bot import wait_for
from tests.support.gitea import ONE_GITEA, running_gitea
from tests.support.gitea_repo import Repo
from tests.support.sandboxes import best_backend

pytestmark = [pytest.mark.slow, ONE_GITEA]

PAGE = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
# Each block of commands, and the part of their output that the page shows after it.
STEPS = re.findall(r"(?s)```sh\n(.*?)```\n(?:(?:(?!\n```).)*\n```text\n(.*?)\n```)?", PAGE)
FIX = """\
sed -i 's/total > 50/total >= 50/' shipping.py
printf '\\n    def test_order_of_50(self):\\n        self.assertEqual(fee(50), 0)\\n' \\
  >> tests/test_shipping.py
"""


def work():
    echo = call(
        "echo",
        will_change=["shipping.py", "tests/test_shipping.py"],
        will_not_change=[".github/"],
        done_when=["make test passes"],
        must_not=["Change dependencies", "Weaken or skip a test"],
    )
    done = call("finish", summary="An order of exactly 50 now ships free, and a test holds that.")
    verdict = call("verdict", approve=True, findings=[])
    return reply(echo, call("bash", command=FIX), done), reply(verdict)


class EmptyRepo(Repo):
    def __init__(self, gitea, folder):
        super().__init__(gitea, folder)
        self.call("boss", "DELETE", "")
        gitea.call("boss", "POST", "/orgs/acme/repos", name="shop")
        self.grant(gitea.bot, "admin")
        self.grant("maya", "write")
        self.url = self._url("maya")


class Terminal:
    """Keeps the folder and the variables from one block to the next."""

    def __init__(self, home, variables):
        self.state = home / "terminal"
        self.state.write_text("cd\n")
        (home / ".gitconfig").write_text("[user]\nname = Reader\nemail = reader@example.test\n")
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.env = {"HOME": str(home), "PATH": path, **variables}
        self.env |= {name: os.environ[name] for name in {"PYTHONPATH"} & {*os.environ}}

    def start(self, commands):
        keep = f"{{ export -p; echo 'cd \"$PWD\"'; }} > {self.state}"
        script = f". {self.state}\n{commands}\n{keep}"
        return subprocess.Popen(
            ["bash", "-ec", script],
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, commands, shown):
        with self.start(commands) as shell:
            output, _ = shell.communicate()
        print(commands, output, sep="\n")
        assert shell.returncode == int("# exits with 1" in commands)
        assert shown in output

    @contextmanager
    def serving(self, command):
        command = command.strip().replace("taskpact serve", "exec taskpact serve --port 0")
        with self.start(command) as server:
            try:
                assert any("is listening" in line for line in server.stdout)
                yield
            finally:
                server.terminate()
                print(server.communicate()[0])


def on_the_forge(repo, spec):
    def soon(look):
        return wait_for(lambda: time.sleep(0.5) or look(), 180)

    approve, merge = (re.search(f"`(/pact {verb}.*?)`", PAGE)[1] for verb in ("approve", "merge"))
    issue = repo.open_issue("maya", "Orders of 50 pay for shipping", f"```yaml\n{spec}```\n")
    [status] = soon(lambda: repo.comments(issue))
    repo.comment(issue, "maya", re.search(approve.replace("DIGEST", r"\w+"), status.body)[0])
    soon(lambda: repo.labels(issue) == {"task_verified"})
    [pull] = repo.pulls()
    soon(lambda: repo.checks(repo.tip(pull.head["ref"]))["taskpact/proof"].conclusion == "success")
    repo.comment(pull.number, "maya", merge)
    soon(lambda: not repo.issue(issue).open)


def test_the_tutorial_ends_in_a_merged_and_proven_fix(tmp_path, model):
    if not shutil.which("make"):
        pytest.skip("make is not installed")
    install, *steps = STEPS
    assert "pip install" in install[0]  # needs a package index; these tests run on such an install
    assert sum(bool(shown) for _, shown in steps) == PAGE.count("```text")
    model.add(*work(), *work())
    terminal = Terminal(
        tmp_path,
        {
            "TASKPACT_SANDBOX__BACKEND": best_backend(),
            "TASKPACT_GITHUB__API_URL": "http://127.0.0.1:9",
            "TASKPACT_GITHUB__WEB_URL": "http://127.0.0.1:9",
        },
    )
    with running_gitea() as gitea:
        repo = EmptyRepo(gitea, tmp_path)
        blanks = {
            "YOUR_REPOSITORY_URL": repo.url,
            "YOUR_GITEA_URL": gitea.url,
            "YOUR_BOT_TOKEN": gitea.settings()["token"],
            "YOUR_KEY": "dummy-key",
            "YOUR_MODEL": f"scripted TASKPACT_LANES__DEFAULT__BASE_URL={model.url}",
        }
        for block, shown in steps:
            commands = re.sub(r"YOUR_\w+", lambda blank: blanks[blank[0]], block)
            if "taskpact serve" in commands:
                with terminal.serving(commands):
                    on_the_forge(repo, (tmp_path / "spec.yml").read_text())
            else:
                terminal.run(commands, shown)
