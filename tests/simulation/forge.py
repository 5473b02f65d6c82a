"""One repository in memory. Fate has a say before each read, and around each write."""

from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from taskpact.forges.protocol import Comment, Pull, Refused, RepoAddress, RepoInfo, Thread, User
from taskpact.workspace import Remote
from taskpact_webhooks.hints import Hint

ADDRESS = RepoAddress("1", "acme/shop")
BOT = User("taskpact", is_bot=True, is_us=True)
MAINTAINER = "maya"


class Forge:
    def __init__(self, history, witness, clock, point):
        self.history, self.witness, self.clock, self.point = history, witness, clock, point
        self.threads, self.said, self.checks = {}, {}, {}
        self.edited, self.touched, self.webhooks = set(), [], []
        self.policy, self.spare_writes, self._ids = "", True, count(1)

    # What happens, whoever does it

    def open(self, author, title, body, pull=None):
        number = len(self.threads) + 1
        self.threads[number] = Thread(number, title, body, author, True, frozenset(), pull)
        self.said[number] = []
        self.update(number)
        return number

    def update(self, number, *, by_bot=False, **fields):
        self.threads[number] = replace(self.threads[number], **fields)
        self.touched.append(number)
        if not by_bot:
            self._announce(number=number)

    def comment(self, number, author, body, stance=None):
        now, kind = int(self.clock()), "review" if stance else "comment"
        self.said[number].append(
            Comment(id := next(self._ids), kind, author, body, now, now, stance)
        )
        self.update(number, by_bot=author.is_us)
        return f"{kind}-{id}"

    def move(self, ref, sha):
        self.witness.moved(ref, sha)
        if sha:
            self.history.refs[ref] = sha
        else:
            self.history.refs.pop(ref, None)
        if (branch := ref.removeprefix("refs/heads/")) == ref:
            return
        self._announce(branch=branch)
        for thread in self.open_pulls():
            if not sha and thread.pull.base == branch:
                self.update(thread.number, open=False)
        for thread in self.open_pulls(branch):
            head = sha or thread.pull.head
            self.update(thread.number, open=bool(sha), pull=replace(thread.pull, head=head))

    def land(self, number):
        pull = self.threads[number].pull
        self.witness.landed[pull.branch] = pull.head
        self.update(number, open=False, pull=replace(pull, merged=True))
        tip = self.history.commit("forge", "Merge", self.history.tip(pull.base), pull.head)
        self.move(f"refs/heads/{pull.base}", tip)

    def open_pulls(self, branch=None):
        pulls = (thread for thread in self.threads.values() if thread.pull and thread.open)
        return [thread for thread in pulls if branch in (None, thread.pull.branch)]

    def _announce(self, **about):
        self.webhooks.append(Hint("sim", ADDRESS.id, ADDRESS.name, **about))

    @contextmanager
    def writing(self, what):
        self.point("before", what)
        yield
        self.point("after", what)

    def _read(self, answer):
        self.point("before", "read")
        return answer()

    # The protocol

    def repository(self, address):
        return self

    async def repositories(self):
        return self._read(lambda: [ADDRESS])

    async def info(self):
        return RepoInfo(ADDRESS.name, "main", False)

    async def remote(self):
        return Remote("memory")

    async def tip(self, branch):
        return self._read(lambda: self.history.tip(branch))

    async def read_file(self, path, commit):
        return self._read(self.policy.encode)

    async def can_write(self, login):
        return self._read(lambda: login == MAINTAINER)

    async def thread(self, number, is_pull=False):
        return self._read(lambda: self.threads.get(number))

    async def never_edited(self, number):
        return self._read(lambda: number not in self.edited)

    async def comments(self, thread):
        return self._read(self.said[thread.number].copy)

    async def find_pull(self, branch):
        return self._read(lambda: next((t.number for t in self.open_pulls(branch)), None))

    async def changed(self, cursor, since):
        return self._read(lambda: (self.touched[int(cursor or 0) :], str(len(self.touched))))

    async def pull_paths(self, number):
        return []

    async def remarks(self, number):
        return []

    async def other_checks(self, commit):
        return []

    def workflow_folders(self):
        return ()

    async def pulls_into(self, branch):
        return self._read(lambda: [t.number for t in self.open_pulls() if t.pull.base == branch])

    async def merge_groups(self):
        return []

    def can_spare_writes(self):
        return self.spare_writes

    async def add_comment(self, number, body):
        with self.writing("add_comment"):
            self.witness.commented(body, [c.body for c in self.said[number] if c.author.is_us])
            self.comment(number, BOT, body)
        return self.said[number][-1].id

    async def edit_comment(self, comment_id, body):
        with self.writing("edit_comment"):
            for comments in self.said.values():
                for at, comment in enumerate(comments):
                    if comment.id == comment_id:
                        comments[at] = replace(comment, body=body, updated_at=int(self.clock()))

    async def relabel(self, number, add, remove):
        with self.writing("relabel"):
            labels = self.threads[number].labels - set(remove) | {label.name for label in add}
            self.update(number, by_bot=True, labels=labels)

    async def open_pull(self, branch, base, title, body):
        with self.writing("open_pull"):
            if not (head := self.history.tip(branch)) or not self.history.tip(base):
                raise Refused("There is no such branch.")
            self.witness.opened_pull(self.open_pulls(branch))
            pull = Pull(len(self.threads) + 1, branch, head, base, False, True, False)
            return self.open(BOT, title, body, pull)

    async def edit_pull(self, number, title, body):
        with self.writing("edit_pull"):
            self.update(number, by_bot=True, title=title, body=body)

    async def set_draft(self, number, draft):
        with self.writing("set_draft"):
            self.update(number, by_bot=True, pull=replace(self.threads[number].pull, draft=draft))

    async def report(self, check):
        with self.writing("report"):
            self.witness.reported(check)
            self.checks[check.head, check.name] = check.state

    async def merge(self, number, head, method, title, message):
        with self.writing("merge"):
            thread = self.threads[number]
            if thread.pull.head != head or not (thread.open or thread.pull.merged):
                raise Refused("The PR was closed, or its head has moved.")
            if not thread.pull.merged:
                self.witness.merged(thread.pull, auto="merge: auto" in self.policy)
                self.land(number)
        return "merged"

    async def close_issue(self, number):
        with self.writing("close_issue"):
            self.update(number, open=False)
