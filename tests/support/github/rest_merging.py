"""The REST routes for polling, feedback and merging."""

from tests.support.github import shapes
from tests.support.github.rest import route
from tests.support.github.state import Rejected, invalid, not_found


@route("GET /issues", issues="read")
def list_issues(call):
    state, order = call.query.get("state", "open"), call.query.get("sort", "created")
    items = [
        item
        for item in call.repo.issues.values()
        if not item.gone and state in ("all", "open" if item.open else "closed")
    ]
    items.sort(
        key=lambda item: (item.updated_at if order == "updated" else 0, item.number),
        reverse=call.query.get("direction", "desc") == "desc",
    )
    return [shapes.issue(item) for item in call.page(items)]


@route("POST /issues", "IssuesPostBody", status=201, issues="write")
def open_issue(call):
    number = call.repo.open_issue(call.bot, call.body["title"], call.body["body"])
    return shapes.issue(call.repo.issue(number))


@route(r"PATCH /issues/(\d+)", "IssuesIssueNumberPatchBody")
def close_issue(call, number):
    item = call.issue(number, "write")
    assert call.body["state"] == "closed", "the fake only closes"
    if item.open:
        call.repo.close(item.number, call.bot)
    return shapes.issue(item)


@route("GET /git/matching-refs/heads/(.+)", contents="read")
def list_matching_refs(call, prefix):
    if not (branches := call.repo.branches()):
        raise Rejected(409, "Git Repository is empty.")
    return [
        {"ref": f"refs/heads/{branch}", "object": {"type": "commit", "sha": call.repo.tip(branch)}}
        for branch in branches
        if branch.startswith(prefix)
    ]


@route(r"GET /pulls/(\d+)/files", pull_requests="read")
def list_files(call, number):
    pull = call.pull(number)
    sides = f"refs/heads/{pull.base}...{pull.head}"
    names = call.repo.bare.run("diff", "--name-only", "--no-renames", "-z", sides).stdout
    return call.page([_file(name) for name in names.decode().split("\0")[:-1]])


def _file(name):
    urls = dict.fromkeys(["blob_url", "raw_url", "contents_url"], "https://example.test/file")
    counts = dict.fromkeys(["additions", "deletions", "changes"], 0)
    return {"sha": "0" * 40, "filename": name, "status": "changed", **counts, **urls}


@route(r"GET /pulls/(\d+)/comments", pull_requests="read")
def list_remarks(call, number):
    reviews = call.pull(number).reviews
    return call.page([shapes.remark(review, each) for review in reviews for each in review.remarks])


@route(r"PUT /pulls/(\d+)/merge", "PullsPullNumberMergePutBody", contents="write")
def merge_pull(call, number):
    pull, body = call.pull(number), call.body
    if body.get("sha", pull.head) != pull.head:
        raise Rejected(409, "Head branch was modified. Review and try the merge again.")
    words = body.get("commit_title"), body.get("commit_message", "")
    sha = call.repo.merge(pull.number, call.bot, body.get("merge_method", "merge"), *words)
    return {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}


@route("GET /commits/([^/]+)/status", statuses="read")
def get_combined_status(call, sha):
    return {"statuses": call.page(list(call.repo.statuses.get(sha, {}).values()))}


@route(r"GET /check-runs/(\d+)/annotations", checks="read")
def list_annotations(call, run_id):
    (run,) = (run for run in call.repo.check_runs if run.id == int(run_id))
    return call.page(run.annotations)


@route("GET /actions/runs", actions="read")
def list_workflow_runs(call):
    runs = [run for run in reversed(call.repo.workflow_runs) if run.head == call.query["head_sha"]]
    return {"workflow_runs": [shapes.workflow_run(run) for run in call.page(runs)]}


@route(r"GET /actions/jobs/(\d+)/logs", status=302, actions="read")
def get_job_log(call, job_id):
    if not any(run.log for run in call.repo.check_runs if run.id == int(job_id)):
        raise not_found()
    call.headers["Location"] = f"{call.repo.hub.url}/storage/{call.repo.id}/{job_id}"


@route("POST /git/commits", "GitCommitsPostBody", status=201, contents="write")
def create_commit(call):
    repo, body = call.repo, call.body
    parents = [flag for parent in body["parents"] for flag in ("-p", parent)]
    author = {"GIT_AUTHOR_NAME": call.bot, "GIT_AUTHOR_EMAIL": repo.hub.bot_email}
    made = repo.bare.run("commit-tree", body["tree"], *parents, "-m", body["message"], env=author)
    if made.returncode:
        raise invalid("Tree or parent SHA does not exist")
    sha = made.stdout.decode().strip()
    if verified := repo.signs and not body.keys() & {"author", "committer", "signature"}:
        repo.signed.add(sha)
    reason = "valid" if verified else "unsigned"
    return {"sha": sha, "verification": {"verified": verified, "reason": reason}}
