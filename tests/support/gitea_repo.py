"""People at work on a repository of the real Gitea, by the same methods as on the GitHub fake."""

import time
from types import SimpleNamespace

from tests.support.bot import wait_for
from tests.support.github.bare import Bare

REVIEWS = {"COMMENTED": "COMMENT", "CHANGES_REQUESTED": "REQUEST_CHANGES"}
STATES = {"passed": "success", "failed": "failure"}
EVENTS = ["push", "delete", "issues", "issue_comment", "pull_request", "status"]


class Repo:
    name, installation = "acme/shop", None

    def __init__(self, gitea, folder):
        self.gitea, self.forks, self._reviewed = gitea, set(), {}
        self._clone = Bare(folder / "people.git", "main")
        # Not empty at first: Gitea notes a first push only in the background.
        self.id = gitea.call("boss", "POST", "/orgs/acme/repos", name="shop", auto_init=True)["id"]
        self.grant(gitea.bot, "admin")
        self.grant("maya", "write")
        self.grant("carl", "read")  # only collaborators may open a PR without a fork

    def call(self, by, method, path, /, **body):
        return self.gitea.call(by, method, f"/repos/{self.name}{path}", **body)

    def grant(self, login, permission):
        self.call("boss", "PUT", f"/collaborators/{login}", permission=permission)

    def add_webhook(self, url, secret):
        config = {"url": url, "content_type": "json", "secret": secret}
        self.call("boss", "POST", "/hooks", type="gitea", active=True, events=EVENTS, config=config)

    def protect(self, branch, **rules):
        self.call("boss", "POST", "/branch_protections", rule_name=branch, **rules)

    # What is there

    def issue(self, number):
        found = self.call("boss", "GET", f"/issues/{number}")
        return SimpleNamespace(**found, open=found["state"] == "open")

    def pulls(self):
        return [SimpleNamespace(**pull) for pull in self._all("/pulls?state=all")]

    def comments(self, number, by=None):
        found = self.call("boss", "GET", f"/issues/{number}/comments")
        return [SimpleNamespace(**c) for c in found if by in (None, c["user"]["login"])]

    def labels(self, number):
        return {label["name"] for label in self.issue(number).labels}

    def statuses(self, sha):
        return self._all(f"/commits/{sha}/statuses?sort=highestindex")

    def checks(self, sha):
        return {
            s["context"]: SimpleNamespace(
                conclusion=None if s["status"] == "pending" else s["status"], title=s["description"]
            )
            for s in sorted(self.statuses(sha), key=lambda s: s["id"])
        }

    def refs(self, fork=None):
        lines = self._clone.git("ls-remote", "--refs", self._url("boss", fork)).splitlines()
        return {ref: sha for sha, ref in map(str.split, lines)}

    def tip(self, branch, fork=None):
        return self.refs(fork).get(f"refs/heads/{branch}")

    def read(self, revision, path):
        self._clone.git("fetch", self._url("boss"), revision)
        blob = self._clone.blob("FETCH_HEAD", path)
        return None if blob is None else blob.decode()

    # Issues and comments

    def open_issue(self, author, title, body):
        return self.call(author, "POST", "/issues", title=title, body=body)["number"]

    def edit_body(self, number, by, body):
        self.call(by, "PATCH", f"/issues/{number}", body=body)

    def comment(self, number, author, text):
        return self.call(author, "POST", f"/issues/{number}/comments", body=text)["id"]

    def edit_comment(self, comment_id, by, text):
        self.call(by, "PATCH", f"/issues/comments/{comment_id}", body=text)

    def label(self, number, by, name):
        label = self.call(by, "POST", "/labels", name=name, color="ededed")
        self.call(by, "POST", f"/issues/{number}/labels", labels=[label["id"]])

    def close(self, number, by):
        self.call(by, "PATCH", f"/issues/{number}", state="closed")

    def delete_issue(self, number, by):
        self.call("boss", "DELETE", f"/issues/{number}")  # only administrators may

    # Git, PRs and checks

    def push(self, branch, files, by="maya", fork=None):
        """Commits on the branch, or on main if it is new."""
        if fork and fork not in self.forks:
            self.call(fork, "POST", "/forks", name="shop")
            self.forks.add(fork)
        url, ref, refs = self._url(by, fork), f"refs/heads/{branch}", self.refs(fork)
        if parent := refs.get(ref) or refs.get("refs/heads/main"):
            self._clone.git("fetch", url, parent)
        sha = self._clone.commit(ref, parent, files, by, "Change files", int(time.time()))
        self._clone.git("push", url, ref)
        return sha

    def delete_branch(self, branch, by="maya"):
        self.call(by, "DELETE", f"/branches/{branch}")

    def open_pull(self, author, branch, title="A change", body="", base="main", fork=None):
        head = f"{fork}:{branch}" if fork else branch
        fields = {"head": head, "base": base, "title": title, "body": body}
        return self.call(author, "POST", "/pulls", **fields)["number"]

    def review(self, number, author, text, state="COMMENTED", remarks=()):
        inline = [{"path": p, "new_position": line, "body": body} for p, line, body in remarks]
        fields = {"event": REVIEWS.get(state, state), "body": text, "comments": inline}
        review = self.call(author, "POST", f"/pulls/{number}/reviews", **fields)["id"]
        self._reviewed[review] = number
        return review

    def dismiss(self, review, by):
        path = f"/pulls/{self._reviewed[review]}/reviews/{review}/dismissals"
        self.call("boss", "POST", path, message="Settled")  # only administrators may

    def merge(self, number, by):
        wait_for(lambda: self.call(by, "GET", f"/pulls/{number}")["mergeable"])
        self.call(by, "POST", f"/pulls/{number}/merge", Do="squash")

    def status(self, sha, name, state, detail=""):
        fields = {"context": name, "state": STATES.get(state, state), "description": detail}
        self.call("maya", "POST", f"/statuses/{sha}", **fields)

    ci = status

    def _url(self, by, fork=None):
        signed = self.gitea.url.replace("//", f"//{by}:{self.gitea.tokens[by]}@")
        return f"{signed}/{fork or 'acme'}/shop.git"

    def _all(self, path):
        found, page = [], 1
        while items := self.call("boss", "GET", f"{path}&page={page}"):
            found, page = found + items, page + 1
        return found
