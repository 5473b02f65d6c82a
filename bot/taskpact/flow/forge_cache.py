"""What one pass has read from the forge."""

from dataclasses import dataclass, field

from taskpact.forges.protocol import Comment, Repository, Thread
from taskpact.messages.markers import key_of


@dataclass
class ForgeCache:
    repo: Repository
    threads: dict[int, Thread] = field(default_factory=dict)
    comments: dict[int, list[Comment]] = field(default_factory=dict)
    tips: dict[str, str | None] = field(default_factory=dict)
    _writers: dict[str, bool] = field(default_factory=dict)

    async def read(self, number: int, *, is_pull: bool = False) -> Thread | None:
        thread = await self.repo.thread(number, is_pull=is_pull)
        if thread:
            await self.look_at(thread)
        return thread

    async def look_at(self, thread: Thread) -> None:
        """The body came first: a comment that is not there yet will be written after it."""
        self.threads[thread.number] = thread
        self.comments[thread.number] = await self.repo.comments(thread)

    async def can_write(self, login: str) -> bool:
        if login not in self._writers:
            self._writers[login] = await self.repo.can_write(login)
        return self._writers[login]

    def ours(self, number: int, key: str) -> Comment | None:
        mine = (comment for comment in self.comments.get(number, []) if comment.author.is_us)
        return next((comment for comment in mine if key_of(comment.body) == key), None)
