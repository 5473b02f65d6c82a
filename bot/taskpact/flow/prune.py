"""Clearing old logs, jobs and worktrees. Each process clears its own data folder."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import structlog

from taskpact.flow.parts import Parts
from taskpact.store.inbox import ref_of
from taskpact.store.retention import Retention
from taskpact.workspace import WorkspaceError
from taskpact_policies.life.status import change_status

EVERY_SECONDS = 6 * 3600

log = structlog.get_logger()


async def prune(parts: Parts, forget_jobs: Callable[[Sequence[str]], None]) -> None:
    retention, keep = Retention(parts.pacts.database), parts.settings.keep_days * 86400
    before = parts.clock() - keep
    while run_ids := await asyncio.to_thread(retention.old_runs, before):
        await asyncio.to_thread(forget_jobs, run_ids)
        await asyncio.to_thread(retention.strip, run_ids)
    await asyncio.to_thread(retention.drop_unclaimed_presses)
    for repo in await asyncio.to_thread(retention.repos):
        if parts.mirror(repo).path.exists():
            with _passing_over(repo):
                await _prune_repo(parts, retention, repo, keep)


async def _prune_repo(parts: Parts, retention: Retention, repo: str, keep: float) -> None:
    workspace, before = await parts.workspace(repo), parts.clock() - keep
    for name in workspace.worktrees():
        if await asyncio.to_thread(_is_spent, parts, retention, repo, name, before):
            with _passing_over(f"{repo} {name}"):
                await workspace.remove_worktree(name)
    await workspace.mirror.prune(keep)


@contextmanager
def _passing_over(what: str) -> Iterator[None]:
    """One tree that cannot be saved stays, and must not keep all others from going."""
    try:
        yield
    except WorkspaceError as error:
        log.warning("not pruned", what=what, reason=str(error))


def _is_spent(parts: Parts, retention: Retention, repo: str, name: str, before: float) -> bool:
    """A worktree that the database does not know may be all that is left of some work."""
    ref = ref_of(repo, int(name.partition("-")[0]))
    pact = parts.pacts.load(ref)
    change = (
        next((c for c in pact.changes.values() if pact.worktree(c) == name), None) if pact else None
    )
    if not pact or not change or change.run:
        return False
    cancelled = change_status(pact, change).state == "cancelled"
    return change.merged or (cancelled and retention.untouched_since(ref, before))
