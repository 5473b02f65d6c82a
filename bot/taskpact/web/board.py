"""The board, a task's page, the figures and the API. All are read-only."""

from collections.abc import Mapping
from itertools import groupby
from operator import attrgetter
from typing import cast, get_args

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from taskpact.store.views import Row, Views, listed, usage_of
from taskpact.web.access import Access
from taskpact.web.drawings import graph, plot
from taskpact.web.metrics import metrics
from taskpact.web.pages import HEADERS, notice, page
from taskpact_policies.life.runs import Outcome
from taskpact_policies.life.status import change_status
from taskpact_policies.spec.digest import as_yaml
from taskpact_policies.telemetry import By, figures, shown

COLUMNS = {
    "Needs a person": ("blocked", "planning_mismatch", "pending_human", "invalid"),
    "Ready to merge": ("verified",),
    "In progress": ("running", "verifying", "queued"),
    "Finished": ("done", "cancelled"),
}
PER_STATE = 15
PER_PAGE = 100
MAX_NUMBER = 2**31


def board_routes(views: Views, access: Access, forge_urls: Mapping[str, str]) -> list[Route]:
    board = _Board(views, forge_urls)
    pages = {
        "/": board.columns,
        "/stats": board.stats,
        "/tasks/{repo}/{number:int}/{key}": board.task,
        "/logs/{id:int}": board.log,
    }
    data = {"/api/tasks": board.api, "/metrics": board.metrics}
    return [
        *(Route(path, access.guard(show, for_people=True)) for path, show in pages.items()),
        *(Route(path, access.sign_in, methods=["POST"]) for path in pages),
        *(Route(path, access.guard(show, for_people=False)) for path, show in data.items()),
    ]


class _Board:
    def __init__(self, views: Views, forge_urls: Mapping[str, str]) -> None:
        self._views, self._forge_urls = views, forge_urls

    def columns(self, request: Request) -> Response:
        repo, state = request.query_params.get("repo"), request.query_params.get("state")
        offset, most = _number(request, "offset", 0), PER_PAGE if state else PER_STATE
        columns = {
            title: {name: self._views.tasks(repo, name, most + 1, offset) for name in states}
            for title, states in ({state: (state,)} if state else COLUMNS).items()
        }
        return self._page(
            "columns", request, columns=columns, most=most, offset=offset, state=state
        )

    def task(self, request: Request) -> Response:
        repo, number, key = (request.path_params[name] for name in ("repo", "number", "key"))
        pact = self._views.pact(repo, min(number, MAX_NUMBER))
        task = pact.tasks.get(key) if pact else None
        change = pact.changes.get(key) or pact.changes.get("*") if pact else None
        if not pact or not (key == "*" or (task and task in pact.listed())):
            return notice(404, "No such task", "It may have left its spec.")
        runs = self._views.runs(repo, number, change.key) if change else []
        terms = (task.approval.terms if task.approval else task.live) if task else None
        return self._page(
            "task",
            request,
            pact=pact,
            forge_url=self._forge_urls.get(pact.ref.forge),
            task=task,
            change=change,
            now=change_status(pact, change) if change else None,
            contract=pact.contract(change) if change else None,
            spec=as_yaml(terms.task) if terms else "",
            graph=graph(pact) if pact.feature else None,
            plot=plot(runs),
            runs=[run | {"outcome": _outcome(run), "usage": usage_of([run])} for run in runs],
            usage=usage_of(runs),
        )

    def log(self, request: Request) -> Response:
        row = self._views.log(min(request.path_params["id"], MAX_NUMBER - 1))
        if not row:
            return notice(404, "No such log", "Logs are kept for `keep_days`.")
        return PlainTextResponse(f"$ {row['command']}\n{row['text']}", headers=HEADERS)

    def stats(self, request: Request) -> Response:
        by = request.query_params.get("by")
        grouping = cast(By, by) if by in get_args(By) else None
        found = figures(self._views.records(request.query_params.get("repo")), grouping)
        charts = [list(group) for _, group in groupby(found, attrgetter("name"))]
        return self._page("stats", request, charts=charts, by=grouping, shown=shown)

    def api(self, request: Request) -> Response:
        repo, state = request.query_params.get("repo"), request.query_params.get("state")
        limit, offset = min(_number(request, "limit", 1000), 1000), _number(request, "offset", 0)
        rows = self._views.tasks(repo, state, limit, offset)
        return JSONResponse({"tasks": [listed(row) for row in rows]}, headers=HEADERS)

    def metrics(self, request: Request) -> Response:
        return metrics(self._views.gauges())

    def _page(self, name: str, request: Request, /, **values: object) -> Response:
        shared = {"repos": self._views.repos(), "repo": request.query_params.get("repo", "")}
        return page(f"board/{name}.html", **shared, clock=self._views.database.clock(), **values)


def _number(request: Request, name: str, default: int) -> int:
    text = request.query_params.get(name, "")
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else default


def _outcome(run: Row) -> Outcome | None:
    return Outcome.model_validate_json(run["outcome"]) if run["outcome"] else None
