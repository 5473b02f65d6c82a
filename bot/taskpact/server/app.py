"""The HTTP server around the machine."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import structlog
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from taskpact.flow.intake import Intake
from taskpact.flow.repos import Repos
from taskpact.flow.services import Services
from taskpact.forges.github import GitHubForge
from taskpact.forges.registry import forges_of, webhook_secret
from taskpact.server.machine import machine
from taskpact.settings import Settings
from taskpact.store.views import Views
from taskpact.web.access import Access, stored_token
from taskpact.web.board import board_routes
from taskpact.web.setup import setup_routes
from taskpact.workspace import SandboxUnavailable
from taskpact_webhooks.router import webhook_routes

log = structlog.get_logger()


@dataclass(frozen=True)
class Service:
    app: Starlette
    services: Services
    repos: Repos
    setup_token: str
    web_token: str


@asynccontextmanager
async def service(settings: Settings) -> AsyncIterator[Service]:
    async with machine(settings, forges_of(settings)) as (services, repos, signals):
        try:
            await repos.sandbox()
        except SandboxUnavailable as error:
            log.error(f"No task can run yet. {error}")

        async def registered() -> None:
            services.settings = settings.with_registered_app()
            repos.forges["github"] = GitHubForge(services.settings.github)

        setup_token = secrets.token_urlsafe(24)
        given = settings.web_token
        web_token = given.get_secret_value() if given else stored_token(settings.data_dir)
        views = Views(services.pacts.database)
        app = Starlette(
            routes=[
                *webhook_routes(
                    lambda forge: webhook_secret(services.settings, forge),
                    Intake(services, signals).store,
                ),
                *setup_routes(settings, setup_token, registered),
                *board_routes(views, Access(web_token), settings.web_urls()),
                Route("/healthz", _healthy),
            ]
        )
        yield Service(app, services, repos, setup_token, web_token)


async def _healthy(_: Request) -> Response:
    return JSONResponse({"status": "ok"})
