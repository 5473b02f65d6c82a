"""The HTTP face, laid out as on GitHub Enterprise: /api/v3, /api/graphql, and git beside them."""

import hashlib
import json
import re
import traceback
from base64 import b64decode
from email.utils import formatdate
from urllib.parse import parse_qs

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from tests.support.github import auth, graphql, manifest, rest, schemas, shapes
from tests.support.github import rest_merging as rest_merging  # adds its routes
from tests.support.github.state import Rejected, Request, not_found

API_VERSIONS = ("2022-11-28", "2026-03-10")
REPO = re.compile(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(/.*|)")
GIT = re.compile(r"/([^/]+/[^/]+)\.git/(.+)")


def application(hub):
    async def endpoint(http):
        try:
            raw = await http.body()
        except ClientDisconnect:
            return Response(status_code=400)
        return await run_in_threadpool(_handle, hub, http, raw)

    return Starlette(routes=[Route("/{path:path}", endpoint, methods=["GET", "POST", "PATCH", "PUT", "DELETE"])])  # fmt: skip


def _handle(hub, http, raw):
    path = re.sub("^/api(/v3)?", "", http.scope["path"])
    is_api = path != http.scope["path"]
    request = Request(
        http.method, path, json.loads(raw) if is_api and raw else None, dict(http.headers)
    )
    with hub.lock:
        hub.requests.append(request)
        fault = next((fault for fault in hub.faults if fault.strikes(request)), None)
    try:
        if fault and not fault.after_the_work:
            raise fault.error
        if is_api:
            with hub.lock:
                reply = _api(hub, request, http)
        else:
            reply = _web(hub, request, http, raw)
        if fault:
            raise fault.error
    except Rejected as error:
        reply = JSONResponse(error.body, error.status, error.headers)
    except Exception:
        hub.violations.append(traceback.format_exc())
        reply = Response(status_code=500)
    request.status = reply.status_code
    reply.headers["Date"] = formatdate(hub.now(), usegmt=True)
    if is_api and "ghs_" in request.headers.get("authorization", "") and request.status != 304:
        with hub.lock:
            hub.quota_used += 1
    return reply


def _api(hub, request, http):
    if request.headers.get("x-github-api-version") not in API_VERSIONS:
        raise _violation(hub, request, "no known API version")
    bearer = request.headers.get("authorization", "").partition(" ")[2]
    if code := re.fullmatch("POST /app-manifests/(.+)/conversions", str(request)):
        return JSONResponse(manifest.convert(hub, code[1]), 201)
    if request.path.startswith("/app") or re.fullmatch(
        r"/(repos/[^/]+|repositories)/[^/]+/installation", request.path
    ):
        auth.check_jwt(hub, bearer)
        return _as_app(hub, request, http)
    token = auth.check_token(hub, bearer)
    is_graphql = http.scope["path"] == "/api/graphql"
    if limit := hub.rate_limit_now():
        if is_graphql:
            said = graphql.failed("RATE_LIMITED", limit.body["message"])
            return JSONResponse(said, headers=limit.headers)
        raise limit
    if is_graphql:
        return JSONResponse(graphql.answer(hub, token, **request.body))
    if str(request) == f"GET /users/{hub.bot}":
        return JSONResponse(shapes.user(hub.bot) | {"id": hub.bot_id})
    if str(request) == "GET /installation/repositories":
        repos = [shapes.repository(r) for r in hub.repos if r.installation == token.installation]
        return _listing(request, http, repos, "repositories")
    return _as_installation(hub, token, request, http)


def _listing(request, http, items, key=None):
    call = rest.Call(None, None, dict(http.query_params), None, http.url)
    body = {"total_count": len(items), key: call.page(items)} if key else call.page(items)
    return _conditional(request, JSONResponse(body, headers=call.headers))


def _as_app(hub, request, http):
    if str(request) == "GET /app":
        return JSONResponse(shapes.app(hub))
    if str(request) == "GET /app/installations":
        return _listing(request, http, shapes.installations(hub))
    if str(request) == "GET /app/hook/config":
        if not hub.has_webhook:
            raise not_found()
        return JSONResponse({"url": hub.webhook_url or "https://pact.example.test/webhooks/github"})
    if found := re.fullmatch(r"POST /app/installations/(\d+)/access_tokens", str(request)):
        _check_body(hub, request, ["AppInstallationsInstallationIdAccessTokensPostBody"])
        return JSONResponse(auth.mint(hub, int(found[1]), **request.body or {}), 201)
    repo, _ = _repo(hub, request)
    if repo.installation is None:
        raise not_found()
    return JSONResponse({"id": repo.installation})


def _as_installation(hub, token, request, http):
    repo, path = _repo(hub, request)
    if not token.reaches(repo):
        raise not_found()
    if repo.archived and request.is_write:
        raise Rejected(403, "Repository was archived so is read-only.")
    for pattern, models, status, permission, handler in rest.ROUTES:
        if found := pattern.fullmatch(f"{request.method} {path}"):
            token.require(**permission)
            _check_body(hub, request, models)
            call = rest.Call(repo, token, dict(http.query_params), request.body, http.url)
            reply = JSONResponse(handler(call, *found.groups()), status, call.headers)
            return _conditional(request, reply) if request.method == "GET" else reply
    raise _violation(hub, request, "no such route")


def _repo(hub, request):
    if not (found := REPO.fullmatch(request.path)):
        raise _violation(hub, request, "no such route")
    name, repo_id, path = found.groups()
    repo = hub.find_repo(name or int(repo_id))
    if name and name != repo.name:
        location = {"Location": f"{hub.api_url}/repositories/{repo.id}{path}"}
        raise Rejected(301 if request.method == "GET" else 307, "Moved", headers=location)
    return repo, path


def _conditional(request, reply):
    etag = reply.headers["ETag"] = f'W/"{hashlib.sha256(reply.body).hexdigest()}"'
    unchanged = request.headers.get("if-none-match") == etag
    return Response(status_code=304, headers={"ETag": etag}) if unchanged else reply


def _check_body(hub, request, models):
    if problems := schemas.problems(models, request.body or {}):
        raise _violation(hub, request, "\n".join(problems))


def _violation(hub, request, problem):
    hub.violations.append(f"{request}: {problem}")
    return Rejected(422, f"Invalid request: {problem}")


def _web(hub, request, http, raw):
    if found := GIT.fullmatch(request.path):
        return _git(hub, hub.find_repo(found[1]), found[2], http, raw)
    if found := re.fullmatch(r"GET /storage/(\d+)/(\d+)", str(request)):
        if "authorization" in request.headers:
            raise _violation(hub, request, "a token was sent to the storage of logs")
        runs = hub.find_repo(int(found[1])).check_runs
        return Response(next(run.log for run in runs if run.id == int(found[2])))
    if re.fullmatch("POST (/organizations/[^/]+)?/settings/apps/new", str(request)):
        submitted = json.loads(parse_qs(raw.decode())["manifest"][0])
        return RedirectResponse(manifest.submit(hub, submitted, http.query_params["state"]), 302)
    raise not_found()


def _git(hub, repo, path, http, raw):
    scheme, _, basic = http.headers.get("authorization", "").partition(" ")
    user, _, password = (
        b64decode(basic if scheme.lower() == "basic" else "").decode().partition(":")
    )
    if user != "x-access-token":
        raise Rejected(
            401, "Authentication required", headers={"WWW-Authenticate": 'Basic realm="GitHub"'}
        )
    token = auth.check_token(hub, password)
    if not token.reaches(repo):
        raise not_found()
    token.require(contents="write" if "git-receive-pack" in path + http.url.query else "read")
    if repo.archived and "git-receive-pack" in path + http.url.query:
        raise Rejected(403, "This repository was archived so it is read-only.")
    status, headers, body = repo.bare.http(
        http.method, path, http.url.query, http.headers, raw, "workflows" in token.permissions
    )
    if path == "git-receive-pack":
        repo.notice_pushes(hub.bot)
    return Response(body, status, headers)
