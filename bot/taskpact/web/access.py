"""`web_token` guards every page, log and API route."""

import secrets
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from taskpact.web.app import Diverted
from taskpact.web.pages import page

COOKIE = "taskpact"
COOKIE_SECONDS = 30 * 86400
MAX_FORM_BYTES = 4096


def stored_token(data_dir: Path) -> str:
    file = data_dir / "web-token"
    if not file.exists() or not file.read_text().strip():
        file.touch(mode=0o600)
        file.write_text(secrets.token_urlsafe(24))
    return file.read_text().strip()


class Access:
    def __init__(self, token: str) -> None:
        self._token = token

    async def for_programs(self, request: Request) -> None:
        if not self.is_admitted(request):
            detail = {"detail": "Send the header `Authorization: Bearer` with `web_token`."}
            raise Diverted(JSONResponse(detail, 401, {"WWW-Authenticate": "Bearer"}))

    async def for_people(self, request: Request, token: str | None = None) -> None:
        """A link's token is traded for a cookie, which takes it out of the address."""
        if self._fits(token or ""):
            raise Diverted(self._admit(request))
        if not self.is_admitted(request):
            raise Diverted(page("board/sign_in.html", 401, wrong=token is not None))
        if token is not None:
            raise Diverted(_without_token(request))

    async def sign_in(self, request: Request) -> Response:
        """The form posts to the page that was asked for, and so comes back to it."""
        length = request.headers.get("content-length", "")
        body = await request.body() if length.isdecimal() and int(length) <= MAX_FORM_BYTES else b""
        given = parse_qs(body.decode(errors="replace")).get("token", [""])[0]
        return (
            self._admit(request)
            if self._fits(given.strip())
            else page("board/sign_in.html", 401, wrong=True)
        )

    async def sign_out(self) -> Response:
        response = RedirectResponse("/", 303)
        response.delete_cookie(COOKIE, httponly=True)
        return response

    def is_admitted(self, request: Request) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        cookie = unquote(request.cookies.get(COOKIE, ""))
        return self._fits(bearer if scheme.lower() == "bearer" else cookie)

    def _admit(self, request: Request) -> Response:
        response, secure = _without_token(request), request.url.scheme == "https"
        response.set_cookie(
            COOKIE, quote(self._token), COOKIE_SECONDS, secure=secure, httponly=True
        )
        return response

    def _fits(self, given: str) -> bool:
        return bool(given) and secrets.compare_digest(given.encode(), self._token.encode())


def _without_token(request: Request) -> Response:
    query = request.url.remove_query_params("token").query
    return RedirectResponse(request.url.path + (f"?{query}" if query else ""), 303)
