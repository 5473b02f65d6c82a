"""The REST routes under a repository: path, permission, body model, behaviour."""

import re
from base64 import encodebytes
from dataclasses import dataclass, field

from tests.support.github import shapes
from tests.support.github.state import CheckRun, Pull, Rejected, invalid, not_found, within

ROUTES = []


@dataclass
class Call:
    repo: object
    token: object
    query: dict
    body: dict
    url: object
    headers: dict = field(default_factory=dict)  # of the reply

    @property
    def bot(self):
        return self.repo.hub.bot

    def issue(self, number, level="read"):
        """Under /issues, a PR needs the permission for PRs."""
        item = self.repo.issue(int(number))
        self.token.require(**{"pull_requests" if isinstance(item, Pull) else "issues": level})
        if item.gone:
            elsewhere = f"{self.repo.hub.api_url}/repositories/{self.repo.id}0/issues/1"
            moved = {"Location": elsewhere} if item.gone == 301 else {}
            raise Rejected(item.gone, "This issue is gone", headers=moved)
        return item

    def pull(self, number):
        if not isinstance(item := self.repo.issue(int(number)), Pull):
            raise not_found()
        return item

    def page(self, items):
        size, page = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        if len(items) > page * size:
            self.headers["Link"] = f'<{self.url.include_query_params(page=page + 1)}>; rel="next"'
        return items[(page - 1) * size : page * size]


def route(pattern, *models, status=200, **permission):
    def add(handler):
        names = [f"ReposOwnerRepo{model}" for model in models]
        ROUTES.append((re.compile(pattern), names, status, permission, handler))
        return handler

    return add


@route("GET ")
def get_repository(call):
    return shapes.repository(call.repo)


@route("GET /collaborators/([^/]+)/permission", metadata="read")
def get_permission(call, login):
    role = call.repo.roles.get(login, "read")
    if role is None:
        raise Rejected(404, f"{login} is not a user")
    return {
        "permission": {"maintain": "write", "triage": "read"}.get(role, role),
        "role_name": role,
    }


@route("GET /git/ref/heads/(.+)", contents="read")
def get_ref(call, branch):
    if not call.repo.branches():
        raise Rejected(409, "Git Repository is empty.")
    if not (sha := call.repo.tip(branch)):
        raise not_found()
    return {"ref": f"refs/heads/{branch}", "object": {"type": "commit", "sha": sha}}


@route("GET /contents/(.+)", contents="read")
def get_contents(call, path):
    revision = call.query.get("ref", call.repo.default_branch)
    if (blob := call.repo.bare.blob(revision, path)) is None:
        if call.repo.bare.kind(f"{revision}:{path}") == "tree":
            return [{"type": "file"}]
        raise not_found()
    if len(blob) > 1024 * 1024:
        return {"type": "file", "encoding": "none", "content": ""}
    return {"type": "file", "encoding": "base64", "content": encodebytes(blob).decode()}


@route(r"GET /issues/(\d+)")
def get_issue(call, number):
    return shapes.issue(call.issue(number))


@route(r"GET /issues/(\d+)/comments")
def list_comments(call, number):
    return [shapes.comment(comment) for comment in call.page(call.issue(number).comments)]


@route(r"POST /issues/(\d+)/comments", "IssuesIssueNumberCommentsPostBody", status=201)
def create_comment(call, number):
    item = call.issue(number, "write")
    call.repo.comment(item.number, call.bot, call.body["body"])
    return shapes.comment(item.comments[-1])


@route(r"PATCH /issues/comments/(\d+)", "IssuesCommentsCommentIdPatchBody")
def update_comment(call, comment_id):
    item, comment = call.repo.find_comment(int(comment_id))
    call.issue(item.number, "write")
    call.repo.edit_comment(comment.id, call.bot, call.body["body"])
    return shapes.comment(comment)


@route("GET /labels/(.+)", issues="read")
def get_label(call, name):
    if name.lower() not in call.repo.defined_labels:
        raise not_found()
    return call.repo.defined_labels[name.lower()]


@route("POST /labels", "LabelsPostBody", status=201, issues="write")
def create_label(call):
    name = call.body["name"]
    within(50, len(name), "name")
    within(100, len(call.body.get("description", "")), "description")
    if not re.fullmatch("[0-9a-fA-F]{6}", call.body.get("color", "ededed")):
        raise invalid("color is invalid")
    if name.lower() in call.repo.defined_labels:
        raise Rejected(422, "Validation Failed", [{"code": "already_exists", "field": "name"}])
    call.repo.defined_labels[name.lower()] = call.body
    return call.body


@route(r"GET /issues/(\d+)/labels")
def list_labels(call, number):
    return call.page(shapes.issue(call.issue(number))["labels"])


@route(r"POST /issues/(\d+)/labels", "IssuesIssueNumberLabelsPostBodyOneof0")
def add_labels(call, number):
    for name in call.body["labels"]:
        call.repo.label(call.issue(number, "write").number, call.bot, name)
    return list_labels(call, number)


@route(r"DELETE /issues/(\d+)/labels/(.+)")
def remove_label(call, number, name):
    call.repo.unlabel(call.issue(number, "write").number, call.bot, name)
    return list_labels(call, number)


@route("GET /pulls", pull_requests="read")
def list_pulls(call):
    state, head = call.query.get("state", "open"), call.query.get("head", "")
    owner = call.repo.name.partition("/")[0]
    pulls = [
        pull
        for pull in reversed(call.repo.pulls())
        if state in ("all", "open" if pull.open else "closed")
        and (":" not in head or head == f"{pull.fork or owner}:{pull.branch}")
        and call.query.get("base") in (None, pull.base)
    ]
    return [shapes.pull(call.repo, pull) for pull in call.page(pulls)]


@route("POST /pulls", "PullsPostBody", status=201, pull_requests="write")
def create_pull(call):
    fields = dict(call.body)
    return get_pull(call, call.repo.open_pull(call.bot, fields.pop("head"), **fields))


@route(r"GET /pulls/(\d+)", pull_requests="read")
def get_pull(call, number):
    pull = call.pull(number)
    mergeable = call.repo.mergeable(pull)
    state = "behind" if mergeable and call.repo.is_behind(pull) else "unknown"
    return shapes.pull(call.repo, pull) | {"mergeable": mergeable, "mergeable_state": state}


@route(r"PATCH /pulls/(\d+)", "PullsPullNumberPatchBody", pull_requests="write")
def update_pull(call, number):
    pull = call.pull(number)
    call.repo.edit_body(pull.number, call.bot, **({"body": pull.body} | call.body))
    return get_pull(call, number)


@route(r"GET /pulls/(\d+)/reviews", pull_requests="read")
def list_reviews(call, number):
    return [shapes.review(review) for review in call.page(call.pull(number).reviews)]


@route("GET /commits/([^/]+)/check-runs", checks="read")
def list_check_runs(call, sha):
    _require_commit(call, sha)
    every = call.query.get("filter") == "all"
    latest = {(run.head, run.app_id, run.suite, run.name): run for run in call.repo.check_runs}
    runs = [
        run
        for run in reversed(call.repo.check_runs if every else latest.values())
        if run.head == sha
        and call.query.get("check_name") in (None, run.name)
        and call.query.get("app_id") in (None, str(run.app_id))
    ]
    shown = [shapes.check_run(call.repo, run) for run in call.page(runs)]
    return {"total_count": len(runs), "check_runs": shown}


@route("POST /check-runs", "CheckRunsPostBodyOneof0", "CheckRunsPostBodyOneof1", status=201, checks="write")  # fmt: skip
def create_check_run(call):
    hub, body = call.repo.hub, call.body
    _require_commit(call, body["head_sha"])
    run = CheckRun(hub.next_id(), hub.app_id, body["name"], body["head_sha"])
    _apply(run, body)
    call.repo.check_runs.append(run)
    return _announce(call, run, "created", *["completed"] * (run.status == "completed"))


@route(r"PATCH /check-runs/(\d+)", *(f"CheckRunsCheckRunIdPatchBodyAnyof{n}" for n in "01"), checks="write")  # fmt: skip
def update_check_run(call, run_id):
    run = next((run for run in call.repo.check_runs if run.id == int(run_id)), None)
    if run is None or run.app_id != call.repo.hub.app_id:
        raise not_found()
    _apply(run, call.body)
    return _announce(call, run, *["completed"] * ("conclusion" in call.body))


def _apply(run, body):
    output = body.get("output", {})
    within(65_535, len(output.get("summary", "").encode()), "summary")
    within(50, len(output.get("annotations", [])), "annotations")
    for note in output.get("annotations", []):
        within(65_536, len(note["message"].encode()), "message")
    if "conclusion" in body:
        run.status, run.conclusion = "completed", body["conclusion"]
    elif run.status != "completed":  # GitHub ignores an attempt to reopen one
        run.status = body.get("status", run.status)
    run.external_id = body.get("external_id", run.external_id)
    run.title, run.summary = output.get("title", run.title), output.get("summary", run.summary)
    run.annotations += output.get("annotations", [])


def _announce(call, run, *actions):
    shape = shapes.check_run(call.repo, run)
    for action in actions:
        call.repo.emit("check_run", call.bot, action=action, check_run=shape)
    return shape


def _require_commit(call, sha):
    if not call.repo.bare.has_commit(sha):
        raise Rejected(422, f"No commit found for SHA: {sha}")
