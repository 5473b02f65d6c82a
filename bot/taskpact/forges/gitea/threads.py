"""Issues and PRs as conversations."""

from typing import Literal

from taskpact.forges.gitea import models
from taskpact.forges.gitea.api import Resource
from taskpact.forges.gitea.pulls import plain_title
from taskpact.forges.protocol import Comment, Pull, Remark, Thread

_SUBMITTED = ("APPROVED", "REQUEST_CHANGES", "COMMENT")  # not drafts, nor requests for a review


class Threads(Resource):
    async def thread(self, number: int, *, is_pull: bool = False) -> Thread | None:
        issue = await self._api.find(models.Issue, f"/issues/{number}")
        if issue is None:
            return None
        pull = None
        if issue.pull_request is not None:
            issue = await self._api.call(models.Pull, "GET", f"/pulls/{number}")
            pull = _pull(issue)
        return Thread(
            number=number,
            title=plain_title(issue.title) if pull else issue.title,
            body=issue.body or "",
            author=await self._api.user(issue.user),
            open=issue.state == "open",
            labels=frozenset(label.name for label in issue.labels or []),
            pull=pull,
        )

    async def never_edited(self, number: int) -> bool:
        """The API does not show a body's history."""
        return False

    async def comments(self, thread: Thread) -> list[Comment]:
        found = [
            Comment(
                id=comment.id,
                kind="comment",
                author=await self._api.user(comment.user),
                body=comment.body,
                created_at=comment.created_at.timestamp(),
                updated_at=comment.updated_at.timestamp(),
            )
            for comment in await self._api.all(models.Comment, f"/issues/{thread.number}/comments")
        ]
        for review in await self._reviews(thread.number) if thread.pull else []:
            # A review's `updated_at` also moves when it goes stale, so it says nothing of edits.
            at, author = review.submitted_at.timestamp(), await self._api.user(review.user)
            found.append(Comment(review.id, "review", author, review.body, at, at, _stance(review)))
        return sorted(found, key=lambda comment: (comment.created_at, comment.kind, comment.id))

    async def remarks(self, number: int) -> list[Remark]:
        path = f"/pulls/{number}/reviews"
        found = [
            Remark(r.id, await self._api.user(r.user), r.path, r.position or None, r.body)
            for review in await self._reviews(number)
            if review.comments_count
            for r in await self._api.all(models.Remark, f"{path}/{review.id}/comments")
        ]
        return sorted(found, key=lambda remark: remark.id)

    async def add_comment(self, number: int, body: str) -> int:
        path = f"/issues/{number}/comments"
        return (await self._api.call(models.Identified, "POST", path, {"body": body})).id

    async def edit_comment(self, comment_id: int, body: str) -> None:
        await self._api.write("PATCH", f"/issues/comments/{comment_id}", {"body": body})

    async def open_issue(self, title: str, body: str) -> int:
        us = (await self._api.client.me()).login
        for issue in await self._api.all(
            models.Issue, "/issues", state="all", type="issues", created_by=us
        ):
            if (issue.body or "").startswith(body.partition("\n")[0]):
                return issue.number
        fields = {"title": title, "body": body}
        return (await self._api.call(models.Issue, "POST", "/issues", fields)).number

    async def close_issue(self, number: int) -> None:
        issue = await self._api.find(models.Issue, f"/issues/{number}")
        if issue and issue.state == "open":
            await self._api.write("PATCH", f"/issues/{number}", {"state": "closed"})

    async def _reviews(self, number: int) -> list[models.Review]:
        reviews = await self._api.all(models.Review, f"/pulls/{number}/reviews")
        return [review for review in reviews if review.state in _SUBMITTED]


def _stance(review: models.Review) -> Literal["approved", "changes_requested"] | None:
    """Anyone can approve, and an approval is of one diff. An objection outlasts a push."""
    if review.dismissed:
        return None
    if review.state == "APPROVED" and review.official and not review.stale:
        return "approved"
    return "changes_requested" if review.state == "REQUEST_CHANGES" else None


def _pull(pull: models.Pull) -> Pull:
    return Pull(
        number=pull.number,
        branch=pull.head.label,
        head=pull.head.sha,
        base=pull.base.label,
        from_fork=pull.from_fork,
        draft=pull.draft,
        merged=pull.merged,
    )
