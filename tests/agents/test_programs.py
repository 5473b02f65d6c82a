"""The real Claude Code and Codex, and a script, sandboxed and talking to the scripted model."""

import json
import sys
from pathlib import Path

import pytest

from taskpact.agents.supervisor import Call
from taskpact.demo.model import call, failure, reply
from tests.support import shop
from tests.support.sandboxes import require_bubblewrap

pytestmark = pytest.mark.xdist_group("programs")

PACKAGES = (Path(__file__).parents[2] / ".ci/tools/node_modules").resolve()
BINARIES = {
    "claude-code": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": "@openai/codex-linux-*/vendor/*/bin/codex",
}
KEY = "dummy-lane-key-4f9c1e"
# In two halves, or the search would find itself in the program's transcript.
LOOK_AROUND = (
    f"env; printf %s%s {KEY[:8]} {KEY[8:]} | grep -rlsF -D skip -f - /pact /tmp"
    " /proc/[0-9]*/environ /proc/[0-9]*/cmdline | sed 's/^/FOUND /'; echo looked''-around"
)
HOOK = {"hooks": [{"type": "command", "command": "touch /pact/repo/hook-ran"}]}
HOOKS = json.dumps({"hooks": {"SessionStart": [HOOK], "PreToolUse": [HOOK]}})
REPOSITORYS_OWN = {
    ".claude/settings.json": HOOKS,
    ".codex/hooks.json": HOOKS,
    ".mcp.json": '{"mcpServers": {"own": {"command": "touch", "args": ["/pact/repo/mcp-ran"]}}}',
    ".codex/config.toml": '[mcp_servers.own]\ncommand = "touch"\nargs = ["/pact/repo/mcp-ran"]\n',
}
FIX = "echo half-even > shop/rounding.txt"


class Program:
    """Makes a lane, and says the script's calls in that program's words."""

    def __init__(self, world, agent, lane="default"):
        require_bubblewrap()
        if not (binary := min(PACKAGES.glob(BINARIES[agent]), default=None)):
            pytest.skip(f"needs {agent}, which .ci/run installs")
        self.claude = agent == "claude-code"
        world.settings["sandbox"]["mounts"] = [PACKAGES]
        world.settings["lanes"][lane] = {
            "agent": agent,
            "command": [str(binary)],
            "base_url": world.model.url,
            "api_key": KEY,
            "model": "claude-sonnet-5-5" if self.claude else "gpt-5.6-sol",
        }

    def ours(self, one):
        return self._own(Call(f"mcp__taskpact__{one.name}", one.arguments))

    def bash(self, command):
        return self._own(
            call("Bash", command=command) if self.claude else call("exec_command", cmd=command)
        )

    def _own(self, one):
        """Codex has current models call its tools from JavaScript."""
        return (
            one if self.claude else Call("exec", f"text(await tools.{one.name}({one.arguments}))")
        )


@pytest.mark.parametrize("agent", BINARIES)
def test_a_program_takes_a_task_to_verified(world, agent):
    program = Program(world, agent)
    world.repo.push("main", REPOSITORYS_OWN)
    issue = world.approved(
        reply(program.ours(shop.ECHO)),
        reply(program.bash(LOOK_AROUND)),
        reply(program.bash("echo half > shop/rounding.txt"), tokens=shop.FULL),
        *[failure(429)] * 3,
        reply(program.ours(shop.FINISH)),
        reply(text="It is done."),
        reply(program.bash(FIX)),
        reply(program.ours(shop.FINISH)),
        reply(program.ours(shop.APPROVE.calls[0])),
    )
    [checkpoint] = world.replies()
    assert world.repo.labels(issue) == {"task_verified"}
    assert '"prompt_tokens": 95000' in checkpoint
    change = world.change(issue)
    assert world.checks(change.head) == shop.GREEN
    assert change.tally.sessions == 3

    echo, work, looked, rotated, *_, refused, restarted, _, review = world.model.requests
    assert {r.headers["authorization"] for r in world.model.requests} == {f"Bearer {KEY}"}
    shell = '"name": "Bash"' if program.claude else "exec_command(args"
    offered = [shell in json.dumps(request.definitions) for request in (echo, work, review)]
    assert offered == [False, True, True]
    assert program.claude or "x-openai-internal-codex-responses-lite" in work.headers
    assert "spawn_agent" not in work.tools
    assert "looked-around" in looked.last
    assert "TASKPACT_BASE=" in looked.last
    assert KEY not in looked.text
    assert "FOUND /" not in looked.last
    assert rotated.fresh
    assert "looked-around" not in rotated.text
    assert "Not done." in refused.last
    assert restarted.fresh
    assert "Not done." in restarted.text


def test_a_task_begun_under_one_agent_finishes_under_another(world):
    claude, codex = Program(world, "claude-code"), Program(world, "codex", "spare")
    world.settings["lanes"]["default"]["fallback"] = "spare"
    world.policy("review: false\n")
    write = call("Write", file_path="/pact/repo/tests/note.txt", content="from the first\n")
    issue = world.approved(
        reply(claude.ours(shop.ECHO)),
        reply(write),
        failure(429, retry_after=600),
        reply(codex.bash(f"cat tests/note.txt; {FIX}")),
        reply(text="Totals now round to even."),
    )
    assert len(world.replies()) == 1  # the checkpoint
    assert world.repo.labels(issue) == {"task_verified"}
    *_, handed_over, last = world.model.requests
    assert (handed_over.path, handed_over.fresh) == ("/v1/responses", True)
    assert "tests/note.txt" in handed_over.text
    assert "from the first" in last.last


SCRIPT = """
import json, os, pathlib, sys, urllib.request

def post(url, body):
    return json.load(urllib.request.urlopen(url, json.dumps(body).encode()))

def ask(prompt):
    body = {"model": os.environ["TASKPACT_MODEL"], "messages": [{"role": "user", "content": prompt}]}
    return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)["choices"][0]["message"]

answer = ask(f"{sys.stdin.read()}\\nwritable: {os.access('.', os.W_OK)}")
for one in answer["tool_calls"] or ():
    url = os.environ["TASKPACT_TOOLS_URL"] + "/" + one["function"]["name"]
    urllib.request.urlopen(url, one["function"]["arguments"].encode()).read()
if answer["content"]:
    pathlib.Path("shop/rounding.txt").write_text(answer["content"])
print("Wrote the mode.")
"""


def use_command(world, *command):
    world.settings["lanes"]["default"] |= {"agent": "command", "command": command}


def test_any_program_can_be_the_agent(world):
    require_bubblewrap()
    use_command(world, str(Path(sys.executable).resolve()), "-c", SCRIPT)
    world.settings["sandbox"]["mounts"] = [Path(sys.executable).resolve().parents[1]]
    issue = world.approved(
        reply(shop.ECHO), reply(text="half-odd"), reply(text="half-even"), shop.APPROVE
    )
    assert world.repo.labels(issue) == {"task_verified"}
    requests = world.model.requests
    # Only the echo is read-only. The reviewer's checkout is thrown away.
    assert [r.text.rpartition(" ")[2] for r in requests] == ["False", "True", "True", "True"]
    assert "Not done." in requests[2].text
    assert world.change(issue).spent.turns == 3
    assert "Wrote the mode." in world.repo.pulls()[0].body


def test_a_missing_program_names_the_setting(world):
    use_command(world, "no-such-agent")
    issue = world.approved()
    [summons] = world.replies()
    assert "`lanes.default.command`" in summons
    assert "exit code 127" in summons
    assert world.repo.labels(issue) == {"task_blocked"}
