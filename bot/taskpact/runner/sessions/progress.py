"""A session's worktree as git sees it: taking it up, measuring it and saving it."""

import asyncio
import re
from dataclasses import dataclass

from taskpact.runner.environment import RunEnvironment
from taskpact.runner.lease import Assignment
from taskpact.workspace.errors import Conflict, PushRefused, WorkspaceError
from taskpact.workspace.worktree import Worktree
from taskpact_policies.defuse import defuse
from taskpact_policies.evidence import FileChange
from taskpact_policies.scope import AllowedPaths, is_test_path

PUSH_PAUSES = (0.5, 2.0)
CONFLICT_MARKER = re.compile(rb"^(<{7}|>{7}) [0-9a-f]{40}", re.MULTILINE)


@dataclass(frozen=True)
class Edits:
    snapshot: str
    changes: list[FileChange]  # against the base, less what only people changed
    strays: list[str]  # this session's edits outside the scope
    edited: bool  # inside the scope, since the session began


@dataclass(frozen=True)
class Progress:
    assignment: Assignment
    environment: RunEnvironment
    tree: Worktree
    start: str
    base: str

    @property
    def allowed(self) -> AllowedPaths:
        return AllowedPaths.of(self.assignment.contract.tasks, self.environment.policy)

    def refusal(self, path: str) -> str | None:
        """Why this session may not change the path."""
        if self.assignment.phase.role == "tester" and not is_test_path(path):
            return "is not a test, and a tester changes only tests"
        return self.allowed.refusal(path)

    async def take_up(self) -> None:
        """Bring the worktree to `start`, with whatever an earlier session left uncommitted."""
        tree, generation = self.tree, self.assignment.change.generation
        if tree.state.saved and await self.environment.mirror.is_ancestor(
            tree.state.saved, self.start
        ):
            # Those edits are on the branch, where others may have undone them since.
            await tree.advance(tree.state.saved)
        was, discard = tree.state.head, tree.state.generation < generation
        if was is None:
            await tree.reset(self.start)
        elif was != self.start or discard:
            await self._move(was, discard=discard)
        tree.remember(tree.state.but(generation=generation))

    async def _move(self, was: str, *, discard: bool) -> None:
        mirror, tree = self.environment.mirror, self.tree
        left = await tree.snapshot()
        await mirror.keep(f"{self.assignment.contract.worktree}/{left}", left)
        files = self.start
        if not discard and await mirror.is_ancestor(was, self.start):
            try:
                files = await mirror.merge(self.start, left, "Uncommitted edits")
            except Conflict:
                self.assignment.lease.tell(
                    f"Edits that conflict with the branch are kept as {left}"
                )
        await tree.restore(files)
        await tree.advance(self.start)

    async def edits(self) -> Edits:
        snapshot = await self.tree.snapshot()
        whole = await self.environment.mirror.changes(self.base, snapshot)
        touched = {
            change.path for change in await self.environment.mirror.changes(self.start, snapshot)
        }
        theirs = set(self.assignment.change.people_changed) - touched
        allowed = self.allowed
        outside = {c.path for c in whole if not allowed.judge([c]).passed}
        if self.assignment.phase.role == "tester":
            outside |= set(filter(self.refusal, touched))
        return Edits(
            snapshot=snapshot,
            changes=[c for c in whole if not (c.path in theirs and c.path in outside)],
            strays=sorted(outside & touched),
            edited=bool(touched - outside),
        )

    async def unresolved(self, edits: Edits) -> list[str]:
        return [
            path
            for path in self.assignment.change.work.conflicts
            if CONFLICT_MARKER.search(
                await self.environment.mirror.read(edits.snapshot, path) or b""
            )
        ]

    async def save(self, edits: Edits, what: str) -> str:
        """Commit all but the strays, and push that to the run's own ref."""
        mirror, contract = self.environment.mirror, self.assignment.contract
        if not edits.edited and self.assignment.change.head:
            return self.start
        tree = await mirror.overlay(edits.snapshot, self.start, edits.strays)
        commits = self.environment.policy.commits
        subject = commits.subject_of(contract.tasks, contract.task_id, contract.title[:200])
        message = defuse(
            f"{subject}\n\n{what}\n\n"
            f"Taskpact-Contract: {contract.hash}\nTaskpact-Run: {self.assignment.run.id}"
        )
        commit = await mirror.commit(tree, [self.start], message)
        await mirror.keep(f"{contract.worktree}/{commit}", commit)
        self.tree.remember(self.tree.state.but(saved=commit))
        for pause in PUSH_PAUSES:
            try:
                return await self._push(commit)
            except PushRefused:
                raise
            except WorkspaceError:
                await asyncio.sleep(pause)
        return await self._push(commit)

    async def _push(self, commit: str) -> str:
        remote = await self.assignment.lease.remote()
        await self.environment.mirror.lfs.push(remote, commit, since=self.start)
        await self.environment.mirror.push(remote, commit, self.assignment.run_ref)
        return commit
