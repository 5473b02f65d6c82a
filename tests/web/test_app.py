"""Where FastAPI's own habits would change the public replies."""

import httpx
import pytest

from taskpact.store.database import Database
from taskpact.store.views import Views
from taskpact.web.access import Access
from taskpact.web.api import api_router
from taskpact.web.app import web_app
from taskpact.web.board import board_router

BEARER = {"Authorization": "Bearer the-token"}
NOT_A_NUMBER = "`offset` must be a whole number of up to nine digits."


@pytest.fixture
def client(tmp_path):
    database = Database.open(f"sqlite:///{tmp_path}/db")
    views, access = Views(database), Access("the-token")
    app = web_app(board_router(views, access, {}), api_router(views, access))
    yield httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")
    database.close()


async def test_errors_are_plain_text_and_there_is_no_schema(client):
    for path, expected in {
        "/?offset=x": (400, NOT_A_NUMBER),
        "/api/tasks?offset=-1": (400, NOT_A_NUMBER),
        "/logs/x": (404, "Not Found"),
        "/docs": (404, "Not Found"),
        "/openapi.json": (404, "Not Found"),
    }.items():
        reply = await client.get(path, headers=BEARER)
        assert (reply.status_code, reply.text) == expected, path


async def test_what_answers_get_answers_head(client):
    for path in ("/", "/stats", "/api/tasks", "/metrics", "/healthz"):
        assert (await client.head(path, headers=BEARER)).status_code == 200, path
        assert (await client.put(path)).headers["allow"] == "GET, HEAD", path


async def test_access_comes_before_the_query_and_a_link_admits_only_people(client):
    assert (await client.get("/healthz")).text == '{"status":"ok"}'
    refused = await client.get("/api/tasks?limit=x&token=the-token")
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
    admitted = await client.get("/stats?by=lane&token=the-token")
    assert (admitted.status_code, admitted.headers["location"]) == (303, "/stats?by=lane")
    listing = await client.get("/api/tasks")  # by the cookie
    assert (listing.text, listing.headers["cache-control"]) == ('{"tasks":[]}', "no-store")
