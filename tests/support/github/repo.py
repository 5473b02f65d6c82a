"""One repository. Tests play people with these methods, and the API calls the same ones."""

from tests.support.github import shapes
from tests.support.github.bare import Bare
from tests.support.github.feedback import Feedback
from tests.support.github.merging import Merging
from tests.support.github.state import Comment, Issue, Pull, invalid, locked, not_found, within


class Repo(Feedback, Merging):
    def __init__(self, hub, name, writers, default_branch):
        self.hub, self.id, self.name = hub, hub.next_id(), name
        self.old_names = []
        self.default_branch = default_branch
        self.roles = dict.fromkeys(writers, "write")  # anyone else has `read`
        self.installation = hub.installation_of(name)  # None: the App is not installed
        self.archived = False
        self.allows_drafts = True
        self.issues = {}
        self.defined_labels = {}  # by lower-case name
        self.check_runs, self.workflow_runs = [], []
        self.signs, self.signed = True, set()  # the commits that GitHub made and signed
        self.bare = Bare(hub.folder / f"{self.id}.git", default_branch)
        self.statuses = {}  # by commit, then by context
        self.protections = {}
        self.computing_mergeability = False
        self._queue = []
        self._refs = {}

    # What is there

    def issue(self, number):
        """An issue or a PR."""
        if number not in self.issues:
            raise not_found()
        return self.issues[number]

    @locked
    def comments(self, number, by=None):
        return [c for c in self.issue(number).comments if by in (None, c.author)]

    @locked
    def labels(self, number):
        return set(self.issue(number).labels)

    @locked
    def pulls(self):
        return [item for item in self.issues.values() if isinstance(item, Pull)]

    @locked
    def checks(self, sha):
        """What the PR shows: the latest run of each name. `check_runs` has them all."""
        return {run.name: run for run in self.check_runs if run.head == sha}

    @locked
    def branches(self):
        heads = (ref for ref in self._refs if ref.startswith("refs/heads/"))
        return sorted(ref.removeprefix("refs/heads/") for ref in heads)

    def tip(self, branch):
        return self._refs.get(f"refs/heads/{branch}")

    def read(self, revision, path):
        blob = self.bare.blob(revision, path)
        return None if blob is None else blob.decode()

    @locked
    def find_comment(self, comment_id):
        for item in self.issues.values():
            for comment in item.comments + getattr(item, "reviews", []):
                if comment.id == comment_id:
                    return item, comment
        raise not_found()

    # Issues and comments

    @locked
    def open_issue(self, author, title, body):
        return self._open(Issue(self.hub.next_id(), len(self.issues) + 1, author, title, body))

    @locked
    def edit_body(self, number, by, body, title=None):
        item = self.issue(number)
        within(256, len(title or ""), "title")
        within(262_144, len(body.encode()), "body")
        if body != item.body:
            item.body, item.edited_at = body, self.hub.now()
        item.title = title or item.title
        self.announce(item, "edited", by)

    @locked
    def comment(self, number, author, text, association="NONE"):
        item, comment = self.issue(number), self._new_comment(author, text)
        comment.association = association
        item.comments.append(comment)
        self._announce_comment(item, comment, "created", author)
        return comment.id

    @locked
    def edit_comment(self, comment_id, by, text):
        """Of a comment or a review."""
        within(65_536, len(text), "body")
        item, comment = self.find_comment(comment_id)
        comment.body, comment.edited_at = text, self.hub.now()
        self._announce_comment(item, comment, "edited", by)

    @locked
    def hide_comment(self, comment_id):
        self.find_comment(comment_id)[1].touched_at = self.hub.now() + 1

    @locked
    def delete_comment(self, comment_id, by):
        item, comment = self.find_comment(comment_id)
        item.comments.remove(comment)
        self._announce_comment(item, comment, "deleted", by)

    @locked
    def label(self, number, by, name):
        item = self.issue(number)
        within(50, len(name), "name")
        default = {"name": name, "color": "ededed", "description": None}
        name = self.defined_labels.setdefault(name.lower(), default)["name"]
        if name not in item.labels:
            item.labels.append(name)
            self.announce(item, "labeled", by)

    @locked
    def unlabel(self, number, by, name):
        item = self.issue(number)
        if name.lower() not in map(str.lower, item.labels):
            raise not_found()
        item.labels = [each for each in item.labels if each.lower() != name.lower()]
        self.announce(item, "unlabeled", by)

    @locked
    def close(self, number, by):
        self.dequeue(number, by)
        self.issue(number).open = False
        self.announce(self.issue(number), "closed", by)

    @locked
    def reopen(self, number, by):
        self.issue(number).open = True
        self.announce(self.issue(number), "reopened", by)
        self.notice_pushes(by)

    @locked
    def delete_issue(self, number, by, transferred=False):
        self.issue(number).gone = 301 if transferred else 410
        self.announce(self.issue(number), "transferred" if transferred else "deleted", by)

    # Git

    @locked
    def push(self, branch, files, force=False, by="maya", message="Change files", fork=None):
        """Commits on the branch, or on the default branch's tip if it is new or `force`d."""
        ref = _ref(branch, fork)
        parent = (None if force else self._refs.get(ref)) or self.tip(self.default_branch)
        sha = self.bare.commit(ref, parent, files, by, message, self.hub.now())
        self.notice_pushes(by)
        return sha

    @locked
    def delete_branch(self, branch, by="maya"):
        self.bare.git("update-ref", "-d", _ref(branch))
        self.notice_pushes(by)

    @locked
    def notice_pushes(self, by):
        before, self._refs = self._refs, self.bare.refs()
        for ref in sorted(before.keys() | self._refs.keys()):
            old, new = before.get(ref, "0" * 40), self._refs.get(ref, "0" * 40)
            if old != new and ref.startswith(("refs/heads/", "refs/tags/")):
                self.emit("push", by, ref=ref, before=old, after=new, deleted=ref not in self._refs)
        for pull in (pull for pull in self.pulls() if pull.open):
            head = self._refs.get(_ref(pull.branch, pull.fork))
            if head is None or self.tip(pull.base) is None:
                self.close(pull.number, by)
            elif head != pull.head:
                self.dequeue(pull.number, by)
                pull.head = head
                self.bare.git("update-ref", f"refs/pull/{pull.number}/head", head)
                self.announce(pull, "synchronize", by)

    # PRs and checks

    @locked
    def open_pull(
        self, author, branch, title="A change", body="", base=None, draft=False, fork=None
    ):
        base, head = base or self.default_branch, self._refs.get(_ref(branch, fork))
        if head is None or self.tip(base) is None:
            raise invalid("head or base is invalid")
        if any(p.open and (p.fork, p.branch, p.base) == (fork, branch, base) for p in self.pulls()):
            raise invalid(f"A pull request already exists for {branch}.")
        if not self.bare.git("rev-list", "-1", head, "--not", self.tip(base)):
            raise invalid(f"No commits between {base} and {branch}")
        if draft and not self.allows_drafts:
            raise invalid("Draft pull requests are not supported in this repository.")
        within(65_536, len(body), "body")
        number = len(self.issues) + 1
        self.bare.git("update-ref", f"refs/pull/{number}/head", head)
        sides = {"branch": branch, "base": base, "head": head, "fork": fork}
        return self._open(
            Pull(self.hub.next_id(), number, author, title, body, draft=draft, **sides)
        )

    @locked
    def retarget(self, number, by, base):
        self.issue(number).base = base
        self.announce(self.issue(number), "edited", by)

    @locked
    def set_draft(self, number, by, draft):
        self.issue(number).draft = draft
        self.announce(self.issue(number), "converted_to_draft" if draft else "ready_for_review", by)

    @locked
    def rename(self, name, by="maya"):
        self.old_names.append(self.name)
        self.name, self.installation = name, self.hub.installation_of(name)
        self.emit("repository", by, action="renamed")

    # Webhooks

    def emit(self, event, by, **payload):
        if self.installation:
            source = {
                "repository": shapes.repository(self),
                "installation": {"id": self.installation},
            }
            self.hub.webhooks.send(event, payload | source | {"sender": shapes.user(by)})

    def announce(self, item, action, by):
        item.updated_at = self.hub.now()
        if isinstance(item, Pull):
            self.emit("pull_request", by, action=action, pull_request=shapes.pull(self, item))
        else:
            self.emit("issues", by, action=action, issue=shapes.issue(item))

    def _announce_comment(self, item, comment, action, by):
        item.updated_at = self.hub.now()
        if comment.state:
            about = {"review": shapes.review(comment), "pull_request": shapes.pull(self, item)}
            self.emit("pull_request_review", by, action=action, **about)
        else:
            about = {"comment": shapes.comment(comment), "issue": shapes.issue(item)}
            self.emit("issue_comment", by, action=action, **about)

    def _open(self, item):
        within(256, len(item.title), "title")
        self.issues[item.number] = item
        self.announce(item, "opened", item.author)
        return item.number

    def _new_comment(self, author, text, state=None):
        within(65_536, len(text), "body")
        if not text.strip() and not state:
            raise invalid("body cannot be blank")
        return Comment(self.hub.next_id(), author, text, self.hub.now(), state=state)


def _ref(branch, fork=None):
    return f"refs/forks/{fork}/{branch}" if fork else f"refs/heads/{branch}"
