"""The repository itself: its facts, its git data and who may write to it."""

from base64 import b64decode
from functools import partial
from urllib.parse import quote

from taskpact.forges.github import models
from taskpact.forges.github.api import Resource
from taskpact.forges.protocol import RepoInfo, Unreadable
from taskpact.workspace.remote import Remote


class Contents(Resource):
    async def info(self) -> RepoInfo:
        repo = await self._api.repo()
        return RepoInfo(repo.full_name, repo.default_branch, repo.archived)

    async def remote(self) -> Remote:
        repo = await self._api.repo()
        app, address = self._api.app, self._api.address
        sibling = partial(app.reading_token, address)
        return Remote(repo.clone_url, await app.git_token(address), sibling_token=sibling)

    async def tip(self, branch: str) -> str | None:
        ref = await self._api.find(models.Ref, f"/git/ref/heads/{quote(branch)}")
        return ref.sha if ref else None

    async def read_file(self, path: str, commit: str) -> bytes | None:
        found = await self._api.find(models.Content, f"/contents/{quote(path)}?ref={quote(commit)}")
        if found is None or isinstance(found.root, list):
            return None
        if found.root.type != "file":
            raise Unreadable(f"{path} is a link. Make it a regular file.")
        if found.root.encoding != "base64":
            raise Unreadable(f"{path} is larger than 1 MB.")
        return b64decode(found.root.content)

    async def can_write(self, login: str) -> bool:
        if login.endswith("[bot]"):
            return False
        path = f"/collaborators/{quote(login, safe='')}/permission"
        granted = await self._api.find(models.Permission, path)
        return granted is not None and granted.permission in ("admin", "write")
