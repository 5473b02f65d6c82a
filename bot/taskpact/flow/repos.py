"""The way to each repository: on its forge, in its mirror, and in a sandbox."""

import asyncio
from pathlib import Path

from taskpact.flow.services import Services
from taskpact.forges.protocol import Forge, Refused, RepoAddress, Repository
from taskpact.settings import SandboxSettings, Settings
from taskpact.workspace import Mirror, Sandbox, Workspace, free_bytes, open_sandbox


class Repos:
    def __init__(self, services: Services, forges: dict[str, Forge]) -> None:
        self._services, self.forges = services, forges
        self._sandboxes: dict[SandboxSettings, Sandbox] = {}

    @property
    def _settings(self) -> Settings:
        return self._services.settings

    async def repository(self, repo: str) -> Repository:
        forge, _, repo_id = repo.partition(":")
        if forge not in self.forges:
            raise Refused(f"This process has no settings for `{forge}`.")
        watched = await asyncio.to_thread(self._services.inbox.watched, repo)
        return self.forges[forge].repository(
            RepoAddress(repo_id, watched.name, watched.installation)
        )

    def mirror(self, repo: str) -> Mirror:
        return Mirror(self.folder(repo) / "mirror.git")

    async def sandbox(self, wanted: SandboxSettings | None = None) -> Sandbox:
        """Tried anew until it works, so that mending the host needs no restart."""
        wanted = wanted or self._settings.sandbox
        if wanted not in self._sandboxes:
            self._sandboxes[wanted] = await open_sandbox(
                wanted, self._settings.private_paths(), self._settings.disk_reserve_mb
            )
        return self._sandboxes[wanted]

    def is_short_of_disk(self) -> bool:
        return free_bytes(self._settings.data_dir) < self._settings.disk_reserve_mb * 2**20

    def is_able(self) -> bool:
        """To do a run, as far as is known before trying one."""
        confined = self._settings.sandbox in self._sandboxes
        return bool(self._settings.workers) and confined and not self.is_short_of_disk()

    async def workspace(self, repo: str) -> Workspace:
        own = self._settings.repo(
            (await asyncio.to_thread(self._services.inbox.watched, repo)).name
        )
        secrets = {name: value.get_secret_value() for name, value in own.setup_env.items()}
        sandbox = await self.sandbox(self._settings.sandbox_for(own))
        return Workspace(self.folder(repo), sandbox, secrets)

    def folder(self, repo: str) -> Path:
        return self._settings.data_dir / "repos" / repo.replace(":", "-")
