"""The few GraphQL operations that the bot uses. Errors come with status 200."""

from tests.support.github import shapes
from tests.support.github.auth import covers
from tests.support.github.state import Rejected

DRAFT_AFTER = {"convertPullRequestToDraft": True, "markPullRequestReadyForReview": False}


def failed(kind, message):
    return {"data": None, "errors": [{"type": kind, "message": message}]}


def answer(hub, token, query, variables):
    nodes = {
        f"N_{node.id}": (repo, node)
        for repo in hub.repos
        if token.reaches(repo)
        for item in repo.issues.values()
        for node in (item, *item.comments, *getattr(item, "reviews", []))
    }
    if not set(variables.get("ids") or [variables["id"]]) <= nodes.keys():
        return failed("NOT_FOUND", "Could not resolve to a node with the global id")
    if "lastEditedAt" in query:
        edits = [(id_, shapes.when(nodes[id_][1].edited_at)) for id_ in variables["ids"]]
        return {"data": {"nodes": [{"id": id_, "lastEditedAt": at} for id_, at in edits]}}
    if "isMergeQueueEnabled" in query:
        repo, pull = nodes[variables["id"]]
        queued = any(group.number == pull.number for group in repo.merge_groups())
        enabled = repo.protection(pull.base).merge_queue
        return {"data": {"node": {"isMergeQueueEnabled": enabled, "isInMergeQueue": queued}}}
    if "enqueuePullRequest" in query:
        return _enqueue(token, *nodes[variables["id"]], variables["head"])
    (name,) = (name for name in DRAFT_AFTER if name in query)
    repo, pull = nodes[variables["id"]]
    if not covers(token.permissions, {"contents": "write", "pull_requests": "write"}):
        return failed("FORBIDDEN", "Resource not accessible by integration")
    if DRAFT_AFTER[name] and not repo.allows_drafts:
        return failed("UNPROCESSABLE", "Draft pull requests are not supported in this repository.")
    repo.set_draft(pull.number, hub.bot, DRAFT_AFTER[name])
    return {"data": {name: {"clientMutationId": None}}}


def _enqueue(token, repo, pull, head):
    if not covers(token.permissions, {"contents": "write", "pull_requests": "write"}):
        return failed("FORBIDDEN", "Resource not accessible by integration")
    if head != pull.head:
        return failed("UNPROCESSABLE", "Head branch was modified")
    try:
        repo.enqueue(pull.number, repo.hub.bot)
    except Rejected as refusal:
        return failed("UNPROCESSABLE", refusal.body["message"])
    return {"data": {"enqueuePullRequest": {"clientMutationId": None}}}
