"""The board, a task's page, the figures and the API. All are read-only."""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from operator import attrgetter
from typing import cast, get_args

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from taskpact.store.records import Row, usage_of
from taskpact.store.views import Views, listed
from taskpact.web.access import Access
from taskpact.web.drawings import graph, plot
from taskpact.web.metrics import metrics
from taskpact.web.pages import HEADERS, notice, page
from taskpact_policies.lifecycle.contract import Terms
from taskpact_policies.lifecycle.model import WHOLE, Pact, Task
from taskpact_policies.lifecycle.runs import Outcome
from taskpact_policies.lifecycle.status import State, change_status
from taskpact_policies.phrases import count, series
from taskpact_policies.spec.digest import as_yaml
from taskpact_policies.telemetry import By, figures, shown

COLUMNS = {
    "Needs a person": ("blocked", "planning_mismatch", "pending_human", "invalid"),
    "Ready to merge": ("verified",),
    "In progress": ("running", "verifying", "queued"),
    "Finished": ("done", "cancelled"),
}
INCIDENTS = {
    "echo_rejection": "echo rejection",
    "scope_violation": "scope violation",
    "guard_trip": "guard trip",
    "stuck": "loop",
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
        if not pact or not _has_page(pact, key):
            return notice(404, "No such task", "It may have left its spec.")
        task, change = pact.tasks.get(key), pact.changes.get(key) or pact.changes.get(WHOLE)
        runs = self._views.runs(repo, number, change.key) if change else []
        tasks = [task] if task else pact.listed()
        return self._page(
            "task",
            request,
            pact=pact,
            forge_url=self._forge_urls.get(pact.ref.forge),
            task=task,
            change=change,
            now=change_status(pact, change) if change else None,
            contract=pact.contract(change) if change else None,
            terms=[(one, terms) for one in tasks if (terms := _terms(one))],
            as_yaml=as_yaml,
            graph=graph(pact) if pact.feature else None,
            plot=plot(runs),
            runs=list(map(_entry, runs)),
            usage=usage_of(runs) if task else self._views.usage(repo, number),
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
        if state and state not in get_args(State):
            raise HTTPException(400, f"`state` must be {series(get_args(State), 'or')}.")
        limit, offset = min(_number(request, "limit", 1000), 1000), _number(request, "offset", 0)
        rows = self._views.tasks(repo, state, limit, offset)
        return JSONResponse({"tasks": [listed(row) for row in rows]}, headers=HEADERS)

    def metrics(self, request: Request) -> Response:
        return metrics(self._views.gauges())

    def _page(self, name: str, request: Request, /, **values: object) -> Response:
        shared = {"repos": self._views.repos(), "repo": request.query_params.get("repo", "")}
        return page(f"board/{name}.html", **shared, clock=self._views.database.clock(), **values)


def _number(request: Request, name: str, default: int) -> int:
    text = request.query_params.get(name) or str(default)
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise HTTPException(400, f"`{name}` must be a whole number of up to nine digits.")
    return int(text)


def _has_page(pact: Pact, key: str) -> bool:
    listed = any(task.key == key for task in pact.listed())
    return listed or key in pact.changes or (key == WHOLE and bool(pact.errors))


def _terms(task: Task) -> Terms | None:
    return task.approval.terms if task.approval else task.live or task.previous


def _entry(run: Row) -> Row:
    noted = Counter(event["kind"] for event in run["events"])
    return run | {
        "outcome": Outcome.model_validate_json(run["outcome"]) if run["outcome"] else None,
        "usage": usage_of([run]),
        "incidents": [count(noted[kind], noun) for kind, noun in INCIDENTS.items() if noted[kind]],
    }
