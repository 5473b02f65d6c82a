"""Running a contract's commands on a tree."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from taskpact.settings import Settings
from taskpact.workspace.mirror import Mirror
from taskpact.workspace.workspace import Workspace
from taskpact.workspace.worktree import Worktree
from taskpact_policies.evidence import Output, Status, Verdict
from taskpact_policies.expectation import command_as_run, judge
from taskpact_policies.phrases import count
from taskpact_policies.policy import Policy
from taskpact_policies.redact import clip, redact
from taskpact_policies.spec.schema import Check

DEFAULT_TIMEOUT_SECONDS = 1800
MAX_LOG_BYTES = 8000


class SetupFailed(Exception):
    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


@dataclass(frozen=True)
class RunEnvironment:
    """A workspace, with the policy and the commit of the default branch."""

    workspace: Workspace
    policy: Policy
    trusted: str
    settings: Settings = field(default_factory=Settings)
    own_code: bool = False  # nothing on it comes from a fork or a stranger
    keep_log: Callable[[str, str], Awaitable[None]] | None = None

    @property
    def mirror(self) -> Mirror:
        return self.workspace.mirror

    @cached_property
    def secrets(self) -> list[str]:
        return self.settings.secrets()

    def words(self, text: str, limit: int) -> str:
        """What a model wrote, fit to be stored and shown."""
        return clip(redact(text.encode(errors="replace").decode(), self.secrets), limit)

    async def set_up(self, tree: Worktree) -> None:
        failed = await self.workspace.prepare(
            tree, self.policy, trusted=self.trusted, own_code=self.own_code
        )
        if failed:
            sentence = "The policy's `setup` failed."
            log = clip(redact(failed.text, self.secrets), MAX_LOG_BYTES)
            raise SetupFailed(
                Verdict(status="failed", sentence=sentence, log=log, seconds=failed.seconds)
            )

    async def run(self, tree: Worktree, check: Check, base: str) -> Output:
        output = await tree.run(
            command_as_run(check.cmd),
            timeout=check.timeout_seconds or DEFAULT_TIMEOUT_SECONDS,
            env={"TASKPACT_BASE": base},
        )
        text = redact(output.text, self.secrets)
        if self.keep_log and text.strip():
            await self.keep_log(command_as_run(check.cmd), text)
        return output.but(text=text)

    async def check(self, tree: Worktree, checks: Sequence[Check], base: str) -> list[Verdict]:
        return [verdict_on(check, await self.run(tree, check, base)) for check in checks]

    async def check_commit(self, commit: str, checks: Sequence[Check], base: str) -> list[Verdict]:
        async with self.workspace.checkout(commit) as tree:
            await self.set_up(tree)
            return await self.check(tree, checks, base)

    async def guidance(self) -> str:
        text = await self.mirror.read(self.trusted, "AGENTS.md")
        return text.decode(errors="replace") if text else ""


def verdict_on(check: Check, output: Output) -> Verdict:
    return judge(check, output).but(log=clip(output.text, MAX_LOG_BYTES))


def summed_up(checks: Sequence[Verdict], where: str, others: Sequence[Verdict] = ()) -> Verdict:
    """One verdict whose sentence stands alone. `others` are rules that are not commands."""
    broken = [verdict for verdict in others if verdict.status == "failed"]
    failed = [verdict for verdict in checks if not verdict.passed]
    total = count(len(checks), "check")
    if broken:
        sentence = broken[0].sentence
    elif failed:
        sentence = f"{len(failed)} of {total} failed {where}."
    else:
        sentence = f"{total} passed {where}."
    status: Status = "failed" if broken or failed else "passed"
    return Verdict(status=status, sentence=sentence, children=(*others, *checks))
