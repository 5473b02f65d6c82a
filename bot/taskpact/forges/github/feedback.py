"""What others say about a PR: inline comments, and the repository's own CI."""

from typing import Literal

from taskpact.forges.github import models
from taskpact.forges.github.replies import parse
from taskpact.forges.github.threads import Threads
from taskpact.forges.protocol import OtherCheck, Remark

MAX_DETAIL = 4000
MAX_ANNOTATIONS = 10

_BEST_FIRST = ("passed", "pending", "failed")


class Feedback(Threads):
    async def remarks(self, number: int) -> list[Remark]:
        remarks = await self._api.all(models.Remark, f"/pulls/{number}/comments")
        reviews = await self._api.all(models.Review, f"/pulls/{number}/reviews")
        submitted = {review.id for review in reviews if review.submitted_at}
        return [
            Remark(each.id, await self._user(each.user), each.path, each.line, each.body)
            for each in remarks
            if each.pull_request_review_id in submitted
        ]

    async def other_checks(self, commit: str) -> list[OtherCheck]:
        checks = await self._runs(commit) + await self._statuses(commit)
        # Where two sources share a name, both must pass.
        checks.sort(key=lambda check: (check.name, _BEST_FIRST.index(check.state)))
        return list({check.name: check for check in checks}.values())

    async def _runs(self, commit: str) -> list[OtherCheck]:
        pages = self._api.pages(models.CheckRuns, f"/commits/{commit}/check-runs")
        runs = sorted([run async for page in pages for run in page.check_runs], key=lambda r: r.id)
        latest = {(run.app and run.app.id, run.name): run for run in runs}
        return [
            OtherCheck(name, _state(run.conclusion), await self._detail(run))
            for (app, name), run in latest.items()
            if app != self._api.app.id
        ]

    async def _statuses(self, commit: str) -> list[OtherCheck]:
        return [
            OtherCheck(each.context, _state(each.state), (each.description or "")[:MAX_DETAIL])
            async for page in self._api.pages(models.Statuses, f"/commits/{commit}/status")
            for each in page.statuses
        ]

    async def _detail(self, run: models.CheckRun) -> str:
        lines = [run.output.title or "", (run.output.summary or "")[: MAX_DETAIL // 2]]
        if _state(run.conclusion) == "failed" and run.output.annotations_count:
            path = f"/check-runs/{run.id}/annotations?per_page={MAX_ANNOTATIONS}"
            notes = parse(models.Page[models.Annotation], await self._api.send("GET", path))
            lines += [f"{n.path}:{n.start_line}: {n.message or ''}" for n in notes.root]
        return "\n".join(filter(None, lines))[:MAX_DETAIL]


def _state(outcome: str | None) -> Literal["pending", "passed", "failed"]:
    if outcome in (None, "pending"):
        return "pending"
    return "passed" if outcome in ("success", "neutral", "skipped") else "failed"
