"""The board, a task's page, its logs and the figures. All are read-only."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import groupby
from operator import attrgetter
from typing import cast, get_args

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import PlainTextResponse

from taskpact.store.records import Row, usage_of
from taskpact.store.transcripts import Transcripts
from taskpact.store.views import Views
from taskpact.web.access import Access
from taskpact.web.app import READ
from taskpact.web.drawings import graph, plot
from taskpact.web.guests import MAX_NUMBER, Guests
from taskpact.web.pages import HEADERS, notice, page
from taskpact.web.queries import Offset
from taskpact_policies.lifecycle.contract import Terms
from taskpact_policies.lifecycle.model import WHOLE, Pact, Task
from taskpact_policies.lifecycle.runs import Outcome
from taskpact_policies.lifecycle.status import change_status
from taskpact_policies.phrases import count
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


def board_router(views: Views, access: Access, forge_urls: Mapping[str, str]) -> APIRouter:
    board = _Board(views, forge_urls)
    guests = Guests(access, views)
    pages: dict[str, tuple[Callable[..., Response], Callable[..., object]]] = {
        "/": (board.columns, access.for_people),
        "/stats": (board.stats, access.for_people),
        "/runs/{run_id}": (board.transcript, access.for_people),
        "/tasks/{repo}/{number:int}/{key}": (board.task, guests.for_task),
        "/logs/{log_id:int}": (board.log, guests.for_log),
    }
    router = APIRouter()
    for path, (show, guard) in pages.items():
        router.add_api_route(path, show, methods=READ, dependencies=[Depends(guard)])
        router.add_api_route(path, access.sign_in, methods=["POST"])
    return router


class _Board:
    def __init__(self, views: Views, forge_urls: Mapping[str, str]) -> None:
        self._views, self._forge_urls = views, forge_urls

    def columns(self, offset: Offset, repo: str = "", state: str | None = None) -> Response:
        most = PER_PAGE if state else PER_STATE
        columns = {
            title: {name: self._views.tasks(repo, name, most + 1, offset) for name in states}
            for title, states in ({state: (state,)} if state else COLUMNS).items()
        }
        return self._page("columns", repo, columns=columns, most=most, offset=offset, state=state)

    def task(self, request: Request, repo: str, number: int, key: str) -> Response:
        pact = self._views.pact(repo, min(number, MAX_NUMBER))
        if not pact or not _has_page(pact, key):
            return notice(404, "No such task", "It may have left its spec.")
        task, change = pact.tasks.get(key), pact.changes.get(key) or pact.changes.get(WHOLE)
        runs = self._views.runs(repo, number, change.key) if change else []
        tasks = [task] if task else pact.listed()
        return self._page(
            "task",
            request.query_params.get("repo", ""),  # the filter, which shares the path's name
            guest=request.state.guest,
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

    def log(self, log_id: int) -> Response:
        row = self._views.log(min(log_id, MAX_NUMBER))
        if not row:
            return notice(404, "No such log", "Logs are kept for `keep_days`.")
        return PlainTextResponse(f"$ {row['command']}\n{row['text']}", headers=HEADERS)

    def transcript(self, run_id: str) -> Response:
        transcripts = Transcripts(self._views.database)
        if not (run := transcripts.run(run_id if run_id.isalnum() else "")):
            return notice(404, "No such run", "Its task's page lists its runs.")
        turns = transcripts.turns(run_id)
        return self._page("transcript", "", run=run, usage=usage_of([run]), turns=turns)

    def stats(self, repo: str = "", by: str = "") -> Response:
        grouping = cast(By, by) if by in get_args(By) else None
        found = figures(self._views.records(repo), grouping)
        charts = [list(group) for _, group in groupby(found, attrgetter("name"))]
        return self._page("stats", repo, charts=charts, by=grouping, shown=shown)

    def _page(self, name: str, repo: str, /, **values: object) -> Response:
        shared = {"repos": self._views.repos(), "repo": repo, "guest": ""} | values
        return page(f"board/{name}.html", **shared, clock=self._views.database.clock())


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
