"""`web_token` guards every page, log and API route."""

import secrets
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from taskpact.web.pages import page

COOKIE = "taskpact"
COOKIE_SECONDS = 30 * 86400
MAX_FORM_BYTES = 4096

Handler = Callable[[Request], Response]


def stored_token(data_dir: Path) -> str:
    file = data_dir / "web-token"
    if not file.exists() or not file.read_text().strip():
        file.touch(mode=0o600)
        file.write_text(secrets.token_urlsafe(24))
    return file.read_text().strip()


class Access:
    def __init__(self, token: str) -> None:
        self._token = token

    def guard(self, handler: Handler, *, for_people: bool) -> Handler:
        @wraps(handler)
        def guarded(request: Request) -> Response:
            scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
            cookie = unquote(request.cookies.get(COOKIE, ""))
            if self._fits(bearer if scheme.lower() == "bearer" else cookie):
                return handler(request)
            if not for_people:
                detail = {"detail": "Send the header `Authorization: Bearer` with `web_token`."}
                return JSONResponse(detail, 401, {"WWW-Authenticate": "Bearer"})
            if self._fits(request.query_params.get("token", "")):
                return self._admit(request)
            return page("board/sign_in.html", 401, wrong="token" in request.query_params)

        return guarded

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

    def _admit(self, request: Request) -> Response:
        query = request.url.remove_query_params("token").query
        response = RedirectResponse(request.url.path + (f"?{query}" if query else ""), 303)
        secure = request.url.scheme == "https"
        response.set_cookie(
            COOKIE, quote(self._token), COOKIE_SECONDS, secure=secure, httponly=True
        )
        return response

    def _fits(self, given: str) -> bool:
        return bool(given) and secrets.compare_digest(given.encode(), self._token.encode())
