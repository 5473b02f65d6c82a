"""Routes that describe themselves. The pages are for people, and are left out."""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import APIRouter, Depends
from fastapi.openapi.utils import get_openapi
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from taskpact.web.access import Access
from taskpact.web.app import READ

Endpoint = TypeVar("Endpoint", bound=Callable[..., object])


class Refusal(BaseModel):
    detail: str


# It only declares the scheme; `Access` does the checking.
_BEARER = HTTPBearer(scheme_name="web_token", description="That setting's value.", auto_error=False)
_REPLIES: dict[int | str, dict[str, Any]] = {
    401: {
        "description": "The token is missing or wrong.",
        "content": {"application/json": {"schema": Refusal.model_json_schema()}},
    },
    # Not 400, beside which FastAPI would list a 422 that is never sent.
    "4XX": {
        "description": "A sentence that says what is wrong, such as a parameter (400).",
        "content": {"text/plain": {"schema": {"type": "string"}}},
    },
}


class Api:
    def __init__(self, access: Access) -> None:
        self.router = APIRouter()
        self._described = APIRouter()  # without HEAD, to which FastAPI would give GET's id
        self._guards = [Depends(_BEARER), Depends(access.for_programs)]

    def get(
        self, path: str, *, public: bool = False, **options: Any
    ) -> Callable[[Endpoint], Endpoint]:
        if not public:
            options |= {"dependencies": self._guards, "responses": _REPLIES}

        def add(endpoint: Endpoint) -> Endpoint:
            self.router.add_api_route(path, endpoint, methods=READ, **options)
            self._described.add_api_route(path, endpoint, operation_id=endpoint.__name__, **options)
            return endpoint

        return add

    def description(self) -> dict[str, Any]:
        about = "Read-only. Each route also answers HEAD."
        routes = self._described.routes
        return get_openapi(title="Taskpact", version="1", description=about, routes=routes)
