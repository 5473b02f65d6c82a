"""Running a contract's commands on a tree."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property

from taskpact.settings import Settings
from taskpact.workspace import Remote
from taskpact.workspace.errors import Unobtainable
from taskpact.workspace.mirror import Mirror
from taskpact.workspace.workspace import Workspace
from taskpact.workspace.worktree import Worktree
from taskpact_policies.evidence import Output, Status, Verdict
from taskpact_policies.expectation import command_as_run, judge
from taskpact_policies.phrases import count
from taskpact_policies.policy import Policy
from taskpact_policies.redact import clip, excerpt, redact
from taskpact_policies.spec.schema import Check

DEFAULT_TIMEOUT_SECONDS = 1800
MAX_LOG_BYTES = 8000
MAX_KEPT_BYTES = 2_000_000
FLAKY = "Flaky:"


class SetupFailed(Exception):
    def __init__(self, verdict: Verdict, what: str) -> None:
        self.verdict, self.what = verdict, what


@dataclass(frozen=True)
class RunEnvironment:
    """A workspace, with the policy and the commit of the default branch."""

    workspace: Workspace
    policy: Policy
    trusted: str
    settings: Settings = field(default_factory=Settings)
    own_code: bool = False  # nothing on it comes from a fork or a stranger
    keep_log: Callable[[str, str], Awaitable[None]] | None = None
    remote: Callable[[], Awaitable[Remote]] | None = None  # where submodules are looked for first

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
        try:
            failed = await self.workspace.prepare(
                tree, self.policy, trusted=self.trusted, own_code=self.own_code, remote=self.remote
            )
        except Unobtainable as error:
            raise SetupFailed(
                Verdict(status="failed", sentence=str(error)), "A submodule"
            ) from None
        self._expect_none(failed, "The policy's `setup`")

    async def run(self, tree: Worktree, check: Check, base: str) -> tuple[Verdict, Output]:
        """The output is the last try's, cut and with its secrets out."""
        for attempt in range(check.retries + 1):
            verdict, output = await self._try(tree, check, base)
            if verdict.passed and attempt:
                flaky = f"{FLAKY} it passed on try {attempt + 1} of {check.retries + 1}."
                verdict = verdict.but(
                    children=(Verdict(status="note", sentence=flaky), *verdict.children)
                )
            if verdict.passed:
                break
        return verdict, output

    async def check(self, tree: Worktree, checks: Sequence[Check], base: str) -> list[Verdict]:
        return [(await self.run(tree, check, base))[0] for check in checks]

    @asynccontextmanager
    async def ready(self, commit: str) -> AsyncIterator[Worktree]:
        """A clean checkout, set up and with its services running."""
        async with self.workspace.checkout(commit) as tree:
            await self.set_up(tree)
            self._expect_none(await tree.terminal.serve(), "A service of the policy")
            yield tree

    async def check_commit(self, commit: str, checks: Sequence[Check], base: str) -> list[Verdict]:
        async with self.ready(commit) as tree:
            return await self.check(tree, checks, base)

    async def _try(self, tree: Worktree, check: Check, base: str) -> tuple[Verdict, Output]:
        command = command_as_run(check.cmd)
        if down := await tree.terminal.assure():
            log, said = excerpt(down.text, self.secrets, MAX_LOG_BYTES), "A service is down."
            return Verdict(status="failed", sentence=said, command=command, log=log), down
        timeout = check.timeout_seconds or DEFAULT_TIMEOUT_SECONDS
        output = await tree.run(command, timeout=timeout, env={"TASKPACT_BASE": base})
        shown = await asyncio.to_thread(excerpt, output.text, self.secrets, MAX_KEPT_BYTES)
        verdict = await asyncio.to_thread(judge, check, output, shown)
        if self.keep_log and shown.strip():
            await self.keep_log(command, shown)
        return verdict.but(log=clip(shown, MAX_LOG_BYTES)), output.but(text=shown)

    def _expect_none(self, failed: Output | None, what: str) -> None:
        if failed:
            log = excerpt(failed.text, self.secrets, MAX_LOG_BYTES)
            verdict = Verdict(
                status="failed", sentence=f"{what} failed.", log=log, seconds=failed.seconds
            )
            raise SetupFailed(verdict, what)


def summed_up(checks: Sequence[Verdict], where: str, others: Sequence[Verdict] = ()) -> Verdict:
    """One verdict whose sentence stands alone. `others` are rules that are not commands."""
    broken = [verdict for verdict in others if verdict.status in ("failed", "error")]
    failed = [verdict for verdict in checks if not verdict.passed]
    total = count(len(checks), "check")
    if broken:
        sentence = broken[0].sentence
    elif failed:
        sentence = f"{len(failed)} of {total} failed {where}."
    else:
        flaky = sum(part.sentence.startswith(FLAKY) for one in checks for part in one.children)
        sentence = f"{total} passed {where}{f', {flaky} only after a retry' * bool(flaky)}."
    status: Status = "failed" if broken or failed else "passed"
    return Verdict(status=status, sentence=sentence, children=(*others, *checks))
