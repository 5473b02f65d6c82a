"""Everything that the loop works with, wired together by whoever starts it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from taskpact.forges.protocol import Forge, Pull, Refused, RepoAddress, Repository
from taskpact.settings import SandboxSettings, Settings
from taskpact.store.inbox import Inbox
from taskpact.store.pacts import Pacts
from taskpact.workspace import Mirror, Sandbox, Workspace, free_bytes, open_sandbox
from taskpact_policies.life.model import Facts


@dataclass
class Parts:
    settings: Settings
    runner: str
    inbox: Inbox
    pacts: Pacts
    forges: dict[str, Forge]
    clock: Callable[[], float]
    tell: Callable[[str, str], None] = lambda task_id, progress: None
    stirred: asyncio.Event = field(default_factory=asyncio.Event)  # a pass has become due
    leaving: asyncio.Event = field(default_factory=asyncio.Event)  # the process is to end
    burst_until: float = 0  # deliveries are queueing up
    known_facts: dict[str, tuple[str | None, Facts]] = field(default_factory=dict)
    listed: dict[str, dict[str, RepoAddress]] = field(default_factory=dict)  # by the last poll
    audited: set[tuple[str, Pull]] = field(default_factory=set)
    _sandboxes: dict[SandboxSettings, Sandbox] = field(default_factory=dict)

    async def repository(self, repo: str) -> Repository:
        forge, _, repo_id = repo.partition(":")
        if forge not in self.forges:
            raise Refused(f"This process has no settings for `{forge}`.")
        watched = await asyncio.to_thread(self.inbox.watched, repo)
        return self.forges[forge].repository(
            RepoAddress(repo_id, watched.name, watched.installation)
        )

    def mirror(self, repo: str) -> Mirror:
        return Mirror(self.folder(repo) / "mirror.git")

    async def sandbox(self, wanted: SandboxSettings | None = None) -> Sandbox:
        """Tried anew until it works, so that mending the host needs no restart."""
        wanted = wanted or self.settings.sandbox
        if wanted not in self._sandboxes:
            self._sandboxes[wanted] = await open_sandbox(
                wanted, self.settings.private_paths(), self.settings.disk_reserve_mb
            )
        return self._sandboxes[wanted]

    def is_short_of_disk(self) -> bool:
        return free_bytes(self.settings.data_dir) < self.settings.disk_reserve_mb * 2**20

    def is_able(self) -> bool:
        """To do a run, as far as is known before trying one."""
        confined = self.settings.sandbox in self._sandboxes
        return bool(self.settings.workers) and confined and not self.is_short_of_disk()

    async def workspace(self, repo: str) -> Workspace:
        own = self.settings.repo((await asyncio.to_thread(self.inbox.watched, repo)).name)
        secrets = {name: value.get_secret_value() for name, value in own.setup_env.items()}
        sandbox = await self.sandbox(self.settings.sandbox_for(own))
        return Workspace(self.folder(repo), sandbox, secrets)

    def folder(self, repo: str) -> Path:
        return self.settings.data_dir / "repos" / repo.replace(":", "-")
