"""What programs ask for: the tasks, the metrics and a sign of life."""

from typing import Literal

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel

from taskpact.store.views import Views, listed
from taskpact.web.access import Access
from taskpact.web.app import READ
from taskpact.web.metrics import metrics
from taskpact.web.pages import HEADERS
from taskpact.web.queries import KnownState, Limit, Offset


class ListedTask(BaseModel):
    forge: str
    repo: str
    number: int
    task_id: str
    title: str
    state: str
    reason: str
    pr: int | None
    updated_at: float


class TaskList(BaseModel):
    tasks: list[ListedTask]


class Health(BaseModel):
    status: Literal["ok"] = "ok"


def api_router(views: Views, access: Access) -> APIRouter:
    router, guarded = APIRouter(), [Depends(access.for_programs)]

    @router.api_route("/api/tasks", methods=READ, dependencies=guarded)
    def tasks(
        response: Response, state: KnownState, limit: Limit, offset: Offset, repo: str = ""
    ) -> TaskList:
        response.headers.update(HEADERS)
        rows = views.tasks(repo, state, limit, offset)
        return TaskList(tasks=[ListedTask(**listed(row)) for row in rows])

    @router.api_route("/metrics", methods=READ, dependencies=guarded)
    def scrape() -> Response:
        return metrics(views.gauges())

    @router.api_route("/healthz", methods=READ)
    async def health() -> Health:
        return Health()

    return router
