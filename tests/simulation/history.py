"""A commit graph in memory, which stands in for both the remote and its mirror."""

from dataclasses import dataclass
from fnmatch import fnmatch
from hashlib import sha1

from taskpact.workspace import BranchMoved, Conflict


@dataclass(frozen=True)
class Commit:
    by: str
    message: str
    ancestors: frozenset[str]  # with itself
    clashes: bool


class History:
    def __init__(self):
        self.commits = {}
        self.refs = {"refs/heads/main": self.commit("maya", "Begin")}

    def commit(self, by, message, *parents, clashes=False):
        sha = sha1(f"{len(self.commits)}".encode()).hexdigest()
        ancestors = frozenset({sha}).union(*map(self.ancestors, parents))
        self.commits[sha] = Commit(by, message, ancestors, clashes)
        return sha

    def ancestors(self, sha):
        return self.commits[sha].ancestors if sha else frozenset()

    def tip(self, branch):
        return self.refs.get(f"refs/heads/{branch}")


class Mirror:
    def __init__(self, forge):
        self.forge, self.history = forge, forge.history

    async def fetch(self, remote, ref):
        return self.history.refs.get(ref)

    async def fetch_commit(self, remote, commit):
        assert commit in self.history.commits

    async def has(self, commit):
        return True

    async def is_ancestor(self, older, newer):
        return older in self.history.ancestors(newer)

    async def merge_base(self, one, other):
        shared = self.history.ancestors(one) & self.history.ancestors(other)
        return max(sorted(shared), key=lambda sha: len(self.history.ancestors(sha)), default=None)

    async def changes(self, base, head):
        return []

    async def merge(self, ours, theirs, message):
        merged = self.history.commit("bot", message, ours, theirs)
        only_ours = self.history.ancestors(ours) - self.history.ancestors(theirs)
        if any(self.history.commits[sha].clashes for sha in only_ours):
            raise Conflict(["shop/rounding.txt"], merged)
        return merged

    async def join(self, remote, ours, theirs, message, commits):
        return await self.merge(ours, theirs, message)

    async def push(self, remote, commit, ref, *, expect):
        with self.forge.writing("push"):
            if self.history.refs.get(ref) not in (expect, commit):
                raise BranchMoved(ref)
            self.forge.witness.pushed(self.history.refs.get(ref), commit)
            self.forge.move(ref, commit)

    async def remote_refs(self, remote, pattern):
        return {ref: sha for ref, sha in self.history.refs.items() if fnmatch(ref, pattern)}

    async def delete(self, remote, refs):
        with self.forge.writing("push"):
            for ref in refs:
                self.forge.move(ref, None)
