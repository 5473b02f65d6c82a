"""Puts the resources together behind the forge protocol."""

import asyncio
import time

from taskpact.forges.github.api import RepoApi
from taskpact.forges.github.app import App
from taskpact.forges.github.checks import Checks
from taskpact.forges.github.client import Client
from taskpact.forges.github.contents import Contents
from taskpact.forges.github.labels import Labels
from taskpact.forges.github.pacing import Clock, Sleep
from taskpact.forges.github.pulls import Pulls
from taskpact.forges.github.threads import Threads
from taskpact.forges.protocol import RepoAddress, Repository
from taskpact.settings import GitHubSettings


class GitHubRepository(Contents, Threads, Labels, Pulls, Checks):
    def can_spare_writes(self) -> bool:
        return self._api.can_spare_writes()


class GitHubForge:
    """Keeps connections open, so it belongs to one event loop.

    Raises `Refused`, naming the setting, if the App's id or key is missing or unusable.
    """

    def __init__(
        self, settings: GitHubSettings, *, clock: Clock = time.time, sleep: Sleep = asyncio.sleep
    ) -> None:
        self._app = App(settings, Client(settings), clock, sleep)

    def repository(self, address: RepoAddress) -> Repository:
        return GitHubRepository(RepoApi(self._app, address))

    async def aclose(self) -> None:
        await self._app.client.aclose()
