"""A forge for one spec on a local repository: threads in a file, and the terminal as the screen."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from taskpact.forges.protocol import (
    CheckReport,
    Comment,
    Label,
    MergeGroup,
    OtherCheck,
    Pull,
    Refused,
    Remark,
    RepoAddress,
    RepoInfo,
    Repository,
    Thread,
    User,
)
from taskpact.workspace import Conflict, Mirror, PushRefused, Remote
from taskpact_policies.evidence import Verdict

YOU = User("you")
BOT = User("taskpact", is_bot=True, is_us=True)


@dataclass
class _Board:
    threads: dict[int, Thread] = field(default_factory=dict)
    comments: dict[int, list[Comment]] = field(default_factory=dict)


_BOARD = TypeAdapter(_Board)


class LocalForge:
    """It is its own one repository. The user's checkout is never touched, only their refs."""

    def __init__(self, repo: Path, base: str, folder: Path) -> None:
        self.on_comment: Callable[[str], None] = lambda body: None
        self.on_check: Callable[[CheckReport], None] = lambda check: None
        self._remote, self._base = Remote(str(repo)), base
        self._mirror, self._file = Mirror(folder / "forge.git"), folder / "forge.json"
        self._board = (
            _BOARD.validate_json(self._file.read_bytes()) if self._file.exists() else _Board()
        )

    def write_issue(self, number: int, title: str, body: str) -> None:
        self._put(Thread(number, title, body, YOU, True, frozenset()))

    def say(self, number: int, body: str, author: User = YOU) -> int:
        now, new_id = time.time(), sum(map(len, self._board.comments.values())) + 1
        comment = Comment(new_id, "comment", author, body, now, now)
        self._board.comments.setdefault(number, []).append(comment)
        self._save()
        return new_id

    def repository(self, address: RepoAddress) -> Repository:
        return self

    async def repositories(self) -> list[RepoAddress]:
        return []

    async def examine(self) -> list[Verdict]:
        return []

    async def aclose(self) -> None:
        pass

    async def info(self) -> RepoInfo:
        return RepoInfo(Path(self._remote.url).name, self._base, False)

    async def remote(self) -> Remote:
        return self._remote

    async def tip(self, branch: str) -> str | None:
        ref = f"refs/heads/{branch}"
        return (await self._mirror.remote_refs(self._remote, ref)).get(ref)

    async def read_file(self, path: str, commit: str) -> bytes | None:
        await self._mirror.fetch_commit(self._remote, commit)
        return await self._mirror.read(commit, path)

    async def can_write(self, login: str) -> bool:
        return login == YOU.login

    async def thread(self, number: int, *, is_pull: bool = False) -> Thread | None:
        thread = self._board.threads.get(number)
        if thread and not thread.open:
            return thread
        if thread and thread.pull and (head := await self.tip(thread.pull.branch)):
            return replace(thread, pull=replace(thread.pull, head=head))
        return replace(thread, open=False) if thread and thread.pull else thread

    async def never_edited(self, number: int) -> bool:
        return False

    async def comments(self, thread: Thread) -> list[Comment]:
        return list(self._board.comments.get(thread.number, []))

    async def add_comment(self, number: int, body: str) -> int:
        self.on_comment(body)
        return self.say(number, body, BOT)

    async def edit_comment(self, comment_id: int, body: str) -> None:
        for comments in self._board.comments.values():
            comments[:] = [replace(c, body=body) if c.id == comment_id else c for c in comments]
        self._save()

    async def relabel(self, number: int, add: Sequence[Label], remove: Sequence[str]) -> None:
        pass

    async def find_pull(self, branch: str) -> int | None:
        pulls = (thread.pull for thread in self._board.threads.values() if thread.open)
        return next((pull.number for pull in pulls if pull and pull.branch == branch), None)

    async def pulls_into(self, branch: str) -> list[int]:
        return []

    async def open_pull(self, branch: str, base: str, title: str, body: str) -> int:
        number = max(self._board.threads) + 1
        pull = Pull(number, branch, "", base, from_fork=False, draft=False, merged=False)
        self._put(Thread(number, title, body, BOT, True, frozenset(), pull))
        return number

    async def edit_pull(self, number: int, title: str, body: str) -> None:
        self._put(replace(self._board.threads[number], title=title, body=body))

    async def pull_paths(self, number: int) -> list[str]:
        """None, so that no audit runs here: `taskpact audit` is at hand."""
        return []

    async def set_draft(self, number: int, draft: bool) -> None:
        pass

    async def report(self, check: CheckReport) -> None:
        self.on_check(check)

    async def remarks(self, number: int) -> list[Remark]:
        return []

    async def other_checks(self, commit: str) -> list[OtherCheck]:
        return []

    def workflow_folders(self) -> Sequence[str]:
        return ()

    async def unstarted_checks(self, commit: str) -> list[OtherCheck]:
        return []

    async def merge(
        self, number: int, head: str, method: str, title: str, message: str
    ) -> Literal["merged", "queued"]:
        thread = self._board.threads[number]
        pull, tip = thread.pull, await self.tip(thread.pull.base) if thread.pull else None
        if not pull or not tip or not pull.branch.startswith(f"{pull.base}-"):  # into its feature
            raise Refused("A local run leaves its branch for you to merge.")
        for commit in (tip, head):
            await self._mirror.fetch_commit(self._remote, commit)
        try:
            subject = title.rpartition(" (#")[0]
            merged = await self._mirror.merge(tip, head, f"{subject}\n\n{message}")
            await self._mirror.push(self._remote, merged, f"refs/heads/{pull.base}", expect=tip)
        except (Conflict, PushRefused) as error:
            raise Refused(str(error)) from None
        self._put(replace(thread, open=False, pull=replace(pull, head=head, merged=True)))
        return "merged"

    async def open_issue(self, title: str, body: str) -> int:
        raise Refused("A local run has one issue.")

    async def merge_groups(self) -> list[MergeGroup]:
        return []

    async def close_issue(self, number: int) -> None:
        pass

    async def changed(self, cursor: str | None, since: float) -> tuple[list[int], str]:
        return [], ""

    def can_spare_writes(self) -> bool:
        return True

    def _put(self, thread: Thread) -> None:
        self._board.threads[thread.number] = thread
        self._save()

    def _save(self) -> None:
        draft = self._file.with_suffix(".draft")
        draft.write_bytes(_BOARD.dump_json(self._board))
        draft.replace(self._file)
