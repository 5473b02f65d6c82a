"""What the rest of the repository makes of a verified change: its CI, reviews, base and queue."""

from typing import Any

from taskpact.flow.parts import Parts
from taskpact.flow.sight import Sight
from taskpact.forges.protocol import OtherCheck, Repository
from taskpact.workspace import Conflict, Mirror
from taskpact_policies.evidence import Verdict
from taskpact_policies.life.duties import bot_works_on
from taskpact_policies.life.events import Event, StandingSeen
from taskpact_policies.life.landing import Standing
from taskpact_policies.life.model import Change, Pact
from taskpact_policies.life.status import change_status
from taskpact_policies.phrases import code
from taskpact_policies.redact import clip, redact

MAX_FAILURES = 10


async def standings(parts: Parts, pact: Pact, sight: Sight) -> list[Event]:
    return [
        StandingSeen(change.key, await _standing(parts, pact, sight, change, change.head))
        for change in pact.changes.values()
        if change.head
        and change.pr in sight.threads
        and (change_status(pact, change).state == "verified" or change.merge)
    ]


async def _standing(parts: Parts, pact: Pact, sight: Sight, change: Change, head: str) -> Standing:
    repo, thread = sight.repo, sight.threads[change.pr or 0]
    tip = await repo.tip(change.base)
    stances = {
        review.author.login: review.stance
        for review in sight.comments[thread.number]
        if review.stance and not review.author.is_bot and await sight.can_write(review.author.login)
    }
    groups = (group.head for group in await repo.merge_groups() if group.number == change.pr)
    integrated = change.results.get("verifier" if pact.is_inner(change) else "integration")
    moved = integrated is not None and integrated.base_tip != tip and bot_works_on(pact, change)
    mirror = parts.mirror(pact.ref.repo_key)
    return Standing(
        head=head,
        base_tip=tip,
        conflicts=bool(moved and tip and await _conflicts(repo, mirror, head, tip)),
        approvals=list(stances.values()).count("approved"),
        objected="changes_requested" in stances.values(),
        draft=change.kind == "adopted" and bool(thread.pull and thread.pull.draft),
        queue_head=next(groups, None),
        **await _ci(repo, head, tip, parts.settings.secrets()),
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


async def _conflicts(repo: Repository, mirror: Mirror, head: str, tip: str) -> bool:
    remote = await repo.remote()
    for commit in (head, tip):
        await mirror.fetch_commit(remote, commit)
    try:
        await mirror.merge(head, tip, "Trial merge")
    except Conflict:
        return True
    return False
