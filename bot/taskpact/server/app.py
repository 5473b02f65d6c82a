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
from taskpact.flow.parts import Parts
from taskpact.forges.gitea import GiteaForge
from taskpact.forges.github import GitHubForge
from taskpact.forges.protocol import Forge, Refused
from taskpact.server.machine import machine
from taskpact.settings import Settings, SettingsError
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
    parts: Parts
    setup_token: str
    web_token: str


def forges_of(settings: Settings) -> dict[str, Forge]:
    forges: dict[str, Forge] = {"gitea": GiteaForge(settings.gitea)} if settings.gitea else {}
    try:
        return forges | ({"github": GitHubForge(settings.github)} if settings.github.app_id else {})
    except Refused as error:
        raise SettingsError(str(error)) from None


@asynccontextmanager
async def service(settings: Settings) -> AsyncIterator[Service]:
    async with machine(settings, forges_of(settings)) as parts:
        try:
            await parts.sandbox()
        except SandboxUnavailable as error:
            log.error(f"No task can run yet. {error}")

        async def registered() -> None:
            parts.settings = settings.with_registered_app()
            parts.forges["github"] = GitHubForge(parts.settings.github)

        def webhook_secret(forge: str) -> str | None:
            section = parts.settings.gitea if forge == "gitea" else parts.settings.github
            secret = section.webhook_secret if section else None
            return secret.get_secret_value() if secret else None

        setup_token = secrets.token_urlsafe(24)
        given = settings.web_token
        web_token = given.get_secret_value() if given else stored_token(settings.data_dir)
        views = Views(parts.pacts.database)
        app = Starlette(
            routes=[
                *webhook_routes(webhook_secret, Intake(parts).store),
                *setup_routes(settings, setup_token, registered),
                *board_routes(views, Access(web_token), settings.web_urls()),
                Route("/healthz", _healthy),
            ]
        )
        yield Service(app, parts, setup_token, web_token)


async def _healthy(_: Request) -> Response:
    return JSONResponse({"status": "ok"})
