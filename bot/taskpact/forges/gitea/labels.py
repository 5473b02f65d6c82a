"""Labels, always by id: names may repeat, and Gitea accepts an unknown one and does nothing."""

from collections.abc import Sequence
from dataclasses import asdict

from taskpact.forges.gitea import models
from taskpact.forges.gitea.api import Resource
from taskpact.forges.protocol import Label


class Labels(Resource):
    async def relabel(self, number: int, add: Sequence[Label], remove: Sequence[str]) -> None:
        if not add and not remove:
            return
        path = f"/issues/{number}"
        present = (await self._api.call(models.Issue, "GET", path)).labels or []
        unwanted = set(remove) - {label.name for label in add}
        for label in present:
            if label.name in unwanted:
                await self._api.write("DELETE", f"{path}/labels/{label.id}")
        names = {label.name for label in present}
        if ids := [await self._define(label) for label in add if label.name not in names]:
            await self._api.write("POST", f"{path}/labels", {"labels": ids})

    async def _define(self, label: Label) -> int:
        defined = await self._api.all(models.Label, "/labels")
        if ids := [each.id for each in defined if each.name == label.name]:
            return min(ids)
        return (await self._api.call(models.Label, "POST", "/labels", asdict(label))).id
