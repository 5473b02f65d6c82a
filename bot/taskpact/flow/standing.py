"""What the rest of the repository makes of a verified change: its CI, reviews, base and queue."""

from typing import Any

from taskpact.flow.forge_cache import ForgeCache
from taskpact.flow.repos import Repos
from taskpact.flow.services import Services
from taskpact.forges.protocol import OtherCheck, Repository
from taskpact.workspace import Conflict, Mirror
from taskpact_policies.evidence import Verdict
from taskpact_policies.gates import BASE_TIP_GATE, FIRST_GATE
from taskpact_policies.lifecycle.events import Event, StandingSeen
from taskpact_policies.lifecycle.landing import Standing
from taskpact_policies.lifecycle.model import Change, Pact
from taskpact_policies.lifecycle.staffing import bot_works_on
from taskpact_policies.lifecycle.stage import Stage, stage, untried_gate
from taskpact_policies.phrases import code
from taskpact_policies.redact import clip, redact

MAX_FAILURES = 10


async def standings(services: Services, repos: Repos, pact: Pact, cache: ForgeCache) -> list[Event]:
    return [
        StandingSeen(change.key, await _standing(services, repos, pact, cache, change, change.head))
        for change in pact.changes.values()
        if change.head
        and change.pr in cache.threads
        and (stage(pact, change) is Stage.VERIFIED or change.merge or untried_gate(pact, change))
    ]


async def _standing(
    services: Services, repos: Repos, pact: Pact, cache: ForgeCache, change: Change, head: str
) -> Standing:
    repo, thread = cache.repo, cache.threads[change.pr or 0]
    tip = await repo.tip(change.base)
    stances = {
        review.author.login: review.stance
        for review in cache.comments[thread.number]
        if review.stance and not review.author.is_bot and await cache.can_write(review.author.login)
    }
    groups = (group.head for group in await repo.merge_groups() if group.number == change.pr)
    integrated = change.results.get((FIRST_GATE if pact.is_inner(change) else BASE_TIP_GATE).name)
    moved = integrated is not None and integrated.base_tip != tip and bot_works_on(pact, change)
    mirror = repos.mirror(pact.ref.repo_key)
    return Standing(
        head=head,
        base_tip=tip,
        conflicts=bool(moved and tip and await _conflicts(repo, mirror, change, head, tip)),
        approvals=list(stances.values()).count("approved"),
        objected="changes_requested" in stances.values(),
        draft=change.kind == "adopted" and bool(thread.pull and thread.pull.draft),
        queue_head=next(groups, None),
        **await _ci(repo, head, tip, services.settings.secrets()),
    )


async def _ci(repo: Repository, head: str, tip: str | None, secrets: list[str]) -> dict[str, Any]:
    checks = await repo.other_checks(head)
    failed = [check for check in checks if check.state == "failed"]
    if checks and not failed:
        return {"ci": "pending" if any(c.state == "pending" for c in checks) else "passed"}
    on_base = await repo.other_checks(tip) if tip else []
    if not checks:
        return {"ci": "silent" if on_base else "passed"}
    inherited = {check.name for check in on_base if check.state == "failed"}
    new = [_failure(check, secrets) for check in failed if check.name not in inherited]
    return {"ci": "failed", "new_failures": tuple(new[:MAX_FAILURES])}


def _failure(check: OtherCheck, secrets: list[str]) -> Verdict:
    log = clip(redact(check.detail, secrets), 4000)
    return Verdict(status="failed", sentence=f"{code(check.name)} failed.", log=log)


async def _conflicts(repo: Repository, mirror: Mirror, change: Change, head: str, tip: str) -> bool:
    """Or the base has lost the commit that the change was built on."""
    remote = await repo.remote()
    for commit in (head, tip):
        await mirror.fetch_commit(remote, commit)
    ground = change.ground
    if ground and await mirror.has(ground) and not await mirror.is_ancestor(ground, tip):
        return True
    if not await mirror.merge_base(head, tip):
        return True
    try:
        await mirror.merge(head, tip, "Trial merge")
    except Conflict:
        return True
    return False
